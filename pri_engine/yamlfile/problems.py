"""What is wrong with a file, where, and how to mend it."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal
from unicodedata import normalize

from pri_engine.errors import InputError

KeyPath = tuple[str | int, ...]

MAX_PROBLEMS = 200


@dataclass(frozen=True, order=True)
class Place:
    """A position in a file. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, order=True)
class Problem:
    place: Place
    message: str
    fix: str
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        label = "warning: " if self.severity == "warning" else ""
        return f"{self.place}: {label}{self.message}\n    fix: {self.fix}"


class FileProblems(InputError):
    """Every error in a file, in reading order."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        super().__init__(self.problems)  # what pickle passes back to __init__

    def __str__(self) -> str:
        heading = [f"{len(self.problems)} problems"] if len(self.problems) > 1 else []
        return "\n".join([*heading, *map(str, self.problems)])


def at_most(problems: Iterable[Problem]) -> list[Problem]:
    """A file with more problems than this is the wrong file, and listing them all is slow."""
    listed = list(islice(problems, MAX_PROBLEMS + 1))
    if len(listed) > MAX_PROBLEMS:
        message = f"there are more than {MAX_PROBLEMS} problems, and the rest are not listed"
        listed[-1] = Problem(listed[-1].place, message, "mend these first")
    return listed


def nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a slip for."""
    word, choices = normalize("NFKC", word[:80]).lower(), list(choices)
    if close := difflib.get_close_matches(word, choices, n=1, cutoff=0.7):
        return close[0]
    partial = (c for c in choices if len(word) > 2 and (word in c or c in word.split("_")))
    return next(partial, None)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A fix for an unknown word: the nearest choice, or else all of them."""
    choices = list(choices)
    if match := nearest(word, choices):
        return f"did you mean '{match}'?"
    return f"choose from: {', '.join(choices)}" if choices else "remove it"


def quoted(text: str) -> str:
    """Text from a file, made short and safe for a terminal."""
    return repr(text if len(text) <= 60 else text[:57] + "...")
