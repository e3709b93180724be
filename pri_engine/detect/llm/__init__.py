"""Finds personal data by prompting a model on any OpenAI-compatible server."""

from pri_engine.detect.llm.detector import LLMDetector
from pri_engine.detect.llm.settings import LLMSettings

__all__ = ["LLMDetector", "LLMSettings"]
