"""From an erasure request and a corpus to the records to forget."""

from pri_engine.request.folder import select

__all__ = ["select"]
