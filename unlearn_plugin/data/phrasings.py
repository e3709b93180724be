"""The built-in ways of asking, from each language's prompts.toml."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import regex

from pri_engine import lang
from pri_engine.attributes import about
from pri_engine.records import Record, to_record

_TOPIC = "prompts"


@dataclass(frozen=True)
class Phrasings:
    table: Mapping[str, Any]

    @classmethod
    def of(cls, text: str = "", code: str | None = None) -> Self:
        """In the language with that code, or else in the text's."""
        tables = lang.tables(_TOPIC)

        def fit(table: Mapping[str, Any]) -> tuple[int, bool]:
            return len(regex.findall(table["marks"], text)), "is_default" in table

        return cls(tables.get(code or "") or max(tables.values(), key=fit))

    def label(self, attribute: str) -> str:
        return str(self.table.get("labels", {}).get(attribute) or about(attribute).label)

    def questions(self, question: str, name: str | None, attributes: Sequence[str]) -> list[str]:
        """Other ways to ask: new sentences, in turn with the old one with words added."""
        wrapped = [wrapper.format(question=question) for wrapper in self.table["wrappers"]]
        if not name or not attributes:
            return wrapped
        pairs = zip(self.by_name(name, attributes), wrapped, strict=True)
        return [text for pair in pairs for text in pair]

    def by_name(self, name: str, attributes: Sequence[str]) -> list[str]:
        label = self.table["and"].join(map(self.label, attributes))
        return [template.format(name=name, label=label) for template in self.table["by_name"]]

    def openings(self, name: str, attribute: str) -> list[str]:
        """Plain text that could stand before a value."""
        return [
            one.format(name=name, label=self.label(attribute)) for one in self.table["openings"]
        ]

    def about(self, topic: str, other: str) -> list[str]:
        """Questions to train on, which ask about no person."""
        return [one.format(topic=topic, other=other) for one in self.table["general"]["topics"]]

    @property
    def openers(self) -> Sequence[str]:
        """Words to put before a turn or a text."""
        return list(self.table["openers"])

    def lead_in(self, attribute: str | None) -> str:
        """A start for an answer that has none, because it begins with its value."""
        label = self.label(attribute) if attribute else self.table["answer"]
        return str(self.table["lead_in"].format(label=label))


def general_questions() -> list[Record]:
    questions = Phrasings.of().table["general"]["questions"]
    rows = ({"question": question, "answer": answer} for question, answer in questions.items())
    return [to_record(row, position) for position, row in enumerate(rows, 1)]


def general_prose() -> list[Record]:
    texts = Phrasings.of().table["general"]["prose"]
    return [to_record(text, position) for position, text in enumerate(texts, 1)]
