"""Presidio's recognizer classes, without the models that its package imports at the top.

`import presidio_analyzer` loads spaCy, and torch and transformers where they are installed:
3 to 12 seconds, for nothing that a recognizer needs. So the three modules that define the classes
are imported under an empty stand-in for the package, which is then removed. A later
`import presidio_analyzer` runs in full and reuses those modules, so the classes are the same.
"""

import importlib
import importlib.util
import sys
from contextlib import suppress
from typing import Any

_PACKAGE = "presidio_analyzer"
_CLASSES = {
    "AnalysisExplanation": "analysis_explanation",
    "RecognizerResult": "recognizer_result",
    "EntityRecognizer": "entity_recognizer",
}


def _import_classes() -> Any:
    spec = None if _PACKAGE in sys.modules else importlib.util.find_spec(_PACKAGE)
    if spec is not None:
        stand_in = sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
        try:
            with suppress(ImportError, AttributeError):  # another layout: take the slow way
                for name, module in _CLASSES.items():
                    loaded = importlib.import_module(f"{_PACKAGE}.{module}")
                    setattr(stand_in, name, getattr(loaded, name))
                return stand_in
        finally:
            del sys.modules[_PACKAGE]
    return importlib.import_module(_PACKAGE)


_classes = _import_classes()
AnalysisExplanation: Any = _classes.AnalysisExplanation
EntityRecognizer: Any = _classes.EntityRecognizer
RecognizerResult: Any = _classes.RecognizerResult
