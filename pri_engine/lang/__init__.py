"""Each language's words, as data: one folder for each, named by its ISO 639-1 code.

A folder holds one file for each topic, and the code knows no language by name. README.md
describes the two formats.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
_NEVER_MATCHES = "(?!)"

Entry = tuple[tuple[str, ...], str]


@cache
def codes() -> tuple[str, ...]:
    """The languages that we read."""
    return tuple(sorted(path.parent.name for path in FOLDER.glob("*/language.toml")))


@cache
def tables(topic: str) -> dict[str, dict[str, Any]]:
    """TOPIC.toml of each language that has one, by the language's code."""
    return {
        path.parent.name: tomllib.loads(path.read_text(encoding="utf-8"))
        for path in _files(f"{topic}.toml")
    }


@cache
def entries(topic: str, code: str | None = None) -> tuple[Entry, ...]:
    """Each entry of TOPIC.txt with its tags, in the file's order, in one language or in all."""
    paths = [path for path in _files(f"{topic}.txt") if code in (None, path.parent.name)]
    return tuple(entry for path in paths for entry in _read(path))


@cache
def words(topic: str, *tags: str, code: str | None = None) -> frozenset[str]:
    """The words and phrases of TOPIC.txt that have any of these tags."""
    for tag in set(tags) - _tags(topic):
        raise LookupError(f"No language's {topic}.txt has the tag [{tag}].")
    return frozenset(word for its, word in entries(topic, code) if not set(tags).isdisjoint(its))


def pattern(topic: str, *tags: str, code: str | None = None) -> str:
    """A regular expression for any of those words, longest first. It adds no word boundary."""
    listed = sorted(words(topic, *tags, code=code), key=lambda word: (-len(word), word))
    choices = "|".join(r"\s+".join(map(re.escape, word.split())) for word in listed)
    return f"(?:{choices or _NEVER_MATCHES})"


@cache
def _tags(topic: str) -> frozenset[str]:
    return frozenset(tag for tags, _ in entries(topic) for tag in tags)


def _files(name: str) -> list[Path]:
    paths = sorted(FOLDER.glob(f"*/{name}"))
    if not paths:
        raise LookupError(f"No language has a file {name}.")
    return paths


def _read(path: Path) -> Iterator[Entry]:
    tags: tuple[str, ...] = ()
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            tags = tuple(line.strip("[] ").split())
        elif not line.startswith("#"):
            for entry in filter(str.strip, line.split(",")):
                for choice in product(*(word.split("|") for word in entry.split())):
                    yield tags, " ".join(filter(None, choice))
