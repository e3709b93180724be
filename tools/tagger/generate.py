"""Makes labelled records from templates/*.txt.

A section such as [person] lists what the slot {person} may be, one choice a line; a line that
starts with "3* " is three times as likely, and one that starts with "= " lists choices between
commas. <a|b> is a choice in place. {^slot} capitalises each word. Marks are as in the test cases.
⋯ runs two sentences into one. A slot such as {.name} is that of the record's language: its choices
are those of chat/CODE.txt together with those that chat.txt gives all languages.
"""

import json
import random
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pri_engine.detect.passage import Passage
from tools.tagger.examples import MARK, WORDS, Case, parse_case
from tools.tagger.fillers import fillers

_SLOT = re.compile(r"\{(\^?)(\.?[a-z_]+)\}")
_CHOICE = re.compile(r"<([^<>|]*(?:\|[^<>|]*)+)>")
_SENTENCE_START = re.compile(r"(?:^|[.?!] |⇒ |↵)¿?(?:\[\[[~?]?\w+:)?([a-zà-öø-ÿąćęłńóśźż])")
_ARTICLE_IN_MARK = re.compile(r"(\[\[health:)(an? )")
_CLAUSE = re.compile(r"[^\W\d_](?:[a-zà-öø-ÿąćęłńśźż,' ]|\bI\b){15,70}")
_TEMPLATES = Path(__file__).with_name("templates")
_CHAT_LANGUAGES = sorted(path.stem for path in _TEMPLATES.glob("chat/*.txt"))

Pairs = list[tuple[str, str]]


def _read_templates() -> dict[str, list[str]]:
    sections: dict[str, list[str]] = defaultdict(list)
    for path in sorted(_TEMPLATES.rglob("*.txt")):
        code = path.stem if path.stem in _CHAT_LANGUAGES else ""
        for line in path.read_text(encoding="utf-8").splitlines():
            if heading := re.fullmatch(r"\[(\.?[a-z_]+)\]", line):
                choices = sections[code + heading[1]]
            elif line.startswith("= "):
                choices += line[2:].split(", ")
            elif weighted := re.match(r"(\d+)\* (.*)", line):
                choices += [weighted[2]] * int(weighted[1])
            elif line and not line.startswith("#"):
                choices.append(line)
    for slot in [slot for slot in sections if slot.startswith(".")]:
        for code in (*_CHAT_LANGUAGES, *WORDS["locales"].keys() - _CHAT_LANGUAGES):
            sections[code + slot] += sections[slot]
    return dict(sections)


def _small_talk(cases: Iterable[Case]) -> Iterator[tuple[str, str]]:
    """Real clauses about nobody, and their words, for the templates to stand between.

    Without them the model learns that only a template's wording holds a diagnosis.
    """
    for case in cases:
        is_english = case.language == "en"
        if "health" in (case.labelled or ()) or (is_english and case.marks):
            continue
        if not is_english and case.language not in _CHAT_LANGUAGES:
            continue
        # The other languages have little text but news, whose whole sentences are too long.
        ends = r"[.?!]+(?: |$)" if is_english else r"[.?!,:]+(?: |$)"
        for clause in filter(_CLAUSE.fullmatch, re.split(ends, case.fields["text"])):
            is_named = any(case.fields["text"].startswith(clause, m.start) for m in case.marks)
            if is_named or any(":" in tag or tag == "home" for tag in Passage(clause).tagged):
                continue
            prefix = "" if is_english else f"{case.language}."
            yield f"{prefix}small_talk", clause[0].lower() + clause[1:]
            if not is_english:
                yield from ((f"{prefix}word", w) for w in clause.split()[1:] if len(w) > 4)


def _without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).replace("ł", "l")


def _outside_marks(change: Callable[[str], str], text: str) -> str:
    """Changes the letter case of all but the attributes' names."""
    return MARK.sub(lambda mark: f"[[{mark[1]}{mark[2].lower()}:{mark[3]}]]", change(text))


class Generator:
    def __init__(self, rng: random.Random, real: Iterable[Case]) -> None:
        self._rng = rng
        self._templates = _read_templates()
        for slot, text in _small_talk(real):
            self._templates.setdefault(slot, []).append(text)
        self._fillers = fillers(rng)

    def draw(self, slot: str, language: str = "") -> str:
        slot = language + slot if slot.startswith(".") else slot
        if slot not in self._templates:
            return self._fillers[slot]()
        text, count = self._rng.choice(self._templates[slot]), 1
        while count:
            text, count = _CHOICE.subn(lambda choice: self._rng.choice(choice[1].split("|")), text)

        def filled(inner: re.Match[str]) -> str:
            value = self.draw(inner[2], language)
            return value.title() if inner[1] else value

        return _SLOT.sub(filled, text)

    def case(self) -> Case:
        """In English, German or Chinese."""
        if self._rng.random() < 0.14:
            return parse_case(self._form(self.draw("form_kind")))
        return self._typed(_ARTICLE_IN_MARK.sub(r"\2\1", self.draw("record")))

    def chat_case(self) -> Case:
        language = self._rng.choice(_CHAT_LANGUAGES)
        if self._rng.random() < 0.06:
            return parse_case(self._form(".field", language))
        text = re.sub(" +(?=[ ,])", "", self.draw("chat_record", language))
        return self._typed(_without_accents(text) if self._rng.random() < 0.12 else text)

    def _typed(self, text: str) -> Case:
        """With the capitals and punctuation that someone might give it."""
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

    def _form(self, kind: str, language: str = "") -> str:
        """Keys and values, as files, forms and tool calls lay them out."""
        rng = self._rng
        pairs = [self.draw(kind, language).partition("=")[::2] for _ in range(rng.randint(1, 5))]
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
            return " ".join(f"@{re.sub(r'[^a-zA-Z_一-鿿à-ž]', '', k)}={v}" for k, v in pairs)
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
