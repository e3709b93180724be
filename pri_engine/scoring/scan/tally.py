"""What a scan has seen, in memory that does not grow with the data."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

from pri_engine.records.scores import Score

_ERRORS_KEPT = 5
_FIELD_NAMES_KEPT = 50


@dataclass
class Tally:
    records: int = 0
    failed: int = 0
    allowed: int = 0
    risks: Counter[tuple[str, float]] = field(default_factory=Counter)
    """Records by level and PRI. Few PRIs occur, since each belongs to a set of attributes."""
    attributes: Counter[str] = field(default_factory=Counter)
    first_errors: list[str] = field(default_factory=list)
    unscanned: list[str] = field(default_factory=list)
    unread_languages: Counter[str] = field(default_factory=Counter)
    partial: int = 0
    """Records with text that was not read, in an unread language or an unscanned field."""
    partial_at_zero: int = 0

    def count(self, score: Score) -> None:
        self.records += 1
        if score.pri is None:
            self.failed += 1
            self.first_errors = [*self.first_errors, score.error or ""][:_ERRORS_KEPT]
            return
        self.risks[score.level or "", score.pri] += 1
        self.attributes.update(score.attributes)
        if score.is_partial:
            self.partial += 1
            self.partial_at_zero += score.pri == 0
            self.unread_languages.update(score.unread_languages)
            self.note_unscanned(score.unscanned)
        if score.ignored:
            self.allowed += sum(finding.reason == "allowed" for finding in score.ignored)

    def note_unscanned(self, names: list[str] | tuple[str, ...]) -> None:
        self.unscanned = list(dict.fromkeys([*self.unscanned, *names]))[:_FIELD_NAMES_KEPT]

    def add(self, other: Self) -> None:
        self.records += other.records
        self.failed += other.failed
        self.allowed += other.allowed
        self.partial += other.partial
        self.partial_at_zero += other.partial_at_zero
        self.unread_languages.update(other.unread_languages)
        self.risks.update(other.risks)
        self.attributes.update(other.attributes)
        self.first_errors = (self.first_errors + other.first_errors)[:_ERRORS_KEPT]
        self.note_unscanned(other.unscanned)

    def at_level(self, level: str) -> int:
        return sum(count for (name, _), count in self.risks.items() if name == level)
