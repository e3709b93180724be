"""Counts over a scores file, taken in one pass without keeping the scores."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from pri_engine.records.scores import PolicyStamp, Score
from pri_engine.records.shapes import ID_FIELD
from pri_engine.records.speakers import Speaker

BINS = 20
LISTED = 15


@dataclass
class Summary:
    scored: int = 0
    failed: int = 0
    first_failed: list[str] = field(default_factory=list)
    with_data: int = 0
    partial: int = 0
    partial_at_zero: int = 0
    """Records in which nothing was found, though not all of them was read."""
    unread_languages: Counter[str] = field(default_factory=Counter)
    unscanned: Counter[str] = field(default_factory=Counter)
    without_coverage: int = 0
    """Records scored by a release that did not note what it left unread."""
    total_pri: float = 0
    levels: Counter[str] = field(default_factory=Counter)
    lowest_of_level: dict[str, float] = field(default_factory=dict)
    bins: Counter[tuple[int, str]] = field(default_factory=Counter)
    """Records with personal data, by their bin of the score and their level."""
    attributes: Counter[str] = field(default_factory=Counter)
    combinations: Counter[tuple[str, ...]] = field(default_factory=Counter)
    highest_of_combination: dict[tuple[str, ...], float] = field(default_factory=dict)
    speakers: Counter[Speaker] = field(default_factory=Counter)
    """Records, by who wrote their personal data. A record may count for several."""
    attributes_by_speaker: Counter[tuple[str, Speaker]] = field(default_factory=Counter)
    without_speakers: int = 0
    """Records scored by a release that did not note speakers."""
    rules: Counter[str] = field(default_factory=Counter)
    ignored: Counter[str] = field(default_factory=Counter)
    policies: Counter[PolicyStamp] = field(default_factory=Counter)
    detectors: set[str] = field(default_factory=set)
    sensitive: int = 0
    """Records that hold data of a class which the law singles out."""
    _riskiest: dict[bool, list[tuple[float, float, int, Score]]] = field(
        default_factory=lambda: {True: [], False: []}
    )

    @property
    def riskiest(self) -> list[tuple[str, Score]]:
        """Sensitive records first, whatever the others score."""
        return self.riskiest_of(True) + self.riskiest_of(False)

    def riskiest_of(self, sensitive: bool) -> list[tuple[str, Score]]:
        """Each with its label. Ties at a rule's minimum are broken by the formula's value."""
        ranked = sorted(self._riskiest[sensitive], reverse=True)
        return [(_label(score, -position), score) for _, _, position, score in ranked]

    @property
    def highest_pri(self) -> float:
        return max((score.pri or 0 for _, score in self.riskiest), default=0)

    def add(self, score: Score, position: int, sensitive: bool = False) -> None:
        self.policies[score.policy] += 1
        self.detectors.update(score.detectors)
        if score.pri is None:
            self.failed += 1
            if len(self.first_failed) < LISTED:
                self.first_failed.append(_label(score, position))
            return
        level = score.level or "unknown"
        self.scored += 1
        self.lowest_of_level[level] = min(score.pri, self.lowest_of_level.get(level, 1))
        self.ignored.update(finding.reason for finding in score.ignored)
        self.partial += score.is_partial
        self.unread_languages.update(score.unread_languages)
        self.unscanned.update(score.unscanned)
        self.without_coverage += "unread_languages" not in score.model_fields_set
        if score.is_partial and score.pri == 0:  # its level, `none`, would pass for clean
            self.partial_at_zero += 1
            return
        self.levels[level] += 1
        if score.pri == 0:
            return
        self.with_data += 1
        self.total_pri += score.pri
        self.bins[min(int(round(score.pri * BINS, 6)), BINS - 1), level] += 1
        self.attributes.update(score.attributes)
        self.rules.update(score.rules)
        self._add_speakers(score)
        if len(combination := tuple(sorted(score.attributes))) > 1:
            self.combinations[combination] += 1
            highest = self.highest_of_combination.get(combination, 0)
            self.highest_of_combination[combination] = max(highest, score.pri)
        self.sensitive += sensitive
        ranking = self._riskiest[sensitive]
        keep = heapq.heappush if len(ranking) < LISTED else heapq.heappushpop
        keep(ranking, (score.pri, score.formula_pri or 0, -position, score))

    def _add_speakers(self, score: Score) -> None:
        self.without_speakers += not score.speakers
        self.speakers.update(set(score.speakers.values()))
        written = (one for one in score.findings if one.field in score.speakers)
        self.attributes_by_speaker.update({(f.attribute, score.speakers[f.field]) for f in written})


def summarize(
    scores: Iterable[Score], is_sensitive: Callable[[Score], bool] = lambda _score: False
) -> Summary:
    summary = Summary()
    for position, score in enumerate(scores, 1):
        summary.add(score, position, is_sensitive(score))
    return summary


def _label(score: Score, position: int) -> str:
    """Some data sets use an email address, or other personal data, as the id."""
    is_personal = "@" in score.id or any(one.field == ID_FIELD for one in score.findings)
    return f"record no. {position}" if is_personal else score.id[:80]
