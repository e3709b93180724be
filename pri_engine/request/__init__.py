"""A request's life: intake, register, search, review, batch, access copy, reply and purge."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pri_engine.request.folder import select

__all__ = ["select"]


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that reading a case folder does not import the detectors."""
    if name != "select":
        raise AttributeError(name)
    from pri_engine.request.folder import select

    return select
