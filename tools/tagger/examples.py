"""Labelled text, and the marked form in which cases and templates write it."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

MARK = re.compile(r"\[\[([~?]?)(\w+):(.*?)\]\](?!\])", re.DOTALL)
TRAINING_CASES = Path(__file__).with_name("cases")
WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


class Mark(NamedTuple):
    mode: str
    """Empty for an exact span, "~" for a rough one, "?" for one that may or may not count."""
    attribute: str
    field: str
    start: int
    end: int


class Case(NamedTuple):
    id: str
    fields: dict[str, str]
    marks: list[Mark]
    labelled: frozenset[str] | None = None
    """The attributes whose marks are complete. None stands for all."""

    @property
    def corpus(self) -> str:
        """Such as "en-btc", with which the ids of a public set's records start."""
        return "-".join(self.id.split("-")[:2])

    @property
    def language(self) -> str:
        return self.id[:2]


def read_cases(folder: Path, pattern: str = "*") -> Iterator[Case]:
    for path in sorted(folder.glob(f"{pattern}.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if line and not line.startswith("#"):
                yield parse_case(line, f"{path.stem}:{number}")


def parse_case(line: str, name: str = "") -> Case:
    line = line.replace("↵", "\n")
    if re.match(r"@[\w.]+=", line):
        marked = dict(part.split("=", 1) for part in re.split(r" @(?=[\w.]+=)", line[1:]))
    elif " ⇒ " in line:
        marked = dict(zip(("question", "answer"), line.split(" ⇒ ", 1), strict=True))
    else:
        marked = {"text": line}
    marks = []
    for field, text in marked.items():
        for mark in MARK.finditer(text):
            start = len(MARK.sub(r"\3", text[: mark.start()]))
            marks.append(Mark(mark[1], mark[2], field, start, start + len(mark[3])))
    return Case(name, {field: MARK.sub(r"\3", text) for field, text in marked.items()}, marks)
