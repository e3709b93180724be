"""Where a finding stands in the row.

A scanned field is often a leaf of the row. But it may be a message's parts joined, or an object
written as JSON, and its name is not always the row's. So it is found again by its text.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from pri_engine.records.scores import Finding
from pri_engine.redact.leaves import Leaf, covered, escaped

Piece = tuple[Leaf, int, int]

# Two fields that hold this little, such as an id and an age, may be equal by chance.
_EQUAL_BY_CHANCE = 5


class Places:
    def __init__(self, leaves: Sequence[Leaf], fields: Mapping[str, str]) -> None:
        self._leaves, self._fields = leaves, fields
        self._by_text: dict[str, list[Leaf]] = {}
        for leaf in leaves:
            self._by_text.setdefault(leaf.text, []).append(leaf)

    def of(self, finding: Finding) -> list[Piece]:
        text = self._fields[finding.field]
        if same := self._with_text(text, finding.field):
            return [piece for leaf in same for piece in leaf.pieces(finding.start, finding.end)]
        return list(self._in_made_text(text, finding))

    def _with_text(self, text: str, field: str) -> list[Leaf]:
        same = self._by_text.get(text, [])
        if len(same) < 2 or len(text) > _EQUAL_BY_CHANCE:
            return same
        place = _place(field.split("."))
        return [leaf for leaf in same if _place(leaf.path) == place] or same

    @cached_property
    def _by_place(self) -> dict[str, list[Leaf]]:
        leaves = defaultdict(list)
        for leaf in self._leaves:
            leaves[_place(leaf.path)].append(leaf)
        return leaves

    def _in_made_text(self, text: str, finding: Finding) -> Iterator[Piece]:
        start, end = finding.start, finding.end
        whole = self._with_text(text[start:end], finding.field)
        if whole and len(text[start:end]) > _EQUAL_BY_CHANCE:  # the usual case in a large object
            yield from (piece for leaf in whole for piece in leaf.pieces(0, end - start))
            return
        near = self._by_place.get(_place(finding.field.split("."))) or self._leaves
        touched = [piece for leaf in near if (piece := _overlap(leaf, text, start, end))]
        values = [piece for piece in touched if piece[0].kind != "key"] or touched
        holding = [(leaf, a, b) for leaf, a, b in values if leaf.text[a:b] == text[start:end]]
        for leaf, first, last in holding or values:
            yield from leaf.pieces(first, last)


def _place(path: Sequence[str | int]) -> str:
    """A message's number, as its list goes by several names. Otherwise, the whole path."""
    if len(path) > 2 and str(path[1]).isdigit():
        return str(path[1])
    return ".".join(map(str, path)).lower()


def _overlap(leaf: Leaf, text: str, start: int, end: int) -> Piece | None:
    """The part of a leaf that a span covers, if the leaf stands in `text` there."""
    for spelling in (leaf.text, escaped(leaf.text)):
        size = len(spelling)
        reach = text[(offset := max(0, start - size + 1)) : end + size - 1]
        at = reach.find(spelling)
        while at >= 0 and _is_inside_a_word(text, offset + at, offset + at + size):
            at = reach.find(spelling, at + 1)
        if at < 0:
            continue
        if spelling == leaf.text:
            return leaf, max(0, start - offset - at), min(size, end - offset - at)
        if span := covered(spelling, offset + at, start, end):
            return leaf, *span
    return None


def _is_inside_a_word(text: str, start: int, end: int) -> bool:
    glued_before = start > 0 and text[start - 1 : start + 1].isalnum()
    return glued_before or (end < len(text) and text[end - 1 : end + 1].isalnum())
