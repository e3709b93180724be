"""Whose value a finding is, in a record that speaks of more than one person.

A value is someone else's only where the wording ties it to them. What to do with an unclear one is
for the caller: erasure forgets it, and access masks it.
"""

from collections.abc import Iterable, Sequence

from pri_engine.ownership.speaker import Owner
from pri_engine.ownership.stretches import Ownership
from pri_engine.ownership.text import RecordText
from pri_engine.records import Record
from pri_engine.records.scores import Finding

__all__ = ["Owner", "Ownership", "owners_at", "owners_of"]


def owners_of(
    record: Record, findings: Sequence[Finding], identifiers: Iterable[tuple[str, str]]
) -> list[Owner]:
    """One for each finding. `identifiers` are the requester's, as (attribute, value)."""
    return Ownership(record, findings, identifiers).owners()


def owners_at(seen: RecordText, identifiers: Iterable[tuple[str, str]]) -> dict[int, Owner]:
    """The same, by where each finding starts in `seen.text`."""
    starts = (seen.starts[one.field] + one.start for one in seen.findings)
    return dict(zip(starts, owners_of(seen.record, seen.findings, identifiers), strict=True))
