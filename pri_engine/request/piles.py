"""The JSON Lines files of a case folder."""

from collections import Counter
from collections.abc import Mapping
from typing import IO

from pri_engine.records import BrokenRecord, Record
from pri_engine.records.json_rows import as_json
from pri_engine.records.names import fold
from pri_engine.records.reader import PlacedRow
from pri_engine.records.values import as_text
from pri_engine.request.routing import Route, fingerprint, pseudonym
from pri_engine.request.selection import FoundRecord, SelectedPerson, Verdict


class Piles:
    def __init__(self, streams: Mapping[str, IO[bytes]], people: int) -> None:
        """Without a stream named `corpus`, its records are only counted.

        With one named `access`, the people's own records go there, as none is to be forgotten.
        """
        self._streams = streams
        self.counts: Counter[str] = Counter()
        self.people = [SelectedPerson(pseudonym=pseudonym(n)) for n in range(1, people + 1)]
        self.dropped: set[int] = set()
        """The positions of the rows that the next corpus lacks."""
        self.disclosed: list[tuple[Record, tuple[int, ...]]] = []
        """For an access request: each of their records, and whose it is."""

    def add(
        self,
        placed: PlacedRow,
        record: Record,
        route: Route,
        matched: Route,
        decided: Verdict | None,
    ) -> None:
        """`matched` is what the search alone said, and `decided` what counsel did."""
        pile = "access" if route.pile == "forget" and "access" in self._streams else route.pile
        if pile == "access":
            self.disclosed.append((record, route.people))
        if decided or matched.pile != "retain":
            self._note(record.id, fingerprint(record), matched, decided, pile)
        self._write(pile, as_json(_with_id(record) | _notes(record, route)))
        for person in route.people:
            getattr(self.people[person - 1], pile).append(record.id)
        if route.pile in ("forget", "erased_before"):
            self.dropped.add(placed.position)
        elif isinstance(source := placed.row.content, str):
            # No line break stands inside a string, so an array's item loses only its layout.
            self._write("corpus", source.replace("\r", "").replace("\n", ""))
        else:
            self._write("corpus", as_json(source))

    def add_unreadable(self, placed: PlacedRow, record: BrokenRecord) -> None:
        """It may be theirs, and it cannot be trained on."""
        row = {"id": record.id, "unreadable": record.raw, "review_reason": record.message}
        self._note(record.id, None, Route("review", (), record.message), None, "review")
        self._write("review", as_json(row))
        self.dropped.add(placed.position)

    def _note(
        self, id: str, fingerprint: str | None, matched: Route, decided: Verdict | None, pile: str
    ) -> None:
        found = FoundRecord(
            id=id,
            fingerprint=fingerprint,
            matched=matched.pile,
            reason=matched.reason,
            people=list(matched.people),
            decided=decided,
            pile=pile,
            offset=self._streams[pile].tell(),
        )
        self._write("matches", as_json(found.model_dump()))

    def _write(self, name: str, line: str) -> None:
        if name in self._streams:
            self._streams[name].write(line.encode("utf-8", "surrogateescape") + b"\n")
        self.counts[name] += 1


def _with_id(record: Record) -> dict[str, object]:
    """An id that was only a position must be written down, as the position is about to change."""
    key = next((key for key in record.row if fold(key) == "id"), "id")
    row = dict(record.row)
    if as_text(row.get(key)).strip() == record.id:
        return row
    unusable = row.pop(key, None)
    return {"id": record.id, **row} | ({"original_id": unusable} if unusable else {})


def _notes(record: Record, route: Route) -> dict[str, str]:
    match route.pile:
        case "review":
            return {"review_reason": route.reason, "review_fingerprint": fingerprint(record)}
        case "held":
            return {"hold_exemption": route.reason}
        case "erased_before":
            return {"erased_under": route.reason}
    return {}
