"""Reads a corpus for people: once to score and match it, and again to follow what was found."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import tee
from typing import IO

from pri_engine.errors import InputError
from pri_engine.ownership.speaker import is_the_customer
from pri_engine.ownership.text import Detected, RecordText
from pri_engine.records import Corpus, Record, conversation_id, parse_row
from pri_engine.records.collector import collector_paused
from pri_engine.records.reader import PlacedRow, no_records
from pri_engine.records.rows import Notify
from pri_engine.records.scores import Score
from pri_engine.request.known import Digest
from pri_engine.request.matching.evidence import Evidence, joined
from pri_engine.request.matching.matcher import Match, Matcher, Weighed
from pri_engine.request.matching.profile import Profile, Subject
from pri_engine.request.matching.trail import Lead, Trail, found_values, own_identifiers
from pri_engine.request.search.routing import FoundRow, Router, Unit
from pri_engine.scoring.engine import Engine
from pri_engine.scoring.scan.duplicates import IdLog
from pri_engine.scoring.scan.tally import Tally
from pri_engine.values import canonical

# An id that more people share is hardly a conversation's. It may be a default, such as 0.
_MOST_PEOPLE_IN_A_CONVERSATION = 4


class Search:
    def __init__(
        self,
        corpus: Corpus,
        people: Mapping[Subject, Profile],
        router: Router,
        engine: Engine,
        scores: IO[bytes],
        local: Engine,
        digest: Digest | None,
        conversation_field: str | None,
    ) -> None:
        """Each row's score is written to `scores`, as a line. `local` scans its other fields."""
        self._corpus, self._people, self._router = corpus, people, router
        self._engine, self._scores, self._field = engine, scores, conversation_field
        self._local = local
        self._matcher, self.tally = Matcher(people, digest), Tally()
        self.trail = Trail(digest)
        self.records: Counter[tuple[Subject, int]] = Counter()
        """For each value, by its place among the person's, how many rows hold it in full."""
        self.units: dict[int, Unit] = {}
        """By the position of each of their rows."""
        self.absent: list[Unit] = []
        """Those that only a case folder still has."""
        self._offsets, self._threads = array("q"), array("q")
        self._columns: set[tuple[str, ...]] = set()
        self._namesakes: dict[tuple[str, str], set[tuple[Subject, str]]] = defaultdict(set)

    def scan(self, notify: Notify, on_progress: Callable[[int], None]) -> None:
        fields = self._corpus.fields
        rows, to_score = tee((row, parse_row(row, fields)) for row in self._corpus.rows(notify))
        scored = self._engine.score_many(record for _, record in to_score)
        with closing(IdLog()) as ids:
            for (placed, record), score in zip(rows, scored, strict=True):
                self._offsets.append(self._scores.tell())
                self._scores.write(score.to_json().encode() + b"\n")
                self.tally.count(score)
                ids.add([record.id])
                self._check_header(placed)
                thread = isinstance(record, Record) and conversation_id(record.row, self._field)
                self._threads.append(hash(thread) if thread else 0)
                if isinstance(record, Record):
                    self.tally.note_unscanned(record.unscanned)
                    self._weigh(self._row(placed, record, score), placed.position)
                on_progress(placed.position)
            if not self.tally.records:
                raise no_records(self._corpus.files)
            if self._field and not any(self._threads):
                raise InputError(f"--conversation-field {self._field}: no row has this field")
            for warning in filter(None, (ids.warning(), *self._scan_notes())):
                notify(warning)
        self._gather(self.units)

    def weigh_absent(self, record: Record, before: Mapping[Subject, Match]) -> Unit:
        """What an earlier search found still holds, though the rows that showed it are gone."""
        score = next(self._engine.score_many([record]))
        row = FoundRow(record, score, Evidence(record, score, self._local))
        unit = self._unit([row], self._matcher.weigh(row.seen))
        surely = {who: match for who, match in unit.matches.items() if match.verdict == "forget"}
        unit.matches |= {**before, **surely}
        return unit

    @property
    def all_units(self) -> list[Unit]:
        return list(dict.fromkeys([*self.units.values(), *self.absent]))

    def follow(self, on_progress: Callable[[int], None]) -> None:
        """Settles the doubts that other records can settle, and raises those that they raise."""
        owned = set(filter(self._collect, self.all_units))
        for unit in self.all_units:
            self._drop_namesakes(unit)
        if not self.trail:
            return
        for placed in self._corpus.rows():
            if self.units.get(placed.position) not in owned:
                record = parse_row(placed, self._corpus.fields)
                if isinstance(record, Record):
                    self.trail.follow(Evidence(record, in_table=_in_table(placed)), placed.position)
            on_progress(self.tally.records)
        leads = self.trail.leads()
        self._gather(leads.keys() - self.units.keys())
        for position, own in leads.items():
            matches = self.units[position].matches
            for subject, lead in own.items():
                matches[subject] = _with_lead(matches.get(subject), lead)

    def score_line(self, position: int) -> bytes:
        self._scores.seek(self._offsets[position - 1])
        return self._scores.readline()

    def _row(self, placed: PlacedRow, record: Record, score: Score) -> FoundRow:
        seen = Evidence(record, score, self._local, in_table=_in_table(placed))
        return FoundRow(record, score, seen, placed)

    def _weigh(self, row: FoundRow, position: int) -> None:
        with collector_paused():
            weighed = self._matcher.weigh(row.seen)
        self.records.update(weighed.values)
        if weighed.matches or self._router.watches(row.record, row.score):
            self.units[position] = self._unit([row], weighed)
        if weighed.namesakes:
            parts = {(who, part) for who, own in weighed.namesakes.items() for part in own}
            for identifier in own_identifiers(row.seen):
                self._namesakes[identifier] |= parts

    def _unit(self, rows: list[FoundRow], weighed: Weighed) -> Unit:
        attributes = {self._people[who].values[at].attribute for who, at in weighed.values}
        return Unit(rows, weighed.matches, attributes)

    def _gather(self, positions: Iterable[int]) -> None:
        """Makes a unit of each of these rows, together with the rest of its conversation."""
        groups: dict[object, list[int]] = defaultdict(list)
        threads = set()
        for position in positions:
            if thread := self._threads[position - 1]:
                threads.add(thread)
            else:
                groups["row", position].append(position)
        for position, thread in enumerate(self._threads if threads else (), 1):
            if thread in threads:
                groups[thread].append(position)
        rows = {at: unit.rows[0] for at, unit in self.units.items()}
        rows |= self._read({at for own in groups.values() for at in own} - rows.keys())
        for own in groups.values():
            unit = self._conversation([rows[at] for at in own]) if own[1:] else None
            self.units |= dict.fromkeys(own, unit or self.units.get(own[0], Unit([rows[own[0]]])))

    def _read(self, positions: set[int]) -> Iterator[tuple[int, FoundRow]]:
        for placed in self._corpus.rows() if positions else ():
            if placed.position in positions:
                record = parse_row(placed, self._corpus.fields)
                score = Score.model_validate_json(self.score_line(placed.position))
                if isinstance(record, Record):
                    yield placed.position, self._row(placed, record, score)

    def _conversation(self, rows: list[FoundRow]) -> Unit:
        seen = joined([row.seen for row in rows])
        unit = self._unit(rows, self._matcher.weigh(seen))
        names = {canonical("name", seen.text_of(one)) for one in _full_names(seen)}
        speakers = {
            canonical("name", seen.text_of(one))
            for one in _full_names(seen)
            if is_the_customer(seen, one)
        }
        if len(speakers) > 1 or len(names) > _MOST_PEOPLE_IN_A_CONVERSATION:
            for subject, match in unit.matches.items():
                reason = f"{match.reason}, in {len(rows):,} rows of one conversation with others"
                unit.matches[subject] = Match("review", reason, match.is_sure)
        return unit

    def _collect(self, unit: Unit) -> bool:
        """Puts its identifiers on the trail, if it is known to be someone's."""
        is_owned = False
        for row, placement in zip(unit.rows, self._router.place(unit), strict=True):
            for number, share in placement.shares.items():
                is_theirs = share.matched.pile == "forget" or share.decision
                if share.route.pile not in ("forget", "held") or not is_theirs:
                    continue
                is_owned = True
                for subject in (Subject(number, person) for person in share.route.people):
                    given = self._people[subject].plain if subject in self._people else []
                    values = found_values(row.seen, subject.person, given)
                    self.trail.add(subject, values, f"at {row.record.location}")
        return is_owned

    def _drop_namesakes(self, unit: Unit) -> None:
        """A Maya is Maya Lindqvist if the record has an address that she gives elsewhere."""
        faint = {who: match for who, match in unit.matches.items() if match.parts}
        for identifier in (i for row in unit.rows if faint for i in own_identifiers(row.seen)):
            for who, match in faint.items():
                others = self._namesakes.get(identifier, set())
                if all((who, part) in others for part in match.parts):
                    unit.matches.pop(who, None)

    def _check_header(self, placed: PlacedRow) -> None:
        columns = tuple(placed.row.content) if _in_table(placed) else ()
        if columns not in self._columns and self._matcher.is_in("\n|\n".join(columns)):
            raise InputError(
                f"{placed.file}: the first row holds the person's data, so it is no header. "
                "Add a row that names the columns."
            )
        self._columns.add(columns)

    def _scan_notes(self) -> Iterator[str]:
        yield from self.tally.first_errors
        if self.tally.unscanned:
            yield (
                f"these fields were searched for the people, but not scored or unlearned: "
                f"{', '.join(self.tally.unscanned)}"
            )


def _with_lead(match: Match | None, lead: Lead) -> Match:
    """Their given name and a number of theirs leave no doubt, though each alone would."""
    if match is None:
        return Match("review", lead.reason)
    if match.speaks and lead.is_personal:
        return Match("forget", f"holds their given name, and {lead.reason}")
    is_new = lead.reason not in match.reason
    return match._replace(reason=f"{match.reason}, and {lead.reason}") if is_new else match


def _full_names(seen: RecordText) -> Sequence[Detected]:
    return [one for one in seen.detected_as("name") if " " in seen.text_of(one)]


def _in_table(placed: PlacedRow) -> bool:
    return not isinstance(placed.row.content, str)
