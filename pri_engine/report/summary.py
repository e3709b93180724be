"""Counts over a scores file, taken in one pass without keeping the scores."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from pri_engine.scores import PolicyStamp, Score

BINS = 20
LISTED = 15


@dataclass
class Summary:
    scored: int = 0
    failed: int = 0
    first_failed: list[str] = field(default_factory=list)
    with_data: int = 0
    total_pri: float = 0
    levels: Counter[str] = field(default_factory=Counter)
    lowest_of_level: dict[str, float] = field(default_factory=dict)
    bins: Counter[tuple[int, str]] = field(default_factory=Counter)
    """Records with personal data, by their bin of the score and their level."""
    attributes: Counter[str] = field(default_factory=Counter)
    combinations: Counter[tuple[str, ...]] = field(default_factory=Counter)
    highest_of_combination: dict[tuple[str, ...], float] = field(default_factory=dict)
    rules: Counter[str] = field(default_factory=Counter)
    ignored: Counter[str] = field(default_factory=Counter)
    policies: Counter[PolicyStamp] = field(default_factory=Counter)
    detectors: set[str] = field(default_factory=set)
    _riskiest: list[tuple[float, float, int, Score]] = field(default_factory=list)

    @property
    def riskiest(self) -> list[tuple[str, Score]]:
        """Each with its label. Ties at a rule's minimum are broken by the formula's value."""
        ranked = sorted(self._riskiest, reverse=True)
        return [(_label(score, -position), score) for _, _, position, score in ranked]

    def add(self, score: Score, position: int) -> None:
        self.policies[score.policy] += 1
        self.detectors.update(score.detectors)
        if score.pri is None:
            self.failed += 1
            if len(self.first_failed) < LISTED:
                self.first_failed.append(_label(score, position))
            return
        level = score.level or "unknown"
        self.scored += 1
        self.levels[level] += 1
        self.lowest_of_level[level] = min(score.pri, self.lowest_of_level.get(level, 1))
        self.ignored.update(finding.reason for finding in score.ignored)
        if score.pri == 0:
            return
        self.with_data += 1
        self.total_pri += score.pri
        self.bins[min(int(round(score.pri * BINS, 6)), BINS - 1), level] += 1
        self.attributes.update(score.attributes)
        self.rules.update(score.rules)
        if len(combination := tuple(sorted(score.attributes))) > 1:
            self.combinations[combination] += 1
            highest = self.highest_of_combination.get(combination, 0)
            self.highest_of_combination[combination] = max(highest, score.pri)
        keep = heapq.heappush if len(self._riskiest) < LISTED else heapq.heappushpop
        keep(self._riskiest, (score.pri, score.formula_pri or 0, -position, score))


def summarize(scores: Iterable[Score]) -> Summary:
    summary = Summary()
    for position, score in enumerate(scores, 1):
        summary.add(score, position)
    return summary


def _label(score: Score, position: int) -> str:
    """Some data sets use an email address as the id."""
    return f"record no. {position}" if "@" in score.id else score.id[:80]
