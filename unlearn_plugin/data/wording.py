"""Small pieces of English that checks and reports share."""

from pri_engine.attributes import about
from pri_engine.surrogates import PROSE


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Never rounds a share up to all, or down to none."""
    return f"{share if share in (0, 1) else min(max(share, 0.01), 0.99):.0%}"


def attribute_title(attribute: str) -> str:
    return "the record's wording" if attribute == PROSE else about(attribute).label
