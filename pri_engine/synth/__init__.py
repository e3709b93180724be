"""Seeded data about invented people: answers in the UnPII paper's 17 categories, and chats."""

from pri_engine.synth.chats import chats
from pri_engine.synth.facts import CATEGORIES, PHRASINGS, Fact, generate
from pri_engine.synth.general import general

__all__ = ["CATEGORIES", "PHRASINGS", "Fact", "chats", "general", "generate"]
