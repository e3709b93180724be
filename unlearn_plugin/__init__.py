"""Make a language model forget scored records, and measure what is left."""

from typing import TYPE_CHECKING, Any

from unlearn_plugin.extra import missing_extra

if TYPE_CHECKING:
    from unlearn_plugin.training.callback import PRICallback

__all__ = ["PRICallback"]


def __getattr__(name: str) -> Any:
    # Lazy, because torch takes seconds to import and the core install does not have it.
    if name != "PRICallback":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if message := missing_extra():
        raise ImportError(message)
    from unlearn_plugin.training.callback import PRICallback

    return PRICallback
