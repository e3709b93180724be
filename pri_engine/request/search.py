"""Reads a corpus for people: once to score and match it, and once more to follow the trail."""

from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import tee
from typing import IO

from pri_engine.errors import InputError
from pri_engine.records import Corpus, Record, parse_row
from pri_engine.records.long_records import collector_paused
from pri_engine.records.reader import PlacedRow, no_records
from pri_engine.records.rows import Notify
from pri_engine.request.evidence import Evidence
from pri_engine.request.matching import Match, Matcher
from pri_engine.request.routing import Router, Subject
from pri_engine.request.trail import Trail
from pri_engine.scoring.engine import Engine
from pri_engine.scoring.scan.duplicates import IdLog
from pri_engine.scoring.scan.tally import Tally


class Search:
    def __init__(
        self, corpus: Corpus, values: list[tuple[Subject, str, str]], router: Router, notify: Notify
    ) -> None:
        self._corpus, self._router, self._notify = corpus, router, notify
        self._trail: Trail[Subject] = Trail((attribute, value) for _, attribute, value in values)
        self._columns: set[tuple[str, ...]] = set()
        self._owned: set[int] = set()
        self.matcher, self.tally = Matcher(values), Tally()
        self.matches: dict[int, dict[Subject, Match]] = {}
        """By position, for the records that matched anyone."""

    def run(self, engine: Engine, scores: IO[bytes], on_progress: Callable[[int], None]) -> None:
        """Writes each record's score to `scores`, as a line."""
        with closing(IdLog()) as ids:
            self._match(engine, scores, ids, on_progress)
            if not self.tally.records:
                raise no_records(self._corpus.files)
            repeated_ids = ids.warning()
        if self._trail:
            self._follow_trail(on_progress)
        for warning in filter(None, (repeated_ids, *self._trail.warnings(), *self._scan_notes())):
            self._notify(warning)

    def _match(
        self, engine: Engine, scores: IO[bytes], ids: IdLog, on_progress: Callable[[int], None]
    ) -> None:
        # Fields that the user did not ask to scan are never sent to an outside detector.
        local = Engine(engine.policy) if len(engine.detectors) > 1 else engine
        fields = self._corpus.fields
        rows, to_score = tee(
            (row, parse_row(row, fields)) for row in self._corpus.rows(self._notify)
        )
        scored = engine.score_many(record for _, record in to_score)
        for (placed, record), score in zip(rows, scored, strict=True):
            scores.write(score.to_json().encode() + b"\n")
            self.tally.count(score)
            ids.add([record.id])
            self._check_header(placed)
            if isinstance(record, Record):
                self.tally.note_unscanned(record.unscanned)
                seen = Evidence(record, score, local, in_table=_in_table(placed))
                with collector_paused([seen.text]):
                    self._weigh(seen, placed.position)
            on_progress(placed.position)

    def _weigh(self, seen: Evidence, position: int) -> None:
        if matches := self.matcher.match(seen):
            self.matches[position] = matches
        if owners := self._router.owners(seen.record, matches):
            self._owned.add(position)
            self._trail.collect(seen, owners)

    def _check_header(self, placed: PlacedRow) -> None:
        if placed.row.title and self.matcher.is_in(placed.row.title):
            self._notify(f"{placed.file}: a title or a comment names a person; remove it")
        columns = tuple(placed.row.content) if _in_table(placed) else ()
        if columns not in self._columns and self.matcher.is_in("\n|\n".join(columns)):
            raise InputError(
                f"{placed.file}: the first row holds the person's data, so it is no header. "
                "Add a row that names the columns."
            )
        self._columns.add(columns)

    def _follow_trail(self, on_progress: Callable[[int], None]) -> None:
        for placed in self._corpus.rows():
            if placed.position in self._owned:
                continue
            if isinstance(record := parse_row(placed, self._corpus.fields), Record):
                self._trail.follow(Evidence(record, in_table=_in_table(placed)), placed.position)
            on_progress(self.tally.records)
        for position, leads in self._trail.leads().items():
            matches = self.matches.setdefault(position, {})
            for subject, reason in leads.items():
                also = f"{matches[subject].reason}, and " if subject in matches else ""
                matches[subject] = Match("review", also + reason)

    def _scan_notes(self) -> Iterator[str]:
        yield from self.tally.first_errors
        if self.tally.unscanned:
            yield (
                f"these fields were searched for the people, but not scored or unlearned: "
                f"{', '.join(self.tally.unscanned)}"
            )


def _in_table(placed: PlacedRow) -> bool:
    return not isinstance(placed.row.content, str)
