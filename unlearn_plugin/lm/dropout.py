"""Turns a model's own dropout off without `eval()`, which would turn checkpointing off too."""

from collections.abc import Iterator
from contextlib import contextmanager

from torch.nn import Dropout, Module


@contextmanager
def without_dropout(model: Module) -> Iterator[None]:
    """A LoRA adapter's dropout stays, since it is there only if a user asked for it."""
    rates = [
        (module, name, rate)
        for path, module in model.named_modules()
        if "lora_dropout" not in path
        for name, rate in vars(module).items()
        if isinstance(rate, float) and (isinstance(module, Dropout) or "dropout" in name)
    ]
    for module, name, _ in rates:
        setattr(module, name, 0.0)
    try:
        yield
    finally:
        for module, name, rate in rates:
            setattr(module, name, rate)
