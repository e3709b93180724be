"""Each language's words, as data: one folder for each, named by its ISO 639-1 code.

A folder holds one file for each topic, and the code knows no language by name. README.md
describes the two formats.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable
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


def entries(topic: str, code: str | None = None) -> list[Entry]:
    """Each entry of TOPIC.txt with its tags, in the file's order, in one language or in all."""
    paths = [path for path in _files(f"{topic}.txt") if code in (None, path.parent.name)]
    return [entry for path in paths for entry in _read(path)]


@cache
def by_tag(topic: str, code: str | None = None) -> dict[str, set[str]]:
    tagged = defaultdict(set)
    for tags, entry in entries(topic, code):
        for tag in tags:
            tagged[tag].add(entry)
    return dict(tagged)


@cache
def words(topic: str, *tags: str, code: str | None = None) -> frozenset[str]:
    """The words and phrases of TOPIC.txt that have any of these tags."""
    for tag in set(tags).difference(by_tag(topic)):
        raise LookupError(f"No language's {topic}.txt has the tag [{tag}].")
    return frozenset().union(*(by_tag(topic, code).get(tag, ()) for tag in tags))


def pattern(topic: str, *tags: str, code: str | None = None) -> str:
    return any_of(words(topic, *tags, code=code))


def any_of(phrases: Iterable[str]) -> str:
    """A regular expression for any of these, longest first. It adds no word boundary."""
    listed = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    choices = "|".join(r"\s+".join(map(re.escape, phrase.split())) for phrase in listed)
    return f"(?:{choices or _NEVER_MATCHES})"


@cache
def _files(name: str) -> list[Path]:
    paths = sorted(FOLDER.glob(f"*/{name}"))
    if not paths:
        raise LookupError(f"No language has a file {name}.")
    return paths


@cache
def _read(path: Path) -> list[Entry]:
    found: list[Entry] = []
    tags: tuple[str, ...] = ()
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            tags = tuple(line.strip("[] ").split())
        elif not line.startswith("#"):
            found += [(tags, one) for entry in line.split(",") for one in _choices(entry.split())]
    return found


def _choices(words: list[str]) -> list[str]:
    if "|" not in (entry := " ".join(words)):
        return [entry] if entry else []
    return [" ".join(filter(None, one)) for one in product(*(word.split("|") for word in words))]
