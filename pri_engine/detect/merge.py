"""Gives each stretch of text one meaning, and joins the findings of several detectors."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pri_engine.attributes import ATTRIBUTES, about
from pri_engine.detect.base import Hit
from pri_engine.records.scores import Finding

_RANK = {attribute: rank for rank, attribute in enumerate(ATTRIBUTES)}


def resolve_overlaps(hits: Iterable[Hit]) -> list[Hit]:
    """Keep the surest, then the longest, of hits that overlap. The result is in text order."""
    ranked = list(hits)
    if len(ranked) < 2:
        return ranked
    ranked.sort(key=_precedence)
    taken = bytearray(max(hit.end for hit in ranked))
    kept = []
    for hit in ranked:
        if taken.find(1, hit.start, hit.end) < 0:
            taken[hit.start : hit.end] = b"\1" * (hit.end - hit.start)
            kept.append(hit)
    return sorted(kept, key=lambda hit: hit.start)


def _precedence(hit: Hit) -> tuple[float, int, int, int, int]:
    rank = _RANK.get(hit.attribute, -1)
    return -hit.confidence, hit.start - hit.end, hit.start, -rank, -len(hit.qualifiers)


class Coverage:
    """Answers whether any one of some spans holds, or touches, another span."""

    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        self._starts: list[int] = []
        self._reach: list[int] = []
        furthest = 0
        for start, end in sorted(spans):
            furthest = max(furthest, end)
            self._starts.append(start)
            self._reach.append(furthest)

    def holds(self, start: int, end: int) -> bool:
        index = bisect_right(self._starts, start)
        return index > 0 and self._reach[index - 1] >= end

    def touches(self, start: int, end: int) -> bool:
        return self.holds(end - 1, start + 1)


def add_findings(
    earlier: Sequence[Finding], later: Sequence[Finding], fields: Mapping[str, str]
) -> list[Finding]:
    """All of `earlier`, and those of `later` that say something new, in reading order."""
    spans: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    identifiers: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for finding in earlier:
        spans[finding.field, finding.attribute].append((finding.start, finding.end))
        if _is_identifier(finding.attribute):
            identifiers[finding.field].append((finding.start, finding.end))
    known = {key: Coverage(found) for key, found in spans.items()}
    named = {field: Coverage(found) for field, found in identifiers.items()}

    def is_new(finding: Finding) -> bool:
        same = known.get((finding.field, finding.attribute))
        if same and same.touches(finding.start, finding.end):
            return bool(finding.qualifiers) or not same.holds(finding.start, finding.end)
        taken = named.get(finding.field) if _is_identifier(finding.attribute) else None
        return not (taken and _has_only_named_values(finding, fields[finding.field], taken))

    order = {name: position for position, name in enumerate(fields)}
    return sorted(
        [*earlier, *filter(is_new, later)],
        key=lambda found: (order.get(found.field, len(order)), found.start),
    )


def _is_identifier(attribute: str) -> bool:
    return about(attribute).form in ("number", "code")


def _has_only_named_values(finding: Finding, text: str, named: Coverage) -> bool:
    """A quote may take in a number's label, so its digits decide."""
    digits = [i for i, symbol in enumerate(text[finding.start : finding.end]) if symbol.isdigit()]
    if not digits:
        return named.holds(finding.start, finding.end)
    return all(named.holds(finding.start + i, finding.start + i + 1) for i in digits)
