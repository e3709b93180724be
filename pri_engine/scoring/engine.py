"""Records in, scores out: detect, then assess under the policy."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from datetime import date
from functools import cached_property, lru_cache
from itertools import islice
from os import PathLike
from typing import Any, TypedDict

from pri_engine.detect import Detector, Scanner
from pri_engine.detect.base import DetectorWarning
from pri_engine.detect.llm import LLMDetector, LLMSettings
from pri_engine.detect.presidio import PresidioDetector
from pri_engine.errors import InputError, ScanError
from pri_engine.policy import Policy
from pri_engine.policy.risk import assess, qualified, sift
from pri_engine.records import BrokenRecord, Record, read_records, to_record
from pri_engine.records.collector import collector_paused
from pri_engine.records.scores import Finding, PolicyStamp, Score
from pri_engine.records.shapes import record_id
from pri_engine.records.sources import Sources
from pri_engine.records.speakers import speaker_of

Scorable = str | Mapping[str, Any] | Record

_BATCH_RECORDS = 64
_ROWS_PER_TASK = 256
_ROWS_PER_TASK_WITH_A_MODEL = 32


class DetectorSettings(TypedDict, total=False):
    """The keywords of `Engine` that choose detectors, for functions that pass them on."""

    ner: str | None
    llm: LLMSettings | None
    detectors: Sequence[Detector]


class Engine:
    """Scores records under one policy. Detectors load at the first scan."""

    def __init__(
        self,
        policy: Policy,
        *,
        ner: str | None = None,
        llm: LLMSettings | None = None,
        detectors: Iterable[Detector] = (),
    ) -> None:
        """`ner`, `llm` and `detectors` add to the built-in detector."""
        if not isinstance(policy, Policy):
            raise InputError('Engine takes a loaded policy, as in Engine(load_policy("gdpr"))')
        self.policy = policy
        self._ner, self._llm, self._own = ner, llm, _as_detectors(detectors)
        self._is_copy = False

    def __getstate__(self) -> dict[str, object]:
        # A worker gets the settings and loads its own detectors.
        settings = {key: value for key, value in vars(self).items() if key != "_scanner"}
        return settings | {"_is_copy": "_scanner" in vars(self) or self._is_copy}

    @cached_property
    def _scanner(self) -> Scanner:
        with warnings.catch_warnings() if self._is_copy else nullcontext():
            if self._is_copy:  # the original has given these warnings
                warnings.simplefilter("ignore", DetectorWarning)
            extra = [
                own.for_attributes(self.policy.attributes)
                if isinstance(own, PresidioDetector)
                else own
                for own in self._own
            ]
            extra += [LLMDetector(self._llm)] if self._llm else []
            return Scanner(self.policy.patterns, self._ner, extra, self.policy.redefined)

    @property
    def detectors(self) -> list[str]:
        """The names of the detectors in use. Loads them."""
        return list(self._scanner.names)

    @property
    def survives_fork(self) -> bool:
        """Whether forked workers can share the detectors. Loads them.

        An outside model or an open cache does not survive a fork.
        """
        return len(self.detectors) == 1

    @property
    def rows_per_task(self) -> int:
        """How many to give a worker at once: fewer for a slow detector."""
        if self._llm:
            return max(_ROWS_PER_TASK_WITH_A_MODEL, 4 * self._llm.concurrency)
        return _ROWS_PER_TASK_WITH_A_MODEL if self._ner or self._own else _ROWS_PER_TASK

    @property
    def fingerprint(self) -> list[object]:
        """The detectors' settings that change findings, which a resumed scan must share."""
        own = [getattr(detector, "fingerprint", detector.name) for detector in self._own]
        return [self._ner, self._llm and [self._llm.model, self._llm.chunk_chars], *own]

    def score(self, record: Scorable, fields: Sequence[str] = ()) -> Score:
        """Score one text or record. Raises ScanError, rather than return 0, if that fails."""
        score = next(self.score_many([record], fields))
        if score.error is not None:
            raise ScanError(score.error)
        return score

    def score_many(
        self, records: Iterable[Scorable | BrokenRecord], fields: Sequence[str] = ()
    ) -> Iterator[Score]:
        """Stream one score per record of any iterable, such as a Hugging Face `Dataset`.

        A record that fails gets a score with `error` set and a null `pri`.
        """
        # Iterating these gives letters, split names or column names, which would all score 0.
        if isinstance(records, str | bytes | PathLike | Mapping) or hasattr(records, "iloc"):
            raise InputError(
                "score_many takes an iterable of records: one split of a DatasetDict, or "
                "frame.to_dict('records'). Use score for one record and score_file for a path."
            )
        names = _as_names(fields)
        return self._score_stream(_as_record(row, n, names) for n, row in enumerate(records, 1))

    def score_file(self, sources: Sources, fields: Sequence[str] = ()) -> Iterator[Score]:
        """Stream the scores of a file, a folder or a list of them."""
        records = read_records(sources, _as_names(fields), _warn)
        return self._score_stream(map(_warn_of_unscanned, records))

    def _score_stream(self, records: Iterator[Record | BrokenRecord]) -> Iterator[Score]:
        while True:
            with collector_paused():
                batch = list(islice(records, _BATCH_RECORDS))
                scores = list(self._score_batch(batch)) if batch else []
            if not scores:
                return
            yield from scores

    def _score_batch(self, batch: list[Record | BrokenRecord]) -> Iterator[Score]:
        results = iter(self._scanner.scan([r.fields for r in batch if isinstance(r, Record)]))
        for record in batch:
            if isinstance(record, BrokenRecord):
                yield self._failure(record, record.cause)
            elif isinstance(found := next(results), ScanError):
                yield self._failure(record, str(found))
            else:
                unread = self._scanner.unread_languages(record.fields)
                yield score_findings(self.policy, record, found, self._scanner.names, unread)

    def _failure(self, record: Record | BrokenRecord, cause: str) -> Score:
        return Score(
            id=record.id,
            text_sha256=record.text_sha256 if isinstance(record, Record) else None,
            pri=None,
            policy=_stamp(self.policy),
            detectors=self.detectors,
            error=f"{record.location or f'record {record.id}'}: {cause}",
        )


def score_findings(
    policy: Policy,
    record: Record,
    findings: Sequence[Finding],
    detectors: Sequence[str],
    unread_languages: Sequence[str] = (),
) -> Score:
    """Score what was already found, so that trying another policy needs no second scan."""
    counted, ignored = sift(policy, findings, record.fields, date.today())
    assessment = assess(policy, qualified(counted))
    return Score(
        id=record.id,
        text_sha256=record.text_sha256,
        pri=assessment.pri,
        formula_pri=assessment.formula_pri,
        level=assessment.level,
        attributes=assessment.attributes,
        rules=assessment.rules,
        findings=counted,
        ignored=ignored,
        answer_field=record.answer_field,
        speakers={one.field: speaker_of(record, one.field) for one in counted},
        unread_languages=list(unread_languages),
        unscanned=list(record.unscanned),
        policy=_stamp(policy),
        detectors=list(detectors),
    )


@lru_cache(maxsize=8)
def _stamp(policy: Policy) -> PolicyStamp:
    return PolicyStamp(name=policy.name, sha256=policy.sha256)


def _as_names(fields: Sequence[str]) -> Sequence[str]:
    return [fields] if isinstance(fields, str) else fields


def _as_record(
    row: Scorable | BrokenRecord, position: int, fields: Sequence[str]
) -> Record | BrokenRecord:
    if isinstance(row, Record | BrokenRecord):  # whoever read it reports on it
        return row
    try:
        return _warn_of_unscanned(to_record(row, position, fields))
    except InputError as error:
        return BrokenRecord(record_id(row, position), "", str(error))


def _warn_of_unscanned(record: Record | BrokenRecord) -> Record | BrokenRecord:
    if isinstance(record, Record) and record.unscanned:
        _warn(f"these fields were not scanned: {', '.join(record.unscanned)}; see `fields`")
    return record


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=1)  # from one line, so that Python shows each message once


def _as_detectors(given: Iterable[Detector]) -> list[Detector]:
    detectors = list(given) if isinstance(given, Iterable) else None
    if detectors is None or not all(isinstance(detector, Detector) for detector in detectors):
        raise InputError(
            "`detectors` takes a list of objects that have `name` and `detect`. "
            "Wrap an AnalyzerEngine, as in detectors=[PresidioDetector(analyzer)]."
        )
    return detectors
