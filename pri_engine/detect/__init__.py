"""Finds personal data in records. Importing this is cheap; building a Scanner loads the rest."""

from pri_engine.detect.base import Detector
from pri_engine.detect.scanner import Scanner

__all__ = ["Detector", "Scanner"]
