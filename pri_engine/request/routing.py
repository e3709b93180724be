"""Which file a record goes to: by its matches, then counsel's decisions, then legal holds.

The score plays no part. No law has a risk threshold.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from pri_engine.records import Record
from pri_engine.request.matching import Match, PersonMatcher, evidence
from pri_engine.request.model import BaseRequest, Decision, Hold, as_list
from pri_engine.scores import Score

Pile = Literal["forget", "retain", "review", "held"]

_FINGERPRINT_CHARS = 12


class Route(NamedTuple):
    pile: Pile
    people: tuple[int, ...] = ()
    """Counted from 1."""
    reason: str = ""


def pseudonym(person: int) -> str:
    return f"Person {person}"


def fingerprint(record: Record) -> str:
    return record.text_sha256[:_FINGERPRINT_CHARS]


class Router:
    def __init__(self, request: BaseRequest) -> None:
        self._request = request
        self._matchers = [PersonMatcher(person.identifiers) for person in request.people]
        self._decisions: dict[str, list[Decision]] = defaultdict(list)
        for decision in request.decisions:
            self._decisions[decision.record].append(decision)
        self._decided: Counter[Decision] = Counter()
        self._missing_held_ids = {
            id for hold in request.holds for id in as_list(hold.records or [])
        }
        self.held = [0] * len(request.holds)
        """How many records each hold has kept."""

    def route(self, record: Record, score: Score) -> Route:
        self._missing_held_ids.discard(record.id)
        seen = evidence(record, score)
        matches = {
            person: match
            for person, matcher in enumerate(self._matchers, 1)
            if (match := matcher.match(seen))
        }
        route = self._as_decided(record, _as_matched(matches))
        if route.pile == "retain":
            return route
        holds = [i for i, hold in enumerate(self._request.holds) if _covers(hold, route, score)]
        for index in holds:
            self.held[index] += 1
        if holds:
            return Route("held", route.people, self._request.holds[holds[0]].exemption)
        return route

    def _as_decided(self, record: Record, matched: Route) -> Route:
        # One with a fingerprint is the more exact, so it goes first.
        for decision in sorted(self._decisions.get(record.id, ()), key=lambda d: not d.fingerprint):
            if decision.fingerprint not in (None, fingerprint(record)):
                continue
            self._decided[decision] += 1
            if decision.decision == "retain":
                others = tuple(set(matched.people) - {decision.person}) if decision.person else ()
                return matched._replace(people=others) if others else Route("retain")
            everyone = tuple(range(1, len(self._matchers) + 1))
            people = (decision.person,) if decision.person else matched.people or everyone
            return Route("forget", people)
        return matched

    def problems(self) -> Iterator[str]:
        """After the last record: what could make the wrong record be erased, or kept."""
        for number, hold in enumerate(self._request.holds, 1):
            if self._missing_held_ids.intersection(as_list(hold.records or [])):
                yield f"hold {number} names a record that is not in the corpus; check its ids"
        for number, decision in enumerate(self._request.decisions, 1):
            if self._decided[decision] > 1 and not decision.fingerprint:
                yield f"decision {number} fits several records with one id; add its fingerprint"

    def warnings(self) -> Iterator[str]:
        for number, count in enumerate(self.held, 1):
            if not count:
                yield f"hold {number} covers none of the records found"
        for number, decision in enumerate(self._request.decisions, 1):
            if not self._decided[decision]:
                yield f"decision {number} was not applied: its record is gone, or its text changed"


def _as_matched(matches: dict[int, Match]) -> Route:
    if certain := tuple(person for person, match in matches.items() if match.verdict == "forget"):
        return Route("forget", certain)
    reasons = "; ".join(f"{pseudonym(person)}: {match.reason}" for person, match in matches.items())
    return Route("review", tuple(matches), reasons) if matches else Route("retain")


def _covers(hold: Hold, route: Route, score: Score) -> bool:
    # A record that could not be scanned may hold any attribute, so it is kept.
    attributes = set(score.attributes).union(finding.attribute for finding in score.ignored)
    return (
        (hold.person is None or hold.person in route.people)
        and (hold.records is None or score.id in as_list(hold.records))
        and (
            hold.attributes is None
            or score.error is not None
            or not attributes.isdisjoint(as_list(hold.attributes))
        )
    )
