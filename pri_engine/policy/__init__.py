"""Policies: what a legal team decides, read from YAML."""

from pri_engine.policy.load import PRESETS, load_policy
from pri_engine.policy.model import Policy

__all__ = ["PRESETS", "Policy", "load_policy"]
