"""Masks the values of people who asked to be erased in a served model's replies."""

from pri_engine.guard.filter import Guard

__all__ = ["Guard"]
