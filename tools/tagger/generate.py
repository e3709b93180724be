"""Makes labelled records from templates/*.txt.

A section such as [person] lists what the slot {person} may be, one choice a line; a line that
starts with "3* " is three times as likely, and one that starts with "= " lists choices between
commas. <a|b> is a choice in place. {^slot} capitalises each word. Marks are as in the test cases.
⋯ runs two sentences into one.
"""

import json
import random
import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from tools.tagger.examples import MARK, Case, parse_case
from tools.tagger.fillers import fillers

_SLOT = re.compile(r"\{(\^?)([a-z_]+)\}")
_CHOICE = re.compile(r"<([^<>|]*(?:\|[^<>|]*)+)>")
_SENTENCE_START = re.compile(r"(?:^|[.?!] |⇒ |↵)(?:\[\[[~?]?\w+:)?([a-zäöü])")
_ARTICLE_IN_MARK = re.compile(r"(\[\[health:)(an? )")

Pairs = list[tuple[str, str]]


def _read_templates() -> dict[str, list[str]]:
    sections: dict[str, list[str]] = defaultdict(list)
    for path in sorted((Path(__file__).parent / "templates").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if heading := re.fullmatch(r"\[([a-z_]+)\]", line):
                choices = sections[heading[1]]
            elif line.startswith("= "):
                choices += line[2:].split(", ")
            elif weighted := re.match(r"(\d+)\* (.*)", line):
                choices += [weighted[2]] * int(weighted[1])
            elif line and not line.startswith("#"):
                choices.append(line)
    return dict(sections)


def _outside_marks(change: Callable[[str], str], text: str) -> str:
    """Changes the letter case of all but the attributes' names."""
    return MARK.sub(lambda mark: f"[[{mark[1]}{mark[2].lower()}:{mark[3]}]]", change(text))


class Generator:
    def __init__(self, rng: random.Random, small_talk: list[str]) -> None:
        self._rng = rng
        self._templates = _read_templates() | {"small_talk": small_talk}
        self._fillers = fillers(rng)

    def draw(self, slot: str) -> str:
        if slot not in self._templates:
            return self._fillers[slot]()
        text, count = self._rng.choice(self._templates[slot]), 1
        while count:
            text, count = _CHOICE.subn(lambda choice: self._rng.choice(choice[1].split("|")), text)
        return _SLOT.sub(lambda m: self.draw(m[2]).title() if m[1] else self.draw(m[2]), text)

    def case(self) -> Case:
        if self._rng.random() < 0.14:
            return parse_case(self._form())
        text = _ARTICLE_IN_MARK.sub(r"\2\1", self.draw("record"))
        text = re.sub(r"\.?⋯", "", text)
        text = _SENTENCE_START.sub(lambda start: start[0][:-1] + start[1].upper(), text)
        chance = self._rng.random()
        if chance < 0.15:
            text = _outside_marks(str.lower if chance < 0.135 else str.upper, text)
        if self._rng.random() < (0.5 if chance < 0.15 else 0.15):
            text = text.rstrip(".。?!")
        if "↵" in text and " ⇒ " not in text and self._rng.random() < 0.15:
            quote = self._rng.choice([">", "> ", "> > ", "- ", "  ", "* "])
            text = quote + text.replace("↵", f"↵{quote}")
        if self._rng.random() < 0.05:
            text = text.replace("'", "")
        return parse_case(text.replace(" ⇒ ", self.draw("turn_break")))

    def _form(self) -> str:
        """Keys and values, as files, forms and tool calls lay them out."""
        rng = self._rng
        kind = self.draw("form_kind")
        pairs = [self.draw(kind).partition("=")[::2] for _ in range(rng.randint(1, 5))]
        layout = rng.choice(
            "lines lines lines inline json json json call table tags fields".split()
        )
        if layout in ("json", "call", "tags", "fields") or rng.random() < 0.2:
            join = rng.choice(["_", "_", ""])
            pairs = [(_key(key, join), value) for key, value in pairs]
        elif rng.random() < 0.8:
            pairs = [(key[0].upper() + key[1:], value) for key, value in pairs]
        if rng.random() < 0.08:
            change = rng.choice([str.lower, str.upper])
            pairs = [(key, _outside_marks(change, value)) for key, value in pairs]
        return self._laid_out(layout, pairs)

    def _laid_out(self, layout: str, pairs: Pairs) -> str:
        rng = self._rng
        if layout in ("json", "call"):
            body = json.dumps(dict(pairs), ensure_ascii=False, indent=rng.choice([None, None, 2]))
            body = re.sub(r'"(\[\[age:\d+\]\]|\d{1,4})"', r"\1", body)
            return self.draw("tool_call").replace("BODY", body) if layout == "call" else body
        if layout == "table":
            edge, bar = rng.choice([("", ","), ("", ";"), ("", "\t"), ("| ", " | ")])
            rows = [edge + bar.join(row) + edge[::-1] for row in zip(*pairs, strict=True)]
            return "\n".join(rows)
        if layout == "tags":
            return rng.choice(["", "\n"]).join(f"<{k}>{value}</{k}>" for k, value in pairs)
        if layout == "fields":
            return " ".join(f"@{re.sub(r'[^a-zA-Z_一-鿿äöü]', '', k)}={v}" for k, v in pairs)
        if layout == "inline":
            link, between = (
                rng.choice([": ", ": ", "=", " "]),
                rng.choice([", ", "; ", " | ", ". "]),
            )
            return between.join(key + link + value for key, value in pairs)
        line = rng.choice(
            ["{}: {}"] * 5 + ["- {}: {}", "**{}:** {}", "{}\t{}", "{} - {}", "{}：{}"]
        )
        return self.draw("form_title").lstrip("-") + "\n".join(line.format(*pair) for pair in pairs)


def _key(label: str, join: str) -> str:
    first, *rest = label.lower().split()
    return join.join([first, *(word if join else word.title() for word in rest)])
