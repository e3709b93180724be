"""A request's life: intake, register, search, review, batch, access copy, reply and purge."""

import lazy_loader

# The public names are in __init__.pyi. Each loads on first use, so that reading a case folder does
# not import the detectors.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
