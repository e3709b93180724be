"""The JSON Lines files of a case folder."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import IO

from pri_engine.records import BrokenRecord, Corpus, Record, parse_row
from pri_engine.records.json_rows import as_json
from pri_engine.records.names import fold
from pri_engine.records.reader import PlacedRow
from pri_engine.records.scores import Finding, Score
from pri_engine.records.shapes import ID_FIELD
from pri_engine.records.values import as_text
from pri_engine.request.model import Decision
from pri_engine.request.search.ledger import Ledger
from pri_engine.request.search.routing import FoundRow, Placement, Router, Unit
from pri_engine.request.search.scan import Search
from pri_engine.request.selection import FoundRecord
from pri_engine.scoring.engine import score_findings


class Piles:
    def __init__(
        self, streams: Mapping[str, IO[bytes]], router: Router, ledgers: Sequence[Ledger]
    ) -> None:
        """Without a stream named `corpus`, its records are only counted.

        With one named `access`, the people's own records go there, as none is to be forgotten.
        """
        self._streams, self._router, self._ledgers = streams, router, ledgers
        self._ids: dict[str, set[str]] = defaultdict(set)
        self.counts: Counter[str] = Counter()
        self.decided: dict[Decision, set[Unit]] = defaultdict(set)
        """What each decision was applied to."""
        self.dropped: set[int] = set()
        """The positions of the rows that the next corpus lacks."""
        self.returned: list[dict[str, object]] = []
        """Rows that an earlier search took out of the corpus, and that belong in it again."""
        self.disclosed: list[tuple[Record, tuple[int, ...]]] = []
        """For an access request: each of their records, and whose it is."""

    def fill(self, corpus: Corpus, search: Search) -> None:
        found = {
            row: (unit, row, placement)
            for unit in search.all_units
            for row, placement in zip(unit.rows, self._router.place(unit), strict=True)
        }
        rows = {row.placed.position: row for row in found if row.placed}
        for placed in corpus.rows():
            if row := rows.get(placed.position):
                self._add(*found[row])
            elif isinstance(record := parse_row(placed, corpus.fields), BrokenRecord):
                self._add_unreadable(placed, record, search.score_line(placed.position))
            else:
                self._add_other(placed, record, search.score_line(placed.position))
        for unit in search.absent:
            self._add(*found[unit.rows[0]])

    def _add_other(self, placed: PlacedRow, record: Record, score: bytes) -> None:
        """A record that concerns no request."""
        self._write("retain", as_json(_with_id(record, record.id)))
        self._write("scores", score.decode().rstrip())
        self._keep(placed)

    def _add(self, unit: Unit, row: FoundRow, placement: Placement) -> None:
        record, pile, id = row.record, str(placement.pile), row.record.id
        if pile == "forget" and "access" in self._streams:
            pile = "access"
            self.disclosed.append((record, placement.shares[0].route.people))
        if row.placed is None and pile != "retain" and id in self._ids[pile]:
            id = f"{id}-{row.fingerprint}"
        elif row.placed and pile == "erased_before" and ID_FIELD in record.fields:
            id = str(row.placed.position)  # its own id may be their email address
        self._ids[pile].add(id)
        for number, share in placement.shares.items():
            if share.decision:
                self.decided[share.decision].add(unit)
            if number < len(self._ledgers):
                self._ledgers[number].add(id, pile, share)
            if share.decision or share.matched.pile != "retain" or share.route.pile != "retain":
                self._note(id, row, number, placement, pile)
        if pile == "erased_before":  # no new copy of what was erased
            noted = {"id": id, "erased_under": placement.note, "location": record.location}
            self._write(pile, as_json(noted))
        else:
            self._write(pile, as_json(_with_id(record, id) | _notes(row, placement)))
        self._write("scores", self._score(row, placement).model_copy(update={"id": id}).to_json())
        if row.placed and placement.is_in_corpus:
            self._keep(row.placed)
        elif row.placed:
            self.dropped.add(row.placed.position)
        elif unit.was_taken_out and placement.is_in_corpus and "access" not in self._streams:
            self.returned.append(_with_id(record, id))  # by which its decision knows it
            self._write("corpus", as_json(self.returned[-1]))

    def _add_unreadable(self, placed: PlacedRow, record: BrokenRecord, score: bytes) -> None:
        """It may be theirs, and it cannot be trained on."""
        found = FoundRecord(
            id=record.id,
            fingerprint=None,
            matched="review",
            reason=record.message,
            people=[],
            decided=None,
            pile="review",
            offset=self._streams["review"].tell(),
        )
        row = {"id": record.id, "unreadable": record.raw, "review_reason": record.message}
        self._write("matches", as_json(found.model_dump()))
        self._write("review", as_json(row))
        self._write("scores", score.decode().rstrip())
        self.dropped.add(placed.position)

    def _score(self, row: FoundRow, placement: Placement) -> Score:
        """Under the law of the request that it belongs to. Of several, the highest counts."""
        score = row.score
        own = (self._ledgers[n].policy for n in placement.shares if n < len(self._ledgers))
        policies = {policy.sha256: policy for policy in own}
        if score.error or policies.keys() <= {score.policy.sha256}:
            return score
        ignored = (Finding(**one.model_dump(exclude={"reason"})) for one in score.ignored)
        findings = [*score.findings, *ignored]
        scores = (
            score_findings(p, row.record, findings, score.detectors) for p in policies.values()
        )
        unread = score.model_dump(include={"unread_languages", "unscanned"})
        return max(scores, key=lambda one: one.pri or 0).model_copy(update=unread)

    def _keep(self, placed: PlacedRow) -> None:
        if isinstance(source := placed.row.content, str):
            # No line break stands inside a string, so an array's item loses only its layout.
            self._write("corpus", source.replace("\r", "").replace("\n", ""))
        else:
            self._write("corpus", as_json(source))

    def _note(self, id: str, row: FoundRow, number: int, placement: Placement, pile: str) -> None:
        matched, route, decision = placement.shares[number][:3]
        if matched.pile == "retain" and route.pile == "review":  # an earlier case's doubt
            matched = route
        found = FoundRecord(
            reference=self._router.references[number],
            id=id,
            fingerprint=row.fingerprint,
            matched=matched.pile,
            reason=matched.reason,
            people=list(matched.people),
            decided=decision.decision if decision else None,
            routed=route.pile,
            exemption=route.reason if route.pile == "held" else None,
            pile=pile,
            offset=self._streams[pile].tell(),
        )
        self._write("matches", as_json(found.model_dump()))

    def _write(self, name: str, line: str) -> None:
        if name in self._streams:
            self._streams[name].write(line.encode("utf-8", "surrogateescape") + b"\n")
        self.counts[name] += 1


def _with_id(record: Record, id: str) -> dict[str, object]:
    """An id that was only a position must be written down, as the position is about to change."""
    key = next((key for key in record.row if fold(key) == "id"), "id")
    row = dict(record.row)
    if as_text(row.get(key)).strip() == id:
        return row
    unusable = row.pop(key, None)
    return {"id": id, **row} | ({"original_id": unusable} if unusable else {})


def _notes(row: FoundRow, placement: Placement) -> dict[str, str]:
    match placement.pile:
        case "review":
            return {"review_reason": placement.note, "review_fingerprint": row.fingerprint}
        case "held":
            return {"hold_exemption": placement.note}
    return {}
