"""Measures detection against labelled records, one attribute of one record at a time."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any, NamedTuple

from pri_engine.errors import InputError
from pri_engine.records import Record

EVALUATION_VERSION = 1

_LABEL_KEYS = ("attributes", "must_find", "must_not_find")


class Example(NamedTuple):
    """A record, the attributes that it holds, and those that it is known not to hold."""

    record: Record
    present: frozenset[str]
    absent: frozenset[str]


@dataclass
class Counts:
    """One attribute's results, or those of all. Mistakes are kept as record ids."""

    found: int = 0
    missed: list[str] = field(default_factory=list)
    false_alarms: list[str] = field(default_factory=list)

    @property
    def labelled(self) -> int:
        return self.found + len(self.missed)

    @property
    def precision(self) -> float | None:
        return _share(self.found, self.found + len(self.false_alarms))

    @property
    def recall(self) -> float | None:
        return _share(self.found, self.labelled)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.found, self.found + self.labelled + len(self.false_alarms))

    def figures(self) -> dict[str, float | None]:
        return {
            "labelled": self.labelled,
            "found": self.found,
            "precision": self.precision,
            "recall": self.recall,
            "f1": self.f1,
        }


@dataclass
class Evaluation:
    records: int = 0
    passed: int = 0
    """Records with no miss and no false alarm."""
    attributes: dict[str, Counts] = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)
    """Records that could not be scanned. Their labels count as missed."""

    @property
    def micro(self) -> Counts:
        each = self.attributes.values()
        return Counts(
            sum(counts.found for counts in each),
            [id for counts in each for id in counts.missed],
            [id for counts in each for id in counts.false_alarms],
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "version": EVALUATION_VERSION,
            "records": self.records,
            "passed": self.passed,
            "failed": self.failed,
            "micro": self.micro.figures(),
            "attributes": {
                name: {
                    **counts.figures(),
                    "missed": counts.missed,
                    "false_alarms": counts.false_alarms,
                }
                for name, counts in self.attributes.items()
            },
        }


def read_examples(
    records: Sequence[Record], known: Collection[str], only: Collection[str] = ()
) -> list[Example]:
    """Reads `attributes`, or `must_find` and `must_not_find`, from each record's row.

    A list of `attributes` is taken to be complete for every attribute that the data labels
    anywhere, or for those in `only`. Raises InputError at a missing or unknown label.
    """
    _refuse_unknown(only, known, "--attribute")
    labels = [_labels(record, known) for record in records]
    complete = frozenset(only or (name for row in labels for name in row.get("attributes", ())))
    judged = frozenset(only or known)
    examples = []
    for record, row in zip(records, labels, strict=True):
        present = frozenset((*row.get("attributes", ()), *row.get("must_find", ())))
        denied = frozenset(row.get("must_not_find", ()))
        if both := present & denied:
            raise InputError(f"{record.location}: {min(both)} is labelled both present and absent")
        absent = denied | (complete - present if "attributes" in row else frozenset())
        examples.append(Example(_without_labels(record), present & judged, absent & judged))
    if not any(example.present or example.absent for example in examples):
        raise InputError(
            "no record is labelled with any attribute, so there is nothing to measure; "
            "name the attributes that these records lack with --attribute"
        )
    return examples


def compare(examples: Iterable[Example], found: Iterable[Collection[str] | None]) -> Evaluation:
    """`found` holds each example's detected attributes, or None where its scan failed."""
    result = Evaluation()
    for (record, present, absent), attributes in zip(examples, found, strict=True):
        detected = frozenset(attributes or ())
        for name in present | absent:
            counts = result.attributes.setdefault(name, Counts())
            if name in present and name in detected:
                counts.found += 1
            elif name in present:
                counts.missed.append(record.id)
            elif name in detected:
                counts.false_alarms.append(record.id)
        result.records += 1
        if attributes is None:
            result.failed.append(record.id)
        else:
            result.passed += present <= detected and absent.isdisjoint(detected)
    result.attributes = dict(sorted(result.attributes.items()))
    return result


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def _labels(record: Record, known: Collection[str]) -> dict[str, list[str]]:
    labels = {}
    for key in _LABEL_KEYS:
        value = record.row.get(key)
        if isinstance(value, str):  # a CSV cell
            value = re.findall(r"[^\s,;|\[\]\"']+", value)
        if value is None:
            continue
        if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
            raise InputError(f'{record.location}: "{key}" must be a list of attribute names')
        _refuse_unknown(value, known, f'{record.location}: "{key}"')
        labels[key] = value
    if not labels:
        raise InputError(
            f'{record.location}: has no labels; add "attributes", or "must_find" and '
            '"must_not_find", each a list of attribute names'
        )
    return labels


def _refuse_unknown(names: Iterable[str], known: Collection[str], where: str) -> None:
    # The wrong name is not quoted, since it may be a value in the wrong column.
    for position, name in enumerate(names, 1):
        if name not in known:
            close = get_close_matches(name.lower(), known, n=1)
            fix = f"did you mean {close[0]}?" if close else f"use {', '.join(sorted(known))}"
            raise InputError(f"{where}: entry {position} is not an attribute; {fix}")


def _without_labels(record: Record) -> Record:
    """`--field '*'` would otherwise hand the labels to the detectors as context."""
    texts = {k: v for k, v in record.fields.items() if k.partition(".")[0] not in _LABEL_KEYS}
    return record if len(texts) == len(record.fields) else replace(record, fields=texts)
