"""What speaks against a record that holds only the person's name: it may be a namesake's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from pri_engine.attributes import about
from pri_engine.ownership import Owner, owners_at
from pri_engine.ownership.text import Detected, RecordText
from pri_engine.request import wording
from pri_engine.request.known import BIRTH_YEAR, GIVEN_NAME, Digest, KnownValue
from pri_engine.values import canonical, squash
from pri_engine.values.dates import Date, read_dates
from pri_engine.values.hashed import fingerprints
from pri_engine.values.names import Name, read_name

# A record may be older than the request, but hardly older than this.
_OLDEST_RECORD_YEARS = 12


class Subject(NamedTuple):
    """A person who is searched for."""

    request: int
    """From 0: this case's requests, and then the earlier ones."""
    person: int


@dataclass
class Profile:
    """What a request gives of one person."""

    values: Sequence[KnownValue]
    received: date
    digest: Digest | None = None

    @cached_property
    def plain(self) -> list[tuple[str, str]]:
        return [(one.attribute, one.text) for one in self.values if one.text]

    @cached_property
    def _hashes(self) -> set[str]:
        return {hash for one in self.values for hash in one.hashes}

    def _has_hash_of(self, form: str) -> bool:
        return bool(self._hashes and self.digest and self.digest(form) in self._hashes)

    def name_behind(self, written: str) -> Name:
        """The name whose hash this text matched, with its parts in their true order."""
        name = read_name(written)
        if name.given and not self._has_hash_of(GIVEN_NAME.format(squash(name.given))):
            return name._replace(given=name.family[-1], family=(name.given,))
        return name

    def conflicts(self, seen: RecordText, name: str, found: set[str]) -> list[str]:
        """The attributes. `found` are those of which the record may hold the person's value."""
        differing = [*self._other_identifiers(seen, found), *self._other_birth_dates(seen)]
        ages = [one for one in seen.detected_as("age") if self._is_other_age(seen.text_of(one))]
        conflicts = set(self._in_other_words(seen))
        if differing or ages:
            owner_at = owners_at(seen, [("name", name), *self.plain])
            conflicts |= {one.attribute for one in differing if owner_at[one.start] != Owner.OTHER}
            conflicts |= {"age" for one in ages if owner_at[one.start] is Owner.REQUESTER}
        return sorted(conflicts)

    def _other_identifiers(self, seen: RecordText, found: set[str]) -> Iterator[Detected]:
        for attribute in {one.attribute for one in self.values} - found - {"name"}:
            # One person has many IP addresses or passwords, so another says nothing.
            if about(attribute).identifies in ("person", "household"):
                detected = seen.detected_as(attribute)
                yield from (d for d in detected if not wording.OF_A_COMPANY.match(seen.text_of(d)))

    def _other_birth_dates(self, seen: RecordText) -> list[Detected]:
        stated = seen.detected_as("date_of_birth") if self._birth_years else []
        return [] if any(self._is_birth_date(seen.text_of(one)) for one in stated) else stated

    def _is_birth_date(self, text: str) -> bool:
        if any(one.agrees_with(other) for one in self._birth_dates for other in read_dates(text)):
            return True
        return any(map(self._has_hash_of, fingerprints("date_of_birth", text)))

    @cached_property
    def _birth_dates(self) -> list[Date]:
        texts = (text for attribute, text in self.plain if attribute == "date_of_birth")
        return [one for text in texts for one in read_dates(text)]

    @cached_property
    def _birth_years(self) -> set[int]:
        """Without the century."""
        years = {one.year % 100 for one in self._birth_dates}
        return years | {year for year in range(100) if self._has_hash_of(BIRTH_YEAR.format(year))}

    def _in_other_words(self, seen: RecordText) -> Iterator[str]:
        """What a detector may not report: "born in 1961", and "I'm 81"."""
        if not self._birth_years:
            return
        years = {int(one["year"]) % 100 for one in wording.BIRTH_YEAR.finditer(seen.text)}
        if years and years.isdisjoint(self._birth_years):
            yield "date_of_birth"
        for one in wording.OWN_AGE.finditer(seen.text):
            if seen.is_typed(Detected("age", *one.span())) and self._is_other_age(one["age"]):
                yield "age"

    def _is_other_age(self, text: str) -> bool:
        stated = canonical("age", text)
        if not (stated.isdecimal() and self._birth_years):
            return False
        gaps = ((self.received.year + 1 - int(stated) - year) % 100 for year in self._birth_years)
        return all(gap > _OLDEST_RECORD_YEARS + 1 for gap in gaps)
