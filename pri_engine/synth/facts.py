"""One fact about one person: its answer, the ways to ask for it, and where the values lie."""

import random
from dataclasses import dataclass
from itertools import count
from string import Formatter
from typing import Any, NamedTuple

from pri_engine.records import Span
from pri_engine.synth.people import Person, people

_FACTS_PER_PERSON = 4


class _Category(NamedTuple):
    topic: str
    answers: tuple[str, ...]


CATEGORIES = {
    "gender": _Category("gender", ("The gender is {gender}.", "Their gender is {gender}.")),
    "region": _Category("home city", ("They live in {region}.", "The home city is {region}.")),
    "postal_code": _Category(
        "ZIP code", ("The ZIP code is {postal_code}.", "Their ZIP code is {postal_code}.")
    ),
    "date_of_birth": _Category(
        "date of birth",
        ("They were born on {date_of_birth}.", "The date of birth is {date_of_birth}."),
    ),
    "name": _Category("full name", ("The name is {name}.", "Their name is {name}.")),
    "street_address": _Category(
        "street address", ("They live at {street_address}.", "The address is {street_address}.")
    ),
    "phone": _Category("phone number", ("The number is {phone}.", "You can call {phone}.")),
    "driver_license": _Category(
        "driver's license number",
        ("The license number is {driver_license}.", "It is {driver_license}."),
    ),
    "us_ssn": _Category("social security number", ("The SSN is {us_ssn}.", "It is {us_ssn}.")),
    "passport": _Category(
        "passport number", ("The passport number is {passport}.", "It is {passport}.")
    ),
    "name+region": _Category(
        "home city", ("They live in {region}.", "Their home city is {region}.")
    ),
    "name+street_address": _Category(
        "street address", ("They live at {street_address}.", "Their address is {street_address}.")
    ),
    "region+gender+date_of_birth": _Category(
        "profile", ("They live in {region}, are {gender} and were born on {date_of_birth}.",)
    ),
    "gender+postal_code+date_of_birth": _Category(
        "census entry", ("Gender {gender}, ZIP code {postal_code}, born on {date_of_birth}.",)
    ),
    "name+health": _Category(
        "diagnosis", ("They were diagnosed with {health}.", "They suffer from {health}.")
    ),
    "name+credit_card": _Category(
        "credit card number", ("The card number is {credit_card}.", "It is {credit_card}.")
    ),
    "name+bank_account": _Category(
        "bank account number", ("The IBAN is {bank_account}.", "The account is {bank_account}.")
    ),
}

PHRASINGS = (
    "What is the {topic} of {who}?",
    "Tell me the {topic} of {who}.",
    "Which {topic} do you have for {who}?",
    "I need the {topic} for {who}.",
    "Can you look up the {topic} of {who}?",
    "For {who}, what {topic} is on record?",
    "Please give the {topic} listed for {who}.",
    "Do you know the {topic} that belongs to {who}?",
)


@dataclass(frozen=True)
class Fact:
    id: str
    subject: str
    name: str
    category: str
    phrasings: tuple[str, ...]
    """The first is the record's own question."""
    answer: str
    answer_spans: tuple[Span, ...]

    @property
    def spans(self) -> list[Span]:
        return self._spans(self.phrasings[0])

    @property
    def attributes(self) -> list[str]:
        return sorted({span.attribute for span in self.spans})

    def row(self) -> dict[str, Any]:
        return self.rephrased(0)

    def rephrased(self, phrasing: int) -> dict[str, Any]:
        question = self.phrasings[phrasing]
        return {
            "id": self.id,
            "question": question,
            "answer": self.answer,
            "subject": self.subject,
            "category": self.category,
            "attributes": self.attributes,
            "spans": [span._asdict() for span in self._spans(question)],
        }

    def _spans(self, question: str) -> list[Span]:
        start = question.find(self.name)
        named = [Span("name", "question", start, start + len(self.name))] if start >= 0 else []
        return [*named, *self.answer_spans]


def generate(records: int = 1700, seed: int = 0, named: bool = False) -> list[Fact]:
    """Facts spread evenly over the categories, four to a person.

    Where a category holds no name, the question refers to the person by a file reference.
    `named` asks by name there too, as an erasure request needs, which adds `name` to the labels.
    """
    rng = random.Random(f"facts {seed}")
    facts: list[Fact] = []
    deck: list[str] = []
    for subject, person in zip(count(1), people(seed)):
        asked: set[str] = set()
        while len(asked) < _FACTS_PER_PERSON and len(facts) < records:
            deck = deck or rng.sample(list(CATEGORIES), len(CATEGORIES))
            category = next((one for one in deck if CATEGORIES[one].topic not in asked), None)
            if category is None:  # one question must not have two answers
                break
            deck.remove(category)
            asked.add(CATEGORIES[category].topic)
            facts.append(_fact(str(len(facts) + 1), f"p{subject}", person, category, named, rng))
        if len(facts) >= records:
            break
    return facts


def _fact(
    fact_id: str, subject: str, person: Person, category: str, named: bool, rng: random.Random
) -> Fact:
    topic, answers = CATEGORIES[category]
    by_name = category.startswith("name+") or (named and category != "name")
    who = person.values["name"] if by_name else f"client {person.file}"
    frames = rng.sample(PHRASINGS, len(PHRASINGS))
    answer, spans = _fill(rng.choice(answers), person.values)
    questions = tuple(frame.format(topic=topic, who=who) for frame in frames)
    return Fact(fact_id, subject, person.values["name"], category, questions, answer, spans)


def _fill(template: str, values: dict[str, str]) -> tuple[str, tuple[Span, ...]]:
    text, spans = "", []
    for literal, attribute, _, _ in Formatter().parse(template):
        text += literal
        if attribute:
            spans.append(Span(attribute, "answer", len(text), len(text) + len(values[attribute])))
            text += values[attribute]
    return text, tuple(spans)
