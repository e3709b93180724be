"""A language's words, folded as the text is that they are looked for in."""

from functools import cache
from typing import Any

from pri_engine import lang
from pri_engine.values.folding import fold


@cache
def listed(*tags: str, topic: str = "values") -> frozenset[str]:
    return frozenset(map(fold, lang.words(topic, *tags)))


@cache
def spellings(*tags: str, topic: str = "values") -> dict[str, list[str]]:
    """For each word of these entries, all that may stand for it. The fullest comes first."""
    rows: dict[str, list[str]] = {}
    for entry in sorted(listed(*tags, topic=topic)):
        row = sorted(
            {other for word in entry.split() for other in rows.get(word, [word])},
            key=lambda word: (-len(word), word),
        )
        rows |= dict.fromkeys(row, row)
    return rows


def gathered(topic: str, key: str) -> list[Any]:
    """What each language's TOPIC.toml has under a key."""
    return [table[key] for table in lang.tables(topic).values() if key in table]
