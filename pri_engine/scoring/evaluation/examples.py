"""Reads the labels that stand beside each record."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from pri_engine.errors import InputError
from pri_engine.records import Record, Span
from pri_engine.records.names import fold
from pri_engine.yamlfile import did_you_mean

_LABEL_KEYS = ("attributes", "must_find", "must_not_find", "labelled")
_UNSCANNED_KEYS = (*_LABEL_KEYS, "spans", "language", "no_pii")
_UNDETERMINED_LANGUAGE = "und"


class LabelledRecord(NamedTuple):
    """A record, the attributes that it holds, and those that it is known not to hold."""

    record: Record
    present: frozenset[str]
    absent: frozenset[str]
    spans: list[Span] | None
    """Where the values stand, if the labels say."""
    language: str
    no_pii: bool
    """Whether any finding at all is a false alarm."""


def read_examples(
    records: Sequence[Record], known: Collection[str], only: Collection[str] = ()
) -> list[LabelledRecord]:
    """Reads `attributes` or `spans`, or `must_find` and `must_not_find`, from each record's row.

    The first two are taken to be complete for the row's `labelled` attributes, or else for every
    attribute that the data labels anywhere, or for those in `only`. Raises InputError at a missing
    or unknown label.
    """
    _refuse_unknown(only, known, "--attribute")
    unlabelled = list(map(_without_labels, records))
    spans = [_spans(record, known) for record in unlabelled]
    labels = [_labels(record, own, known) for record, own in zip(records, spans, strict=True)]
    anywhere = only or {name for row in labels for name in row.get("attributes", ())}
    judged = frozenset(only or known)
    examples = []
    for record, row, own in zip(unlabelled, labels, spans, strict=True):
        present = frozenset((*row.get("attributes", ()), *row.get("must_find", ())))
        denied = frozenset(row.get("must_not_find", ()))
        if both := present & denied:
            raise InputError(f"{record.location}: {min(both)} is labelled both present and absent")
        complete = frozenset(row.get("labelled", anywhere) if "attributes" in row else ())
        absent = denied | (complete - present)
        language = str(_given(record, "language") or _UNDETERMINED_LANGUAGE)
        no_pii = str(_given(record, "no_pii")).strip().lower() in ("true", "yes", "1", "1.0")
        examples.append(
            LabelledRecord(record, present & judged, absent & judged, own, language, no_pii)
        )
    if not any(example.present or example.absent or example.no_pii for example in examples):
        raise InputError(
            "no record is labelled with any attribute, so there is nothing to measure; "
            "name the attributes that these records lack with --attribute"
        )
    return examples


def _spelled(key: object) -> str:
    """A spreadsheet's column may be called "No PII"."""
    return re.sub("[ -]", "_", fold(key))


def _given(record: Record, key: str) -> Any:
    return next((value for name, value in record.row.items() if _spelled(name) == key), None)


def _spans(record: Record, known: Collection[str]) -> list[Span] | None:
    given = _given(record, "spans")
    if given is None or given == "":
        return None
    where = f'{record.location}: "spans"'
    sole_field = next(iter(record.fields)) if len(record.fields) == 1 else ""
    try:
        spans = [
            Span(str(s["attribute"]), s.get("field") or sole_field, int(s["start"]), int(s["end"]))
            for s in (json.loads(given) if isinstance(given, str) else given)
        ]
    except (KeyError, TypeError, ValueError):
        raise InputError(f'{where} must be a list of {{"attribute", "start", "end"}}') from None
    _refuse_unknown((span.attribute for span in spans), known, where)
    for position, span in enumerate(spans, 1):
        if not isinstance(span.field, str) or span.field not in record.fields:
            fields = ", ".join(record.fields)
            raise InputError(f'{where}: entry {position} needs a "field", one of {fields}')
        if not 0 <= span.start < span.end <= len(record.fields[span.field]):
            raise InputError(f"{where}: entry {position} does not lie inside its field")
    return spans


def _labels(
    record: Record, spans: list[Span] | None, known: Collection[str]
) -> dict[str, list[str]]:
    labels = {}
    for key in _LABEL_KEYS:
        value = _given(record, key)
        if isinstance(value, str):  # a CSV cell
            value = re.findall(r"[^\s,;|\[\]\"']+", value)
        if value is None:
            continue
        if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
            raise InputError(f'{record.location}: "{key}" must be a list of attribute names')
        _refuse_unknown(value, known, f'{record.location}: "{key}"')
        labels[key] = value
    if spans is not None:
        labels["attributes"] = [*labels.get("attributes", ()), *(s.attribute for s in spans)]
    if labels.keys() <= {"labelled"}:
        raise InputError(
            f'{record.location}: has no labels; add "attributes", or "must_find" and '
            '"must_not_find", each a list of attribute names'
        )
    return labels


def _refuse_unknown(names: Iterable[str], known: Collection[str], where: str) -> None:
    # The wrong name is not quoted, since it may be a value in the wrong column.
    for position, name in enumerate(names, 1):
        if name not in known:
            fix = did_you_mean(name, sorted(known))
            raise InputError(f"{where}: entry {position} is not an attribute; {fix}")


def _without_labels(record: Record) -> Record:
    """`--field '*'` would otherwise hand the labels to the detectors as context."""
    fields = record.fields.items()
    texts = {k: v for k, v in fields if _spelled(k.partition(".")[0]) not in _UNSCANNED_KEYS}
    return replace(record, fields=texts)
