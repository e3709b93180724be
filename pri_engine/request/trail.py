"""Follows the identifiers in a person's records, such as a work email, to their other records."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

from pri_engine.request.evidence import Detected, Evidence, Span
from pri_engine.request.matching import CHANGEABLE, SHORTEST_DECISIVE
from pri_engine.request.typed_values import DESCRIPTIVE
from pri_engine.values import ValueIndex, canonical

P = TypeVar("P", bound=Hashable)

_CUSTOMER_NUMBER = "customer number"
_WHO = (
    r"customer|cust|client|account|acct|member(?:ship)?|patient|user|subscriber|employee|student"
    r"|loyalty(?:[ _-]?card)?|policy(?=[ _-]?n)|kunden?"
)
_WHAT = r"id|no|nr|num|number|nummer|ref|reference"
_LABELLED = re.compile(
    rf"(?:(?<![a-z])(?:{_WHO})[ _-]?(?:(?:{_WHAT})\b\.?)?|客户号|会员号)"
    r"(?:[\s\"'\\:=#：是]|is\b){1,8}"
    r"(?P<number>[a-z]{0,5}[-_]?\d[\w-]{2,40})"
    r"|\b(?P<prefixed>(?:cust?|acct?|kd)[-_](?=[a-z]{0,12}\d)[a-z\d-]{4,40})",
    re.IGNORECASE,
)
_NUMBER_FIELD = re.compile(rf"(?:^|[._])(?:{_WHO})(?:[ ._-]?(?:{_WHAT}))?$", re.IGNORECASE)
_STAFF_FIELD = re.compile(
    r"(?:^|[._])(?:agent|assignee|operator|staff)[ ._]?(?:e-?mail|phone|(?:user_?)?id)?$",
    re.IGNORECASE,
)
OF_A_COMPANY = re.compile(
    r"(?:support|help(?:desk)?|info|contact|sales|billing|service|hello|team|admin|office|privacy"
    r"|orders|returns|care|(?:do-?)?not?-?reply)@|(?:\+?1\W*)?\(?8(?:00|33|44|55|66|77|88)\W|0800",
    re.IGNORECASE,
)
# What only the assistant says, and says in this many other chats, is the company's own.
_STOCK_CHATS = 5


@dataclass
class _Clue(Generic[P]):
    attribute: str
    value: str
    first_record: str
    people: set[P] = field(default_factory=set)
    positions: list[int] = field(default_factory=list)
    only_from_staff: bool = True


class Trail(Generic[P]):
    """`collect` from all of their records first, then `follow` through all the others."""

    def __init__(self, known: Iterable[tuple[str, str]]) -> None:
        """`known` are the request's own attributes and values, which need no following."""
        self._known = {(attribute, canonical(attribute, value)) for attribute, value in known}
        self._clues: dict[tuple[str, str], _Clue[P]] = {}

    def __bool__(self) -> bool:
        return bool(self._clues)

    def collect(self, seen: Evidence, people: Iterable[P]) -> None:
        for one in (*seen.detected, *customer_numbers(seen)):
            value = seen.text_of(one)
            if one.attribute in ("name", *DESCRIPTIVE, *CHANGEABLE) or OF_A_COMPANY.match(value):
                continue
            key = one.attribute, canonical(one.attribute, value)
            if key not in self._known and not _STAFF_FIELD.search(seen.field_of(one)):
                clue = self._clues.setdefault(
                    key, _Clue(one.attribute, value, seen.record.location)
                )
                clue.people.update(people)
                clue.only_from_staff &= _is_from_staff(seen, one)

    @cached_property
    def _index(self) -> ValueIndex[tuple[str, str]]:
        values = ((key, clue.attribute, clue.value) for key, clue in self._clues.items())
        return ValueIndex(values, doubtful=False)

    def follow(self, seen: Evidence, position: int) -> None:
        found = self._index.find(seen.text)
        labelled = {number.start for number in customer_numbers(seen)} if found else set()
        for one in found:
            clue = self._clues[one.key]
            is_short = len(clue.value) < SHORTEST_DECISIVE and clue.value.isdigit()
            if is_short and one.start not in labelled:
                continue
            clue.only_from_staff &= _is_from_staff(seen, one)
            if clue.positions[-1:] != [position]:
                clue.positions.append(position)

    def leads(self) -> dict[int, dict[P, str]]:
        """By a record's position: whose it may be, and why."""
        leads: dict[int, dict[P, str]] = defaultdict(dict)
        for clue in self._clues.values():
            reason = f"shares a value ({clue.attribute}) with their record at {clue.first_record}"
            for position in () if _is_stock(clue) else clue.positions:
                leads[position] = dict.fromkeys(clue.people, reason) | leads[position]
        return dict(leads)

    def warnings(self) -> Iterator[str]:
        for clue in filter(_is_stock, self._clues.values()):
            yield (
                f"{clue.first_record}: took the {clue.attribute} here for the company's own, as "
                f"only the assistant gives it, in {len(clue.positions):,} other chats too. "
                "If it is the person's, add it to the request."
            )


def _is_stock(clue: _Clue[P]) -> bool:
    return clue.only_from_staff and len(clue.positions) >= _STOCK_CHATS


def _is_from_staff(seen: Evidence, span: Span) -> bool:
    return seen.record.is_chat and seen.speaker(span) in ("assistant", "system")


def customer_numbers(seen: Evidence) -> Iterator[Detected]:
    """No detector finds these unless a policy has a pattern, so their labels must do."""
    for match in _LABELLED.finditer(seen.text):
        yield Detected(_CUSTOMER_NUMBER, *match.span(match.lastgroup or 0))
    for name, whole in seen.whole_fields():
        if _NUMBER_FIELD.search(name) and re.fullmatch(
            r"(?=\D*\d)[\w-]{1,64}", seen.text_of(whole)
        ):
            yield whole._replace(attribute=_CUSTOMER_NUMBER)
