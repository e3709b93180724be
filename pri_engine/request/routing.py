"""Which file a record goes to: by its matches, then counsel's decisions, then legal holds.

The score plays no part. No law has a risk threshold.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from pri_engine.records import Record
from pri_engine.records.scores import Score
from pri_engine.request.cases import Case, row_digest
from pri_engine.request.matching import Match
from pri_engine.request.model import BaseRequest, Decision, Hold, as_list
from pri_engine.request.selection import AppliedDecision, AppliedHold, Verdict

Pile = Literal["forget", "retain", "review", "held", "erased_before"]

_FINGERPRINT_CHARS = 12


class Subject(NamedTuple):
    """A person who is searched for."""

    case: int
    """0 for this request, and from 1 for the earlier cases."""
    person: int


class Route(NamedTuple):
    pile: Pile
    people: tuple[int, ...] = ()
    """Of this request, counted from 1."""
    reason: str = ""


def pseudonym(person: int) -> str:
    return f"Person {person}"


def fingerprint(record: Record) -> str:
    return record.text_sha256[:_FINGERPRINT_CHARS]


class Router:
    def __init__(self, request: BaseRequest, earlier: Sequence[Case] = ()) -> None:
        self._request, self._earlier = request, earlier
        self._decisions: dict[str, list[Decision]] = defaultdict(list)
        for decision in request.standing_decisions.values():
            self._decisions[decision.record].append(decision)
        self._decided: Counter[Decision] = Counter()
        self._missing_held_ids = {
            id for hold in request.holds for id in as_list(hold.records or [])
        }
        self._held = [0] * len(request.holds)
        self.decisions: list[AppliedDecision] = []

    @property
    def holds(self) -> list[AppliedHold]:
        """How many records each hold has kept, and then each exemption of a decision."""
        decided: Counter[str] = Counter()
        for decision, count in self._decided.items():
            if decision.exemption:
                decided[decision.exemption] += count
        given = zip((hold.exemption for hold in self._request.holds), self._held, strict=True)
        return [AppliedHold(exemption=name, records=n) for name, n in (*given, *decided.items())]

    def owners(self, record: Record, matches: Mapping[Subject, Match]) -> list[Subject]:
        """Whose the record is known to be."""
        route = self._as_decided(self._decision(record), as_matched(matches))
        own = [Subject(0, person) for person in route.people if route.pile != "review"]
        return own + [
            one for one, match in matches.items() if one.case and match.verdict == "forget"
        ]

    def route(self, record: Record, score: Score, matches: Mapping[Subject, Match]) -> Route:
        self._missing_held_ids.discard(record.id)
        matched = as_matched(matches)
        if decision := self._decision(record):
            self._decided[decision] += 1
            self.decisions.append(_applied(decision, matched))
        before = self._before(record, score, matches)
        if decision and before.pile == "review":
            if decision.decision == "forget" and not (decision.person or matched.people):
                return before._replace(pile="erased_before")
            before = Route("retain")
        route = self._as_held(self._as_decided(decision, matched), score)
        if before.pile == "held" and route.pile != "held":
            return before._replace(people=route.people)
        if route.pile == "retain" or (route.pile, before.pile) == ("review", "erased_before"):
            return before
        return route

    def _as_held(self, route: Route, score: Score) -> Route:
        if route.pile in ("retain", "held"):
            return route
        holds = [i for i, hold in enumerate(self._request.holds) if _covers(hold, route, score)]
        for index in holds:
            self._held[index] += 1
        if holds:
            return Route("held", route.people, self._request.holds[holds[0]].exemption)
        return route

    def verdict(self, record: Record) -> Verdict | None:
        decision = self._decision(record)
        return decision.decision if decision else None

    def _decision(self, record: Record) -> Decision | None:
        # One with a fingerprint is the more exact, so it goes first.
        decisions = sorted(self._decisions.get(record.id, ()), key=lambda d: not d.fingerprint)
        return next((d for d in decisions if d.fingerprint in (None, fingerprint(record))), None)

    def _as_decided(self, decision: Decision | None, matched: Route) -> Route:
        if decision is None:
            return matched
        if decision.decision == "retain":
            others = tuple(set(matched.people) - {decision.person}) if decision.person else ()
            return matched._replace(people=others) if others else Route("retain")
        everyone = tuple(range(1, len(self._request.people) + 1))
        people = (decision.person,) if decision.person else matched.people or everyone
        if decision.exemption:
            return Route("held", people, decision.exemption)
        return Route("forget", people)

    def _before(self, record: Record, score: Score, matches: Mapping[Subject, Match]) -> Route:
        routes = (
            _route_earlier(case, record, score, _in_case(matches, number))
            for number, case in enumerate(self._earlier, 1)
        )
        order = ("held", "erased_before", "review", "retain")
        return min(routes, key=lambda route: order.index(route.pile), default=Route("retain"))

    def problems(self) -> Iterator[str]:
        """After the last record: what could make the wrong record be erased, or kept."""
        for number, hold in enumerate(self._request.holds, 1):
            if self._missing_held_ids.intersection(as_list(hold.records or [])):
                yield f"hold {number} names a record that is not in the corpus; check its ids"
        for number, decision in self._request.standing_decisions.items():
            if self._decided[decision] > 1 and not decision.fingerprint:
                yield f"decision {number} fits several records with one id; add its fingerprint"

    def warnings(self) -> Iterator[str]:
        for number, count in enumerate(self._held, 1):
            if not count:
                yield f"hold {number} covers none of the records found"
        for number, decision in self._request.standing_decisions.items():
            if not self._decided[decision]:
                yield f"decision {number} was not applied: its record is gone, or its text changed"


def _applied(decision: Decision, matched: Route) -> AppliedDecision:
    return AppliedDecision(
        **decision.model_dump(include={"record", "decision", "by", "date"}),
        has_reason=bool(decision.reason),
        overruled=matched.pile == "forget" and decision.decision in ("retain", "hold"),
    )


def as_matched(matches: Mapping[Subject, Match]) -> Route:
    """Where the search alone would put a record, for this request's people."""
    return _as_matched(_in_case(matches, 0))


def _in_case(matches: Mapping[Subject, Match], case: int) -> dict[int, Match]:
    return {one.person: match for one, match in sorted(matches.items()) if one.case == case}


def _as_matched(matches: Mapping[int, Match]) -> Route:
    reasons = "; ".join(f"{pseudonym(person)}: {match.reason}" for person, match in matches.items())
    if any(match.verdict == "forget" for match in matches.values()):
        sure = (
            one for one, match in matches.items() if match.verdict == "forget" or match.is_mention
        )
        return Route("forget", tuple(sure), reasons)
    return Route("review", tuple(matches), reasons) if matches else Route("retain")


def _route_earlier(case: Case, record: Record, score: Score, matches: Mapping[int, Match]) -> Route:
    """Ids may have changed in a fresh export, so old verdicts are found by the record's text."""
    request, matched, text = case.request, _as_matched(matches), record.text_sha256
    erased = Route("erased_before", (), request.reference)
    if text in case.erased and (matches or row_digest(record) in case.erased[text]):
        return erased
    if matches and case.held and text in case.held:
        return Route("held", (), case.held[text])
    for decision in request.standing_decisions.values():
        same_text = decision.fingerprint == fingerprint(record)
        if same_text and decision.exemption and (matches or decision.record == record.id):
            return Route("held", (), decision.exemption)
        if same_text and decision.decision == "retain" and len(matches) < 2:
            return Route("retain")
        if (
            decision.decision == "forget"
            and same_text
            and (matches or decision.record == record.id)
        ):
            matched = matched._replace(pile="forget")
    if matched.pile == "retain":
        return matched
    for hold in request.holds:
        if (hold.records is None or case.held is None) and _covers(hold, matched, score):
            return Route("held", (), hold.exemption)
    if matched.pile == "forget":
        return erased
    return Route("review", (), f"In {request.reference}, {matched.reason}")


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
