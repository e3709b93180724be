"""Removes the readable copies of a case's data, and keeps the proof."""

from pri_engine.request.purge.run import purge

__all__ = ["purge"]
