"""Finds personal data in records. Importing this is cheap; building a Scanner loads the rest."""

from pri_engine.detect.scanner import Scanner

__all__ = ["Scanner"]
