"""Finds personal data, and gives each record a PII Risk Index under a legal policy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pri_engine.detect import Detector
    from pri_engine.detect.llm import LLMSettings
    from pri_engine.detect.presidio import PresidioDetector, presidio_recognizer
    from pri_engine.engine import Engine
    from pri_engine.errors import InputError, ScanError
    from pri_engine.guard import Guard
    from pri_engine.policy import load_policy
    from pri_engine.scores import Finding, Score, read_scores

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
    "Engine": "engine",
    "Finding": "scores",
    "Guard": "guard",
    "InputError": "errors",
    "LLMSettings": "detect.llm",
    "PresidioDetector": "detect.presidio",
    "ScanError": "errors",
    "Score": "scores",
    "load_policy": "policy",
    "presidio_recognizer": "detect.presidio",
    "read_scores": "scores",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
