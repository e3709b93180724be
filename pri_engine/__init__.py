"""Finds personal data, and gives each record a PII Risk Index under a legal policy."""

import lazy_loader

# The public names are in __init__.pyi. Each loads on first use, so that reading a scores file does
# not import the engine.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
