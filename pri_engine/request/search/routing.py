"""Which file a record goes to: by its matches, then counsel's decisions, then legal holds.

Each request gives its own answer, and the most protective one stands. The score plays no part, as
no law has a risk threshold.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from pri_engine.records import Record
from pri_engine.records.reader import PlacedRow
from pri_engine.records.scores import Score
from pri_engine.records.shapes import record_id
from pri_engine.request.fingerprint import fingerprint, text_part
from pri_engine.request.known import Digest, KnownRecord, KnownRequest
from pri_engine.request.matching.evidence import Evidence
from pri_engine.request.matching.matcher import Match
from pri_engine.request.matching.profile import Subject
from pri_engine.request.model import BaseRequest, Decision, Hold, as_list
from pri_engine.request.selection import Destination

Pile = Literal[Destination, "erased_before"]

_PRECEDENCE: tuple[Pile, ...] = ("held", "forget", "erased_before", "review", "retain")


@dataclass(eq=False)
class FoundRow:
    """A row that some request may concern."""

    record: Record
    score: Score
    seen: Evidence
    placed: PlacedRow | None = None
    """None for a record that only the case folder still has."""

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.record)

    @cached_property
    def has_own_id(self) -> bool:
        return record_id(self.record.row, 0) == self.record.id


@dataclass(eq=False)
class Unit:
    """Rows that go together: one record, or one conversation."""

    rows: list[FoundRow]
    matches: dict[Subject, Match] = field(default_factory=dict)
    attributes: set[str] = field(default_factory=set)
    """Of the requests' own values in it."""
    was_taken_out: bool = False
    """The corpus lacks it because a search of these requests erased or held it."""


class Route(NamedTuple):
    pile: Destination
    people: tuple[int, ...] = ()
    """Of one request, counted from 1."""
    reason: str = ""


class RequestShare(NamedTuple):
    """One request's answer."""

    matched: Route
    """By the search alone."""
    route: Route
    decision: Decision | None = None
    holds: tuple[int, ...] = ()
    is_sure: bool = False
    """They stand in it, or counsel has decided it."""


class Placement(NamedTuple):
    pile: Pile
    note: str = ""
    """The reason for a review, the exemption of a hold, or the earlier request's reference."""
    shares: Mapping[int, RequestShare] = {}

    @property
    def is_in_corpus(self) -> bool:
        """An exemption covers its own purpose, such as a tax audit, and training is not that."""
        return self.pile in ("retain", "review")


def pseudonym(person: int) -> str:
    return f"Person {person}"


class Router:
    def __init__(
        self,
        requests: Sequence[BaseRequest],
        earlier: Sequence[KnownRequest] = (),
        *,
        decisions: Sequence[Decision] = (),
        pins: Mapping[str, str] | None = None,
        digest: Digest | None = None,
    ) -> None:
        """`decisions` are for the whole case. `pins` say which record a mere position meant."""
        self.requests, self.earlier = requests, earlier
        self.references = [one.reference for one in requests] + [one.reference for one in earlier]
        self._holds = [one.holds for one in requests] + [one.holds for one in earlier]
        self._pins, self._digest = dict(pins or {}), digest
        self._decisions: dict[str, list[tuple[int | None, Decision]]] = defaultdict(list)
        self._held_ids: dict[str, set[int]] = defaultdict(set)
        for decision in decisions:
            self._decisions[decision.record].append((None, decision))
        for number, request in enumerate(requests):
            for decision in request.standing_decisions.values():
                self._decisions[decision.record].append((number, decision))
            for id in (id for hold in request.holds for id in as_list(hold.records or [])):
                self._held_ids[id].add(number)
        self._moved = {mark: id for id, mark in self._pins.items() if id in self._held_ids}
        self._moved_texts = set(map(text_part, self._moved))
        self._known: dict[str, list[tuple[int, KnownRecord]]] = defaultdict(list)
        for number, before in enumerate(earlier, len(requests)):
            for record in before.records:
                self._known[record.text].append((number, record))

    def watches(self, record: Record, score: Score) -> bool:
        """Whether a record matters even if nobody is found in it."""
        text = text_part(score.text_sha256 or "")
        is_named = record.id in self._decisions or record.id in self._held_ids
        return is_named or text in self._moved_texts or any(self._known_as(text))

    def id_of(self, row: FoundRow) -> str | None:
        """What a hold calls it. A position means the record that stood there at first."""
        if row.has_own_id and row.placed:
            return row.record.id
        moved = self._moved.get(row.fingerprint) or self._moved.get(text_part(row.fingerprint))
        return moved or (row.record.id if self._is_where_it_was(row) else None)

    def pins_for(self, rows: Iterable[FoundRow]) -> dict[str, str]:
        """To give to the next search into the same folder."""
        bare = {id for id, own in self._decisions.items() if any(not d.fingerprint for _, d in own)}
        pins = {row.record.id: row.fingerprint for row in rows if not row.has_own_id} | self._pins
        return {id: mark for id, mark in pins.items() if id in bare or id in self._held_ids}

    def _is_where_it_was(self, row: FoundRow) -> bool:
        pin = self._pins.get(row.record.id)
        return row.has_own_id or pin is None or row.fingerprint.startswith(pin)

    def place(self, unit: Unit) -> list[Placement]:
        """One for each row. They differ only where counsel has decided rows differently."""
        matched: dict[int, dict[int, Match]] = defaultdict(dict)
        for (number, person), match in sorted(unit.matches.items()):
            matched[number][person] = match
        recalled = [dict(self._recalled(row, matched)) for row in unit.rows]
        decided = [self._decided(row) for row in unit.rows]
        named = {n for row in unit.rows for n in self._held_ids.get(self.id_of(row) or "", ())}
        recalled_any = {n: one for own in recalled for n, one in own.items()}
        decided_any = {n: one for own in decided for n, one in own.items()}
        concerned = {*matched, *recalled_any, *named, *(n for n in decided_any if n is not None)}
        if None in decided_any and not concerned and len(self.requests) == 1:
            concerned = {0}
        shares = (
            self._shares(unit, sorted(concerned), matched, decided_any | own, recalled_any | was)
            for own, was in zip(decided, recalled, strict=True)
        )
        return list(map(self._combined, shares))

    def _shares(
        self,
        unit: Unit,
        concerned: Sequence[int],
        matched: Mapping[int, Mapping[int, Match]],
        decided: Mapping[int | None, Decision],
        recalled: Mapping[int, KnownRecord],
    ) -> dict[int, RequestShare]:
        # An earlier request's file may be gone, so any request may settle a doubt about its people.
        is_earlier = any(n >= len(self.requests) for n in (*matched, *recalled))
        lent = {
            number: one
            for number, one in decided.items()
            if is_earlier and number is not None and number not in matched and not one.person
        }
        shares = {}
        for number in (number for number in concerned if number not in lent):
            own = matched.get(number, {})
            found = _as_matched(own)
            route = _as_recalled(recalled.get(number), found)
            decision = decided.get(number) or decided.get(None)
            if number >= len(self.requests) and route.pile == "review":
                decision = decision or next(iter(lent.values()), None)
            if decision:
                route = self._as_decided(number, decision, found)
            is_sure = bool(decision) or route.pile in ("forget", "held")
            is_sure |= any(match.is_sure for match in own.values())
            shares[number] = self._as_held(
                number, unit, RequestShare(found, route, decision, (), is_sure)
            )
        return shares

    def _decided(self, row: FoundRow) -> dict[int | None, Decision]:
        fitting = [
            (number, one)
            for number, one in self._decisions.get(row.record.id, ())
            if one.is_about(row.record.id, row.fingerprint)
            and (one.fingerprint or self._is_where_it_was(row))
        ]
        # The one with the longest fingerprint is the most exact, so it comes last and stands.
        return dict(sorted(fitting, key=lambda pair: len(pair[1].fingerprint or "")))

    def _as_decided(self, number: int, decision: Decision, matched: Route) -> Route:
        if decision.decision == "retain":
            others = tuple(set(matched.people) - {decision.person}) if decision.person else ()
            return matched._replace(people=others) if others else Route("retain")
        size = len(self.requests[number].people) if number < len(self.requests) else 0
        people = (decision.person,) if decision.person else matched.people
        people = people or tuple(range(1, size + 1))
        return Route(decision.pile, people, decision.exemption or "")

    def _as_held(self, number: int, unit: Unit, share: RequestShare) -> RequestShare:
        holds = self._holds[number]
        covering = tuple(at for at, hold in enumerate(holds) if self._covers(hold, unit, share))
        if not covering or share.route.pile == "held":
            return share
        if share.route.pile == "retain":  # it counts only if another request would erase it
            return share._replace(holds=covering)
        route = Route("held", share.route.people, holds[covering[0]].exemption)
        is_sure = share.is_sure or any(holds[at].records for at in covering)
        return share._replace(route=route, holds=covering, is_sure=is_sure)

    def _covers(self, hold: Hold, unit: Unit, share: RequestShare) -> bool:
        if hold.records is None and share.route.pile == "retain":
            return False
        if hold.records and {self.id_of(row) for row in unit.rows}.isdisjoint(
            as_list(hold.records)
        ):
            return False
        if hold.person is not None and hold.person not in share.route.people:
            return False
        if hold.attributes is None or not unit.attributes.isdisjoint(as_list(hold.attributes)):
            return True
        # A record that could not be scanned may hold any attribute, so it is kept.
        held = (row.seen.attributes for row in unit.rows)
        return any(one is None or not one.isdisjoint(as_list(hold.attributes)) for one in held)

    def _known_as(self, text: str) -> Iterator[tuple[int, KnownRecord]]:
        yield from self._known.get(text, ())
        if self._digest:
            yield from self._known.get(self._digest(text), ())

    def _recalled(
        self, row: FoundRow, matched: Mapping[int, Mapping[int, Match]]
    ) -> Iterator[tuple[int, KnownRecord]]:
        """Where each earlier request put this record. The one that counts comes last."""
        marks = (row.fingerprint, self._digest(row.fingerprint) if self._digest else "")
        known = list(self._known_as(text_part(row.fingerprint)))[::-1]
        for number, one in known:
            # The same text in another row may be another person's, or surely theirs this time.
            is_sure = any(match.is_sure for match in matched.get(number, {}).values())
            may_differ = one.pile == "review" or (one.pile == "retain" and is_sure and one.row)
            if number in matched and not may_differ:
                yield number, one
        yield from ((n, one) for n, one in known if one.row in marks or one.id == row.record.id)

    def _combined(self, shares: dict[int, RequestShare]) -> Placement:
        def pile(number: int) -> Pile:
            own = shares[number].route.pile
            return "erased_before" if own == "forget" and number >= len(self.requests) else own

        shares = self._without_repeats(shares)
        if any(one.is_sure and one.route.pile in ("forget", "held") for one in shares.values()):
            # It is someone's for sure, so a likeness to someone else no longer matters.
            shares = {
                n: one for n, one in shares.items() if one.is_sure or one.route.pile == "retain"
            }
        is_erased = any(one.route.pile == "forget" for one in shares.values())
        for number, one in shares.items():
            if one.route.pile == "retain" and one.holds:
                held = Route("held", (), self._holds[number][one.holds[0]].exemption)
                shares[number] = one._replace(route=held) if is_erased else one._replace(holds=())
        first = min(shares, key=lambda number: _PRECEDENCE.index(pile(number)), default=None)
        if first is None:
            return Placement("retain")
        notes = {
            "held": shares[first].route.reason,
            "erased_before": self.references[first],
            "review": "; ".join(self._doubt(n, shares[n]) for n in shares if pile(n) == "review"),
        }
        return Placement(pile(first), notes.get(pile(first), ""), shares)

    def _without_repeats(self, shares: dict[int, RequestShare]) -> dict[int, RequestShare]:
        """For a request that is given again, what was settled before stays so."""
        own = {self.references[n]: n for n in shares if n < len(self.requests)}
        for number, before in list(shares.items()):
            again = own.get(self.references[number], number)
            if again == number:
                continue
            del shares[number]
            if not shares[again].decision and shares[again].route.pile != "held":
                route = shares[again].route._replace(pile=before.route.pile)
                shares[again] = shares[again]._replace(route=route, is_sure=True)
        return shares

    def _doubt(self, number: int, share: RequestShare) -> str:
        is_alone = number == 0 and len(self.requests) == 1
        return f"In {self.references[number]}, " * (not is_alone) + share.route.reason


def _as_matched(matches: Mapping[int, Match]) -> Route:
    reasons = "; ".join(f"{pseudonym(person)}: {match.reason}" for person, match in matches.items())
    if any(match.verdict == "forget" for match in matches.values()):
        return Route("forget", tuple(one for one, m in matches.items() if m.is_sure), reasons)
    return Route("review", tuple(matches), reasons) if matches else Route("retain")


def _as_recalled(known: KnownRecord | None, matched: Route) -> Route:
    if known is None or (known.pile == "review" and matched.pile != "retain"):
        return matched
    reason = "it was left undecided" if known.pile == "review" else known.exemption or ""
    return Route(known.pile, matched.people, reason)
