"""Follows the identifiers in a person's records, such as a work email, to their other records."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from pri_engine.attributes import about
from pri_engine.ownership import Owner, owners_at
from pri_engine.ownership.text import Detected, Extent, RecordText
from pri_engine.ownership.wording import STAFF_FIELD
from pri_engine.request.known import Digest, KnownValue, Lookup
from pri_engine.request.matching.profile import Subject
from pri_engine.request.wording import ACCOUNT_FIELD, ACCOUNT_NUMBER, OF_A_COMPANY
from pri_engine.values import canonical
from pri_engine.values.distinctive import SHORTEST_DISTINCTIVE

CUSTOMER_NUMBER = "customer number"
_CODE = re.compile(r"(?=\D*\d)[\w-]{1,64}")
# What only the assistant says, and says in this many other chats, is the company's own.
_STOCK_CHATS = 5


@dataclass
class _Clue:
    value: KnownValue
    origin: str
    only_from_staff: bool
    people: dict[Subject, None] = field(default_factory=dict)
    positions: list[int] = field(default_factory=list)

    @property
    def is_stock(self) -> bool:
        return self.only_from_staff and len(self.positions) >= _STOCK_CHATS


class Lead(NamedTuple):
    reason: str
    is_personal: bool
    """The value is one person's, and a customer gave it."""


class Trail:
    """`add` the values of all of their records first, then `follow` through all the others."""

    def __init__(self, digest: Digest | None = None) -> None:
        self._digest = digest
        self._clues: dict[tuple[str, str], _Clue] = {}

    def __bool__(self) -> bool:
        return bool(self._clues)

    def add(self, person: Subject, values: Iterable[KnownValue], origin: str) -> None:
        """`origin` ends the words "their record", as "at data.jsonl:3" does."""
        for value in values:
            form = "".join(value.hashes) or canonical(value.attribute, value.text)
            clue = self._clues.setdefault((value.attribute, form), _Clue(value, origin, True))
            clue.people[person] = None
            clue.only_from_staff &= value.source == "staff"

    @cached_property
    def _index(self) -> Lookup[tuple[str, str]]:
        values = ((key, clue.value) for key, clue in self._clues.items())
        return Lookup(values, self._digest, doubtful=False)

    def follow(self, seen: RecordText, position: int) -> None:
        found = self._index.find(seen.text)
        labelled = {number.start for number in customer_numbers(seen)} if found else set()
        for one in found:
            clue, text = self._clues[one.key], seen.text_of(one)
            if len(text) < SHORTEST_DISTINCTIVE and text.isdigit() and one.start not in labelled:
                continue
            clue.only_from_staff &= _is_from_staff(seen, one)
            if clue.positions[-1:] != [position]:
                clue.positions.append(position)

    def leads(self) -> dict[int, dict[Subject, Lead]]:
        """By a record's position: whose it may be, and why."""
        leads: dict[int, dict[Subject, Lead]] = defaultdict(dict)
        for clue in self._clues.values():
            reason = f"shares a value ({clue.value.attribute}) with their record {clue.origin}"
            is_personal = about(clue.value.attribute).identifies == "person"
            lead = Lead(reason, is_personal and not clue.only_from_staff)
            for position in () if clue.is_stock else clue.positions:
                leads[position] = dict.fromkeys(clue.people, lead) | leads[position]
        return dict(leads)

    def warnings(self) -> Iterator[tuple[list[Subject], str]]:
        """Each with the people whom it concerns."""
        for clue in (clue for clue in self._clues.values() if clue.is_stock):
            warning = (
                f"took the {clue.value.attribute} of the record {clue.origin} for the company's "
                f"own, as only the assistant gives it, in {len(clue.positions):,} other chats too. "
                "If it is the person's, add it to the request."
            )
            yield list(clue.people), warning


def found_values(
    seen: RecordText, person: int, given: Sequence[tuple[str, str]]
) -> list[KnownValue]:
    """The identifiers in a person's record that the request lacks, unless they are another's."""
    known = {(attribute, canonical(attribute, text)) for attribute, text in given}
    new = [one for one in identifiers_in(seen) if as_compared(seen, one) not in known]
    owners = owners_at(seen, given) if new else {}
    return [
        KnownValue(
            person=person,
            attribute=one.attribute,
            text=seen.text_of(one),
            source="staff" if _is_from_staff(seen, one) else "found",
        )
        for one in new
        if owners.get(one.start) is not Owner.OTHER
    ]


def identifiers_in(seen: RecordText) -> Iterator[Detected]:
    """The lasting ones, without names and the company's own."""
    for one in (*seen.detected, *customer_numbers(seen)):
        is_lasting = about(one.attribute).identifies in ("person", "household")
        is_ours = OF_A_COMPANY.match(seen.text_of(one)) or _is_a_staff_field(seen, one)
        if is_lasting and one.attribute != "name" and not is_ours:
            yield one


def own_identifiers(seen: RecordText) -> set[tuple[str, str]]:
    """Those that point to one person, and that the staff do not merely recite."""
    return {
        as_compared(seen, one)
        for one in identifiers_in(seen)
        if about(one.attribute).identifies == "person"
        and (one.attribute == CUSTOMER_NUMBER or not _is_from_staff(seen, one))
    }


def as_compared(seen: RecordText, one: Detected) -> tuple[str, str]:
    return one.attribute, canonical(one.attribute, seen.text_of(one))


def _is_a_staff_field(seen: RecordText, span: Extent) -> bool:
    is_labelled = seen.speaker(span) == "metadata" and STAFF_FIELD.search(seen.field_of(span))
    return bool(is_labelled) and seen.fills_its_field(span)


def _is_from_staff(seen: RecordText, span: Extent) -> bool:
    return seen.record.is_chat and seen.speaker(span) in ("assistant", "system")


def customer_numbers(seen: RecordText) -> Iterator[Detected]:
    """No detector finds these unless a policy has a pattern, so their labels must do."""
    for match in ACCOUNT_NUMBER.finditer(seen.text):
        yield Detected(CUSTOMER_NUMBER, *match.span("number"))
    for name, whole in seen.whole_fields():
        if ACCOUNT_FIELD.search(name) and _CODE.fullmatch(seen.text_of(whole)):
            yield whole._replace(attribute=CUSTOMER_NUMBER)
