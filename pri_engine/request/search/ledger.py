"""One request's account of a search: its people's records, and what its holds and decisions did."""

from collections import Counter
from collections.abc import Iterator, Mapping

from pri_engine.policy import Policy
from pri_engine.records.rows import Notify
from pri_engine.records.scores import PolicyStamp
from pri_engine.request.deadlines import deadline
from pri_engine.request.law import CITATIONS
from pri_engine.request.matching.profile import Subject
from pri_engine.request.model import as_list
from pri_engine.request.search.routing import RequestShare, pseudonym
from pri_engine.request.search.submitted import Submitted
from pri_engine.request.selection import (
    AppliedDecision,
    AppliedHold,
    RequestFacts,
    SearchedValue,
    SelectedPerson,
)
from pri_engine.request.typed_values import DESCRIPTIVE


class Ledger:
    """Fills `facts`, which is the request's part of selection.json."""

    def __init__(
        self, submitted: Submitted, policy: Policy, policy_source: str | None, notify: Notify
    ) -> None:
        request = submitted.request
        self.submitted, self.policy, self._notify = submitted, policy, notify
        self._holds = [AppliedHold(exemption=one.exemption, records=0) for one in request.holds]
        self._exempt: Counter[str] = Counter()
        self.facts = RequestFacts(
            type="access" if request.type == "access" else "erasure",
            reference=request.reference,
            law=request.law,
            right=CITATIONS[request.type][request.law],
            received=request.received,
            deadline=deadline(request.law, request.received),
            policy=PolicyStamp(name=policy.name, sha256=policy.sha256),
            policy_source=policy_source or request.law,
            people=[SelectedPerson(pseudonym=pseudonym(n + 1)) for n in range(len(request.people))],
            request=submitted.hashed,
            request_copy=submitted.copy,
        )

    def warn(self, warning: str) -> None:
        """Kept apart by request, so that a report shows none of another's."""
        if warning not in self.facts.own_warnings:
            self.facts.own_warnings.append(warning)
            self._notify(warning)

    def add(self, id: str, pile: str, share: RequestShare) -> None:
        """`pile` is where the record went, which another request may have decided."""
        decision = share.decision
        if decision and decision.exemption:
            self._exempt[decision.exemption] += 1
        if decision and decision.record == id:
            applied = AppliedDecision(
                **decision.model_dump(include={"record", "decision", "by", "date"}),
                has_reason=bool(decision.reason),
                overruled=share.matched.pile == "forget" and decision.pile != "forget",
            )
            self.facts.decisions.append(applied)
        for at in share.holds:
            self._holds[at].records += 1
        if share.route.pile != "retain" and pile != "erased_before":
            self.facts.held_elsewhere += pile == "held" and share.route.pile != "held"
            for person in share.route.people:
                getattr(self.facts.people[person - 1], pile).append(id)

    def problems(self, ids: set[str | None]) -> Iterator[str]:
        """`ids` are those of the rows that were found."""
        for number, hold in enumerate(self.submitted.request.holds, 1):
            if not ids.issuperset(as_list(hold.records or [])):
                cause = "names a record that is not in the corpus; check its ids"
                yield f"{self.submitted.path}: hold {number} {cause}"

    def close(self, number: int, hits: Mapping[tuple[Subject, int], int]) -> None:
        """`number` is the request's, and `hits` are `Search.records`."""
        path, values = self.submitted.path, self.submitted.values
        decided = (AppliedHold(exemption=name, records=n) for name, n in self._exempt.items())
        self.facts.holds = [*self._holds, *decided]
        for at, hold in enumerate(self._holds, 1):
            if not hold.records:
                self.warn(f"{path}: hold {at} covers none of the records found")
        for at, (person, line, (attribute, _, understood)) in enumerate(values):
            place = sum(one.person == person for one in values[:at])
            records = None if attribute in DESCRIPTIVE else hits[Subject(number, person), place]
            who = pseudonym(person)
            self.facts.values.append(
                SearchedValue(
                    person=who,
                    attribute=attribute,
                    line=line,
                    understood=understood,
                    records=records,
                )
            )
            if records == 0:
                alike = [n for n, one in enumerate(values) if one[:2] == (person, line)]
                which = f" ({alike.index(at) + 1} of {len(alike)} on this line)" * (len(alike) > 1)
                self.warn(f"{path}:{line}: {who}'s {attribute}{which} matched no record")
