"""One request's account of a search: its people's records, and what its holds and decisions did."""

from collections import Counter
from collections.abc import Iterator

from pri_engine.request.model import BaseRequest, Decision, as_list
from pri_engine.request.search.routing import RequestShare, pseudonym
from pri_engine.request.selection import AppliedDecision, AppliedHold, SelectedPerson


class Ledger:
    def __init__(self, request: BaseRequest) -> None:
        self._request = request
        self._held: Counter[int] = Counter()
        self._exempt: Counter[str] = Counter()
        self.people = [
            SelectedPerson(pseudonym=pseudonym(n)) for n in range(1, len(request.people) + 1)
        ]
        self.decisions: list[AppliedDecision] = []
        self.held_elsewhere = 0

    def add(self, id: str, pile: str, share: RequestShare) -> None:
        """`pile` is where the record went, which another request may have decided."""
        if decision := share.decision:
            if decision.exemption:
                self._exempt[decision.exemption] += 1
            if decision.record == id:
                self.decisions.append(_applied(decision, share))
        self._held.update(share.holds)
        if share.route.pile != "retain" and pile != "erased_before":
            self.held_elsewhere += pile == "held" and share.route.pile != "held"
            for person in share.route.people:
                getattr(self.people[person - 1], pile).append(id)

    @property
    def holds(self) -> list[AppliedHold]:
        """How many records each hold has kept, and then each exemption of a decision."""
        given = ((hold.exemption, self._held[at]) for at, hold in enumerate(self._request.holds))
        both = (*given, *self._exempt.items())
        return [AppliedHold(exemption=name, records=count) for name, count in both]

    def problems(self, ids: set[str | None]) -> Iterator[str]:
        """`ids` are those of the rows that were found."""
        for number, hold in enumerate(self._request.holds, 1):
            if not ids.issuperset(as_list(hold.records or [])):
                yield f"hold {number} names a record that is not in the corpus; check its ids"

    def warnings(self) -> Iterator[str]:
        for at in range(len(self._request.holds)):
            if not self._held[at]:
                yield f"hold {at + 1} covers none of the records found"
        is_restricted = self._request.type == "erasure" and self._request.law != "gdpr"
        if is_restricted and any(person.held for person in self.people):
            yield (
                f"under the {self._request.law.upper()}, held records may serve no other purpose. "
                "They stay in the next corpus, so leave those of held.jsonl out of training"
            )


def _applied(decision: Decision, share: RequestShare) -> AppliedDecision:
    return AppliedDecision(
        **decision.model_dump(include={"record", "decision", "by", "date"}),
        has_reason=bool(decision.reason),
        overruled=share.matched.pile == "forget" and decision.decision in ("retain", "hold"),
    )
