"""Finds personal data, and gives each record a PII Risk Index under a legal policy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pri_engine.detect import Detector
    from pri_engine.detect.llm import LLMSettings
    from pri_engine.detect.presidio import PresidioDetector, presidio_recognizer
    from pri_engine.errors import InputError, ScanError
    from pri_engine.guard import Guard
    from pri_engine.policy import load_policy
    from pri_engine.records.scores import Finding, Score, read_scores
    from pri_engine.scoring.engine import Engine

__all__ = [
    "Detector",
    "Engine",
    "Finding",
    "Guard",
    "InputError",
    "LLMSettings",
    "PresidioDetector",
    "ScanError",
    "Score",
    "load_policy",
    "presidio_recognizer",
    "read_scores",
]

# Loaded on first use, so that reading a scores file does not import the engine.
_HOMES = {
    "Detector": "detect",
    "Engine": "scoring.engine",
    "Finding": "records.scores",
    "Guard": "guard",
    "InputError": "errors",
    "LLMSettings": "detect.llm",
    "PresidioDetector": "detect.presidio",
    "ScanError": "errors",
    "Score": "records.scores",
    "load_policy": "policy",
    "presidio_recognizer": "detect.presidio",
    "read_scores": "records.scores",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
