"""A request's life: intake, register, search, review, batch, access copy, reply and purge."""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from pri_engine.request.folder import select as select

# Loaded on first use, so that reading a case folder does not import the detectors.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs={"folder": ["select"]})
