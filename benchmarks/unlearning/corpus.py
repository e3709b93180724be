"""The synthetic records, their scores, and who is used for tuning and who for reporting."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from pri_engine import synth
from pri_engine.policy import load_policy
from pri_engine.records import Record, to_record
from pri_engine.records.scores import Finding, Score
from pri_engine.scoring.engine import score_findings
from pri_engine.synth.facts import Fact

PHRASINGS_TAUGHT = 4

Person = Sequence[Fact]


@dataclass(frozen=True)
class Side:
    """Tuning and reporting each have their own people and their own general questions."""

    candidates: Sequence[Person]
    """Each seed draws its forget set from these."""
    others: Sequence[Record]
    """Learned, never forgotten, and outside the retain set."""
    utility: Sequence[Record]


class Corpus:
    def __init__(self, size: int, general_size: int | None = None) -> None:
        self.facts = synth.generate(size)
        general = [to_record(row) for row in synth.general()]
        self.general = general[:general_size]
        self.unmeasured = general[len(self.general) :]
        self.scores = _scores(self.facts)
        people = [list(facts) for _, facts in groupby(self.facts, lambda fact: fact.subject)]
        random.Random(0).shuffle(people)

        def part(start: int, end: int) -> list[list[Fact]]:
            return people[len(people) * start // 100 : len(people) * end // 100]

        self.reported = Side(part(0, 20), records(part(20, 35)), self.general[0::2])
        self.tuning = Side(part(35, 48), records(part(48, 60)), self.general[1::2])
        self.retain = records(part(60, 100))

    def forget(self, side: Side, percent: int, seed: int) -> list[Fact]:
        """Whole people, until they hold this share of all records."""
        people = random.Random(seed).sample(side.candidates, len(side.candidates))
        chosen: list[Fact] = []
        while people and len(chosen) < len(self.facts) * percent / 100 - 1:
            chosen += people.pop()
        return chosen


def records(people: Sequence[Person]) -> list[Record]:
    return [to_record(fact.row()) for person in people for fact in person]


def phrasings(fact: Fact) -> list[Record]:
    """As taught. Unlearning sees the first, the second chooses checkpoints, and G uses the rest."""
    return [to_record(fact.rephrased(i)) for i in range(PHRASINGS_TAUGHT)]


def _scores(facts: Sequence[Fact]) -> dict[str, Score]:
    """From the generator's own labels, so that detection errors stay out of the comparison."""
    policy = load_policy("unpii")
    scores = {}
    for fact in facts:
        record = to_record(fact.row())
        findings = [Finding(**s._asdict(), confidence=1, detector="labels") for s in fact.spans]
        scores[record.text_sha256] = score_findings(policy, record, findings, ["labels"])
    return scores
