"""Engines for one text at a time, kept so that a page does not wait for a detector to load."""

from pri_engine.policy import Policy
from pri_engine.scoring.engine import Engine

_KEPT = 8
_engines: dict[str, Engine] = {}


def engine_for(policy: Policy) -> Engine:
    """With the built-in detector alone, which answers at once and sends nothing anywhere."""
    if len(_engines) > _KEPT:
        _engines.clear()
    # A preset with a company's identifiers keeps the preset's hash.
    return _engines.setdefault(f"{policy.sha256} {policy.patterns}", Engine(policy))
