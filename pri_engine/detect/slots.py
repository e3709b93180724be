"""Where a label's value stands: after a key, in a column, after "is", or in the answer."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pri_engine.detect.lexicon import cue_pattern, cues, is_han
from pri_engine.detect.passage import Passage, Term, shared

_LONGEST_VALUE = 200  # characters
_KEY_END = re.compile(
    rf"(?:'s|\(s\))?(?:[ _./-]{{0,2}}(?:{cue_pattern('key_tail')}|\d\b|#)){{0,3}}\.?"
    rf"(?: {cue_pattern('key_of')}(?:[ '][^\W\d]{{1,30}}){{1,3}})?(?: ?\([^()\n]{{0,40}}\))?"
    r"(?:[\"'*\]]{0,3} ?(?::|=>?)[*]{0,2}|>(?=[^<\n]{1,200}</)| ?\t| \|| - )[ \t]{0,40}\[?"
)
_BRACKETED = re.compile(rf" \(([^()\n]{{1,60}})\)(?! {cue_pattern('is')}\b)")
_CHOICES = re.compile(rf"[☐□☒☑]|\[[ x]\]|{cue_pattern('male')} ?/ ?{cue_pattern('female')}\b")
_TICKED = re.compile(r"[^\n\f]{0,200}?(?:[☒☑]|\[x\]) ?(\w+(?:[ -]\w+){0,5})")
_QUOTED = re.compile(r"\"([^\"\n\f]{0,200})\"|'([^'\n\f]{0,200})'|`([^`\n\f]{1,200})`")
_OPENING_MARKUP = re.compile(r"(?:\*\*(?=[\w`])|<(?:b|i|em|strong|code)>){1,2}")
_VALUE_END = re.compile(
    r"[\n\f|;\t<。}]|&\w+=|  | / |[,.] [^\W\d][\w ]{0,20}: |,[^\W\d]{1,8}:| \w{1,20}[:=]"
)
_CLAUSE_END = re.compile(r"[\n\f;。]|[.!?](?:\s|$)")
_NEXT_LINE = re.compile(r"\n[ \t>*-]{0,20}(?![^\n:]{1,30}:)")
_SPEAKER = re.compile(r"[^\W\d][\w .]{0,20}:[ \"]")
_PLACEHOLDER = re.compile(
    rf"[<{{(%$?]|\[(?!-?\d)|[\W_xX]*$|{cue_pattern('date_mask')}\W?{cue_pattern('date_mask')}",
    re.IGNORECASE,
)
PASSWORD_LIKE = re.compile(
    r"(?!\S{0,64}(?i:pass|pw|secret|token|key|cred))(?=\S{0,64}[a-z])(?=\S{0,64}[A-Z])(?=\S{0,64}\d)"
    r"[\w!#$%&*+=?@^~-]{6,64}+(?![(\[{>]|[./:]\S)"
)
"""So mixed that it is no template or variable, though it may open like one: "$Tulip82"."""
_CELLS = {
    delimiter: re.compile(rf' *(?:"((?:[^"]|"")*+)" *|([^{delimiter}]*+))(?:[{delimiter}]|$)')
    for delimiter in ",\t|;"
}
_BEFORE_OWNER = cues("before_owner")


class Slot(NamedTuple):
    """The characters that hold a label's value."""

    start: int
    end: int
    kind: Literal["key", "stated", "answer"]
    label: Term


def slots(passage: Passage, kind: str) -> Sequence[Slot]:
    """The filled slots of the labels tagged `label:<kind>`."""
    tag = f"label:{kind}"
    if tag not in passage.tagged:
        return ()
    if tag not in passage.memo:
        table = _table(passage)
        found = [cell for cell in table.cells if tag in cell.label.tags]
        for label in passage.tagged[tag]:
            in_table = label.first in table.headers or column_at(
                passage, passage.starts[label.first]
            )
            if not in_table and (slot := _slot_after(passage, label)):
                found.append(slot)
        passage.memo[tag] = [slot for slot in found if is_filled(passage, slot.start, slot.end)]
    filled: list[Slot] = passage.memo[tag]
    return filled


def _slot_after(passage: Passage, label: Term) -> Slot | None:
    if keyed := _keyed(passage, label):
        return keyed
    if opens_a_code(passage, label):
        return None
    if bracketed := _BRACKETED.match(passage.text, passage.ends[label.stop - 1]):
        return _answered(passage, label) or Slot(*bracketed.span(1), "stated", label)
    return _answered(passage, label) or _stated(passage, label) or _below(passage, label)


def opens_a_code(passage: Passage, label: Term) -> bool:
    """The "DL" of "client DL-73" labels nothing."""
    return passage.gaps[label.stop] in ("-", "") and passage.word(label.stop).isdigit()


def _below(passage: Passage, label: Term) -> Slot | None:
    """A label on a line of its own, as forms come out of a PDF."""
    is_alone = passage.gaps[label.stop] == "\n" and (
        label.first == 0 or passage.gaps[label.first] in ("\n", "\f")
    )
    if not is_alone or label.stop == len(passage.words) or _is_label_at(passage, label.stop):
        return None
    slot = Slot(*_value(passage, passage.starts[label.stop], _VALUE_END), "answer", label)
    return slot if len(passage.tokens_in(slot.start, slot.end)) <= 6 else None


def _is_label_at(passage: Passage, index: int) -> bool:
    term = passage.term_at.get(index)
    return term is not None and _is_label(term)


def is_filled(passage: Passage, start: int, end: int) -> bool:
    """False for blanks, templates and "not known"."""
    tokens = passage.tokens_in(start, end)
    if PASSWORD_LIKE.match(passage.text, start, end):
        return True
    if not tokens or _PLACEHOLDER.match(passage.text, start, end):
        return False
    first = tokens.start
    is_longer_word = len(tokens) > 1 and passage.gaps[first + 1] not in (" ", "/", "'", ", ")
    return passage.words[first] not in passage.listed("no_value") or (
        is_longer_word and not is_han(passage.words[first])
    )


def is_prompt(passage: Passage, sentence: range) -> bool:
    """Whether a sentence asks for something that the next one would give."""
    ending = passage.gaps[sentence.stop]
    if "?" in ending or "\f" in ending or ":" in ending:
        return True
    opening = passage.words[sentence.start : min(sentence.start + 3, sentence.stop)]
    return not passage.listed("request").isdisjoint(opening)


def _value(passage: Passage, start: int, boundary: re.Pattern[str]) -> tuple[int, int]:
    text = passage.text
    if markup := _OPENING_MARKUP.match(text, start):
        start = markup.end()
    if quoted := _QUOTED.match(text, start):
        return quoted.span(quoted.lastindex or 0)
    limit = min(start + _LONGEST_VALUE, len(text))
    stop = boundary.search(text, start, limit)
    value = text[start : stop.start() if stop else limit]
    return start, start + len(value.rstrip(" ,.\"'"))


def _keyed(passage: Passage, label: Term) -> Slot | None:
    key = _KEY_END.match(passage.lower, passage.ends[label.stop - 1])
    if not key:
        return None
    start = key.end() - key.group().endswith("[") * (not passage.text.startswith('"', key.end()))
    if below := _NEXT_LINE.match(passage.text, start):
        start = below.end()
    if _CHOICES.match(passage.lower, start):
        ticked = _TICKED.match(passage.lower, start)
        return Slot(*ticked.span(1), "key", label) if ticked else None
    following = passage.term_at.get(passage.tokens_in(start, start + 1).start)
    if following and _is_label(following) and passage.gaps[following.stop].startswith(":"):
        return None  # an empty field, and then the next key
    return Slot(*_value(passage, start, _VALUE_END), "key", label)


def _stated(passage: Passage, label: Term) -> Slot | None:
    """ "Her religion is ...", "the address of Acme Ltd is ..."."""
    index, copulas = label.stop, passage.listed("copula")
    while passage.word(index) in passage.listed("label_tail") - copulas and index < label.stop + 3:
        index += 1
    reach = 8 if passage.word(index) in _BEFORE_OWNER else 1
    sentence = passage.sentence(label.first)
    for verb in range(index, min(index + reach, sentence.stop)):
        if passage.words[verb] in copulas and (verb == index or passage.gaps[verb] == " "):
            gap = passage.gaps[verb + 1]
            start = passage.ends[verb] + len(gap) - len(gap.lstrip(" :\n"))
            return Slot(*_value(passage, start, _CLAUSE_END), "stated", label)
    return None


def _answered(passage: Passage, label: Term) -> Slot | None:
    question = passage.sentence(label.first)
    if question.stop - label.stop > 20 or not is_prompt(passage, question):
        return None
    if "?" not in passage.gaps[question.stop] and _stated(passage, label):
        return None
    first = answer_start(passage, question)
    if first is None:
        return None
    last = min(passage.sentence(first).stop - 1, first + 8)
    lead_ins = passage.listed("lead_in")
    while first < last and passage.words[first] in lead_ins and _is_whole_word(passage, first):
        first += 1
    return Slot(*_value(passage, passage.starts[first], _CLAUSE_END), "answer", label)


def _is_whole_word(passage: Passage, index: int) -> bool:
    gap = passage.gaps[index + 1]
    return gap in (" ", ", ", "'", ",", ": ") or is_han(passage.words[index])


def answer_start(passage: Passage, question: range) -> int | None:
    """The first token of what follows a question, after any speaker's tag."""
    if question.stop == len(passage.words):
        return None
    first = question.stop
    if speaker := _SPEAKER.match(passage.text, passage.starts[first]):
        first = passage.tokens_in(speaker.end(), len(passage.text)).start
    return first if first < len(passage.words) else None


class _Table(NamedTuple):
    cells: list[Slot]
    headers: set[int]
    """The first tokens of the labels that head a column."""


def column_at(passage: Passage, offset: int) -> frozenset[str] | None:
    """The tags of the header above this character, if it lies in a table's labelled column."""
    cells = _table(passage).cells
    index = bisect_right(cells, offset, key=lambda cell: cell.start) - 1
    return cells[index].label.tags if index >= 0 and offset < cells[index].end else None


@shared
def _table(passage: Passage) -> _Table:
    """Comma, tab, bar or semicolon separated rows under a header that holds a label."""
    table = _Table([], set())
    if "\n" not in passage.text:
        return table
    header: list[Term | None] = []
    delimiter = ""
    for line in re.finditer(r"[^\n\f]+", passage.text):
        row = list(_cells(passage, line, delimiter)) if header else []
        if header and len(row) == len(header):
            for (start, end), label in zip(row, header, strict=True):
                if label:
                    table.headers.add(label.first)
                    table.cells.append(Slot(start, end, "key", label))
        else:
            delimiter = max(_CELLS, key=line.group().count)
            header = _header(passage, line, delimiter)
    return table


def _cells(passage: Passage, line: re.Match[str], delimiter: str) -> Iterator[tuple[int, int]]:
    for cell in _CELLS[delimiter].finditer(passage.text, *line.span()):
        start, end = cell.span(cell.lastindex or 0)
        yield start, start + len(passage.text[start:end].rstrip())
        if cell.end() == line.end() and not cell.group().endswith(delimiter):
            return


def _header(passage: Passage, line: re.Match[str], delimiter: str) -> list[Term | None]:
    if delimiter not in line.group() or "{" in line.group():
        return []
    labels: list[Term | None] = []
    named = 0
    for start, end in _cells(passage, line, delimiter):
        if not labels:  # a title or a field's name may come before the first header
            start = max(start, passage.text.rfind(":", start, end) + 1)
        tokens = passage.tokens_in(start, end)
        if len(tokens) > 6 or ":" in passage.text[start:end]:
            return []
        if any(len(passage.words[i]) > 2 and passage.words[i].isdigit() for i in tokens):
            return []
        named += bool(tokens)
        terms = [t for t in passage.terms_in(tokens.start, tokens.stop) if _is_label(t)]
        fills_cell = terms and len(tokens) - (terms[-1].stop - terms[-1].first) <= 1
        labels.append(terms[-1] if fills_cell else None)
    count = sum(label is not None for label in labels)
    is_key_and_value = delimiter in "|\t" and named == 2
    return labels if named >= 2 and count >= (2 if is_key_and_value else 1) else []


def _is_label(term: Term) -> bool:
    return any(tag.startswith("label:") for tag in term.tags)
