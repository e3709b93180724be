"""Counts over a scores file, taken in one pass without keeping the scores."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from pri_engine.records.scores import PolicyStamp, Score
from pri_engine.records.shapes import ID_FIELD
from pri_engine.records.speakers import Speaker
from pri_engine.scoring.scan.tally import Tally

BINS = 20
LISTED = 15


@dataclass
class Summary(Tally):
    first_failed: list[str] = field(default_factory=list)
    without_coverage: int = 0
    """Records scored by a release that did not note what it left unread."""
    combinations: Counter[tuple[str, ...]] = field(default_factory=Counter)
    highest_of_combination: dict[tuple[str, ...], float] = field(default_factory=dict)
    speakers: Counter[Speaker] = field(default_factory=Counter)
    """Records, by who wrote their personal data. A record may count for several."""
    attributes_by_speaker: Counter[tuple[str, Speaker]] = field(default_factory=Counter)
    without_speakers: int = 0
    """Records scored by a release that did not note speakers."""
    rules: Counter[str] = field(default_factory=Counter)
    policies: Counter[PolicyStamp] = field(default_factory=Counter)
    detectors: set[str] = field(default_factory=set)
    sensitive: int = 0
    """Records that hold data of a class which the law singles out."""
    _riskiest: dict[bool, list[tuple[float, float, int, Score]]] = field(
        default_factory=lambda: {True: [], False: []}
    )

    @property
    def with_data(self) -> int:
        return self.bins.total()

    @property
    def mean_pri(self) -> float:
        return sum(pri * count for (_, pri), count in self.risks.items()) / self.with_data

    @property
    def bins(self) -> Counter[tuple[int, str]]:
        """Records with personal data, by their bin of the score and their level."""
        bins: Counter[tuple[int, str]] = Counter()
        for (level, pri), count in self.risks.items():
            bins[min(int(round(pri * BINS, 6)), BINS - 1), level] += count if pri else 0
        return +bins

    def riskiest_of(self, sensitive: bool) -> list[tuple[str, Score]]:
        """Each with its label. Ties at a rule's minimum are broken by the formula's value."""
        ranked = sorted(self._riskiest[sensitive], reverse=True)
        return [(_label(score, -position), score) for _, _, position, score in ranked]

    def note(self, score: Score, sensitive: bool) -> None:
        self.count(score)
        self.policies[score.policy] += 1
        self.detectors.update(score.detectors)
        if score.pri is None:
            self.first_failed = [*self.first_failed, _label(score, self.records)][:LISTED]
            return
        self.without_coverage += "unread_languages" not in score.model_fields_set
        if score.pri == 0:
            return
        self.rules.update(score.rules)
        self._add_speakers(score)
        if len(combination := tuple(sorted(score.attributes))) > 1:
            self.combinations[combination] += 1
            highest = self.highest_of_combination.get(combination, 0)
            self.highest_of_combination[combination] = max(highest, score.pri)
        self.sensitive += sensitive
        ranking = self._riskiest[sensitive]
        keep = heapq.heappush if len(ranking) < LISTED else heapq.heappushpop
        keep(ranking, (score.pri, score.formula_pri or 0, -self.records, score))

    def _add_speakers(self, score: Score) -> None:
        self.without_speakers += not score.speakers
        self.speakers.update(set(score.speakers.values()))
        written = (one for one in score.findings if one.field in score.speakers)
        self.attributes_by_speaker.update({(f.attribute, score.speakers[f.field]) for f in written})


def summarize(
    scores: Iterable[Score], is_sensitive: Callable[[Score], bool] = lambda _score: False
) -> Summary:
    summary = Summary()
    for score in scores:
        summary.note(score, is_sensitive(score))
    return summary


def _label(score: Score, position: int) -> str:
    """Some data sets use an email address, or other personal data, as the id."""
    is_personal = "@" in score.id or any(one.field == ID_FIELD for one in score.findings)
    return f"record no. {position}" if is_personal else score.id[:80]
