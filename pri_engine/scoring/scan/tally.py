"""What a scan has seen, in memory that does not grow with the data."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from pri_engine.records.scores import Score

_ERRORS_KEPT = 5
_FIELD_NAMES_KEPT = 50


@dataclass
class Tally:
    records: int = 0
    failed: int = 0
    first_errors: list[str] = field(default_factory=list)
    risks: Counter[tuple[str, float]] = field(default_factory=Counter)
    """Records by level and PRI. Few PRIs occur, since each belongs to a set of attributes."""
    attributes: Counter[str] = field(default_factory=Counter)
    ignored: Counter[str] = field(default_factory=Counter)
    """Findings, by why they did not count."""
    unscanned: Counter[str] = field(default_factory=Counter)
    unread_languages: Counter[str] = field(default_factory=Counter)
    partial: int = 0
    """Records with text that was not read, in an unread language or an unscanned field."""
    partial_at_zero: int = 0
    """Those in which nothing was found. They have no level, as `none` would pass for clean."""

    @property
    def scored(self) -> int:
        return self.records - self.failed

    @property
    def levels(self) -> Counter[str]:
        return sum((Counter({level: n}) for (level, _), n in self.risks.items()), Counter())

    def count(self, score: Score) -> None:
        self.records += 1
        if score.pri is None:
            self.failed += 1
            self.first_errors = [*self.first_errors, score.error or ""][:_ERRORS_KEPT]
            return
        if score.is_partial:
            self.partial += 1
            self.unread_languages.update(score.unread_languages)
            self.note_unscanned(score.unscanned)
        if score.is_partial and score.pri == 0:
            self.partial_at_zero += 1
        else:
            self.risks[score.level or "unknown", score.pri] += 1
        self.attributes.update(score.attributes)
        for finding in score.ignored:
            self.ignored[finding.reason] += 1

    def note_unscanned(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self.unscanned or len(self.unscanned) < _FIELD_NAMES_KEPT:
                self.unscanned[name] += 1

    def add(self, other: Self) -> None:
        for name, value in vars(other).items():
            if name != "unscanned":
                vars(self)[name] += value
        self.note_unscanned(other.unscanned.elements())
        del self.first_errors[_ERRORS_KEPT:]
