"""A request's life: intake, register, search, review, batch, access copy, reply and purge."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pri_engine.request.cases import load_case
    from pri_engine.request.folder import select

__all__ = ["load_case", "select"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that reading a case folder does not import the detectors."""
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{'folder' if name == 'select' else 'cases'}"), name)
