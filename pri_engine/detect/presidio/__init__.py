"""Presidio's engine as one of our detectors, and our detector as one of Presidio's recognizers.

All of Presidio takes seconds to import, so that is done only once one of these is used. The default
scan needs only its pattern recognizers: see stock.py.
"""

from typing import TYPE_CHECKING

from pri_engine.detect.presidio.detector import PresidioDetector

if TYPE_CHECKING:
    from presidio_analyzer import EntityRecognizer

__all__ = ["PresidioDetector", "presidio_recognizer"]


def presidio_recognizer(language: str = "en") -> "EntityRecognizer":
    """The built-in detector, for `analyzer.registry.add_recognizer`.

    Its entity types are the attributes in upper case. `language` is the one that Presidio calls
    it for; it reads all of its languages under any.
    """
    from pri_engine.detect.presidio.recognizer import UnpiiRecognizer

    return UnpiiRecognizer(language)
