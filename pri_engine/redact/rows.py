"""Redacts one scored row. This runs in the worker that scored it."""

import secrets
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import NamedTuple

from pri_engine.attributes import about
from pri_engine.policy import Policy
from pri_engine.policy.file import Method
from pri_engine.policy.risk import assess, qualified
from pri_engine.records import BrokenRecord, Record
from pri_engine.records.other_fields import exclusion_of
from pri_engine.records.reader import PlacedRow
from pri_engine.records.rows import Edited, as_unicode
from pri_engine.records.scores import Score
from pri_engine.redact.leaves import JsonRow, Leaf, LeafSpan, TableRow
from pri_engine.redact.placing import Places
from pri_engine.redact.recurrence import add_recurrences
from pri_engine.redact.replacements import Replacements
from pri_engine.values import squash
from pri_engine.values.distinctive import is_distinctive

_STRICTEST_FIRST: tuple[Method, ...] = ("mask", "label", "surrogate", "keep")


class Redacted(NamedTuple):
    position: int
    edited: Edited
    """False for a row that is left out, and `error` says why."""
    error: str = ""
    replaced: Sequence[str] = ()
    """The attribute of each span."""
    kept: Sequence[str] = ()
    labelled: Sequence[str] = ()
    """Attributes that have a label for want of a surrogate."""
    values: Sequence[tuple[str, str]] = ()
    """To look for in the output: each squashed, and its attribute."""
    surrogates: Sequence[str] = ()


@dataclass(frozen=True)
class Redactor:
    policy: Policy
    method: Method | None = None
    """For every attribute, whatever the policy says."""
    key: bytes | None = field(default=None, repr=False)
    excluded_fields: Sequence[str] = ()
    id_key: bytes = field(default_factory=secrets.token_bytes, repr=False)
    numeric_columns: Mapping[str, Container[str]] = field(default_factory=dict)
    """By file, where its format does not say."""
    _secret: bytes = field(default_factory=secrets.token_bytes, repr=False)

    def __call__(self, placed: PlacedRow, record: Record | BrokenRecord, score: Score) -> Redacted:
        position, content = placed.position, placed.row.content
        if isinstance(record, BrokenRecord) or score.error is not None:
            return Redacted(position, False, score.error or "")
        methods = self._methods(score)
        kept = [one.attribute for one in score.findings if methods[one.attribute] == "keep"]
        if len(kept) == len(score.findings):
            return Redacted(position, True, kept=kept)

        numeric = self.numeric_columns.get(placed.file, ())
        row = (
            JsonRow(as_unicode(content)) if isinstance(content, str) else TableRow(content, numeric)
        )
        if lost := _place_findings(row.leaves, record, score, methods):
            error = f"{record.location}: its {lost} stands where it cannot be replaced"
            return Redacted(position, False, error)
        texts = [leaf for leaf in row.leaves if not leaf.children]
        values = list({(m.attribute, m.value): None for leaf in texts for m in leaf.mentions})
        searched = [*filterfalse(self._is_excluded, texts)] if self.excluded_fields else texts
        add_recurrences(searched, values, record)

        # Without a key, no surrogate links two records.
        key = self.key or self._secret + position.to_bytes(8)
        replacements = Replacements(
            values, methods, " ".join(record.fields.values()), key=key, id_key=self.id_key
        )
        return Redacted(
            position,
            row.edited(replacements),
            replaced=[mention.attribute for leaf in texts for mention in leaf.mentions],
            kept=kept,
            labelled=list(replacements.labelled),
            values=[
                (squash(value), attribute)
                for attribute, value in values
                if not about(attribute).is_descriptive and is_distinctive(attribute, value)
            ],
            surrogates=replacements.surrogates,
        )

    def _methods(self, score: Score) -> dict[str, Method]:
        """By attribute, then by class, then by the record's level."""
        if self.method:
            return dict.fromkeys(score.attributes, self.method)
        rules = self.policy.redact
        otherwise = rules.levels.get(score.level or "") or rules.default or "label"
        methods = dict.fromkeys(score.attributes, otherwise)
        if rules.classes:
            for exposure in assess(self.policy, qualified(score.findings)).exposures:
                stated = [rules.classes[name] for name in exposure.classes if name in rules.classes]
                if stated:
                    methods[exposure.attribute] = min(stated, key=_STRICTEST_FIRST.index)
        return {name: rules.attributes.get(name, method) for name, method in methods.items()}

    def _is_excluded(self, leaf: Leaf) -> bool:
        return bool(exclusion_of(".".join(map(str, leaf.path)), self.excluded_fields))


def _place_findings(
    leaves: Sequence[Leaf], record: Record, score: Score, methods: dict[str, Method]
) -> str | None:
    """Returns the attribute of a finding that has no place, if there is one."""
    places = Places(leaves, record.fields)
    mentions: dict[Leaf, list[LeafSpan]] = defaultdict(list)
    for finding in score.findings:
        attribute, pieces = finding.attribute, places.of(finding)
        if methods[attribute] == "keep":
            for leaf, start, end in pieces:
                leaf.kept.append((start, end))
            continue
        if not pieces:
            return attribute
        whole = record.fields[finding.field][finding.start : finding.end]
        is_one_name = attribute == "name" and whole.replace(" ", "").isalpha()  # though in pieces
        for leaf, start, end in pieces:
            value = whole if is_one_name else leaf.text[start:end]
            mentions[leaf].append(LeafSpan(start, end, attribute, value))
    for leaf, own in mentions.items():
        leaf.mention(sorted(own, key=lambda one: one.start - one.end))
    for allowed in score.ignored:
        for leaf, start, end in places.of(allowed) if allowed.reason == "allowed" else ():
            leaf.kept.append((start, end))
    return None
