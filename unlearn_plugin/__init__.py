"""Make a language model forget scored records, and measure what is left."""

from importlib import import_module
from typing import TYPE_CHECKING

from unlearn_plugin.lm.extra import missing_extra

if TYPE_CHECKING:
    from unlearn_plugin.commands.callback import LeakError, PRICallback
    from unlearn_plugin.lm.merging import merge_adapter

__all__ = ["LeakError", "PRICallback", "merge_adapter"]

_MODULES = {
    "LeakError": "commands.callback",
    "PRICallback": "commands.callback",
    "merge_adapter": "lm.merging",
}


def __getattr__(name: str) -> object:
    # Lazy, because torch takes seconds to import and the core install does not have it.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if message := missing_extra():
        raise ImportError(message)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
