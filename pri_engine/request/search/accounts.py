"""What a search tells the user, and what selection.json says of each request."""

from collections.abc import Iterator, Mapping, Sequence

from pri_engine.errors import InputError
from pri_engine.policy import Policy
from pri_engine.records.rows import Notify
from pri_engine.records.scores import PolicyStamp
from pri_engine.request.deadlines import deadline, right_of
from pri_engine.request.model import Decision
from pri_engine.request.search.piles import Piles
from pri_engine.request.search.routing import Router, Subject, pseudonym
from pri_engine.request.search.scan import Search
from pri_engine.request.search.submitted import Submitted
from pri_engine.request.selection import RequestFacts, SearchedValue
from pri_engine.request.typed_values import DESCRIPTIVE


class Notices:
    """Warnings, kept apart by request, so that a report shows none of another's."""

    def __init__(self, batch: Sequence[Submitted], notify: Notify) -> None:
        self._notify = notify
        self.general: list[str] = []
        self.own: list[list[str]] = [[] for _ in batch]

    def __call__(self, warning: str, requests: Sequence[int] | None = None) -> None:
        lists = [self.general] if requests is None else [self.own[n] for n in requests]
        if any(warning not in one for one in lists):
            self._notify(warning)
            for one in lists:
                one.append(warning)


def check_outcome(
    batch: Sequence[Submitted],
    shared: tuple[object, Mapping[int, Decision]],
    search: Search,
    router: Router,
    piles: Piles,
    notices: Notices,
) -> None:
    """Raises InputError for what could make the wrong record be erased, or kept.

    `shared` is the file of the whole case's decisions, and those decisions by their numbers.
    """
    units = dict.fromkeys([*search.units.values(), *search.kept])
    ids = {router.id_of(row) for unit in units for row in unit.rows}
    problems: list[str] = []
    for number, (one, ledger) in enumerate(zip(batch, piles.ledgers, strict=True)):
        problems += (f"{one.path}: {problem}" for problem in ledger.problems(ids))
        for warning in ledger.warnings():
            notices(f"{one.path}: {warning}", [number])
        for warning in _unmatched(number, one, search):
            notices(warning, [number])
    files = [(one.path, one.request.standing_decisions) for one in batch] + [shared]
    for number, (path, decisions) in enumerate(files):
        for place, decision in decisions.items():
            name, applied = f"{path}: decision {place}", len(piles.decided[decision])
            if applied > 1 and not decision.fingerprint:
                problems.append(f"{name} fits several records with one id; add its fingerprint")
            elif not applied:
                warning = f"{name} was not applied: its record is gone, moved or changed"
                notices(warning, [number] if number < len(batch) else None)
    if problems:
        raise InputError("\n".join(problems))
    for people, warning in search.trail.warnings():
        notices(warning, sorted({one.request for one in people if one.request < len(batch)}))


def account_of(
    number: int,
    one: Submitted,
    policy: Policy,
    policy_source: str | None,
    search: Search,
    piles: Piles,
    notices: Notices,
) -> RequestFacts:
    request, ledger = one.request, piles.ledgers[number]
    return RequestFacts(
        type="access" if request.type == "access" else "erasure",
        reference=request.reference,
        law=request.law,
        right=right_of(request),
        received=request.received,
        deadline=deadline(request.law, request.received),
        policy=PolicyStamp(name=policy.name, sha256=policy.sha256),
        policy_source=policy_source or request.law,
        people=ledger.people,
        values=list(_searched(number, one, search)),
        holds=ledger.holds,
        held_elsewhere=ledger.held_elsewhere,
        decisions=ledger.decisions,
        own_warnings=notices.own[number],
        request=one.hashed,
        request_copy=one.copy,
    )


def _searched(number: int, one: Submitted, search: Search) -> Iterator[SearchedValue]:
    places: dict[int, int] = {}
    for person, line, value in one.values:
        at = places[person] = places.get(person, -1) + 1
        records = search.records[Subject(number, person), at]
        yield SearchedValue(
            person=pseudonym(person),
            attribute=value.attribute,
            line=line,
            understood=value.understood,
            records=None if value.attribute in DESCRIPTIVE else records,
        )


def _unmatched(number: int, one: Submitted, search: Search) -> Iterator[str]:
    values = list(_searched(number, one, search))
    for at, value in enumerate(values):
        if value.records == 0:
            place = value.person, value.line
            alike = [n for n, other in enumerate(values) if (other.person, other.line) == place]
            which = f" ({alike.index(at) + 1} of {len(alike)} on this line)" * (len(alike) > 1)
            yield (
                f"{one.path}:{value.line}: {value.person}'s {value.attribute}{which} "
                "matched no record"
            )
