"""Cuts a record into passages: the sentences of its prose, and the entries of its data.

The cuts depend on the text alone, so that a decision on a passage outlasts a new search.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from pri_engine.ownership.wording import SENTENCE_END
from pri_engine.records import Record, speaker_of
from pri_engine.records.display import JSON_TOKEN, is_json
from pri_engine.request.access.sentences import TOPICS
from pri_engine.request.phrases import best_language, read_phrases

_ID_CHARS = 12
_COMMA = re.compile(r"[,;，；]\s*$")
_OWN_CLAUSE = ("i", "my", "your", "introduction")
_GOING_ON = ("plain", "state", "clause", "conjunction", "you")


@dataclass(frozen=True, eq=False)
class DataObject:
    """An object of JSON, or the fields of a record that are no part of its conversation."""

    label: str = ""
    parent: "DataObject | None" = None


@dataclass(frozen=True)
class CopyPassage:
    id: str
    field: str
    start: int
    end: int
    language: str
    group: DataObject | None = None
    """None in prose."""
    label: str = ""
    """An entry's key."""
    value_start: int = 0


def passages_of(record: Record) -> list[CopyPassage]:
    other_fields, passages = DataObject(), []
    everything = "\n".join(record.fields.values())
    language = best_language(everything, TOPICS)
    seal = hashlib.sha256(everything.encode(errors="replace")).hexdigest()
    for field, text in record.fields.items():
        part, code = record.parts.get(field), language
        cuts: list[tuple[int, int, DataObject | None, str, int]]
        if is_json(text):
            cuts = list(_entries(text))
        elif speaker_of(record, field) == "metadata" or (part and part.kind == "label"):
            group = DataObject() if part else other_fields
            cuts = [(0, len(text), group, "" if part else field.removesuffix(".value"), 0)]
        else:
            code = best_language(text, TOPICS, language)
            cuts = [(start, end, None, "", start) for start, end in _sentences(text, code)]
        for start, end, within, label, value_start in cuts:
            id = hashlib.sha256(f"{seal} {field} {start} {end}".encode()).hexdigest()[:_ID_CHARS]
            passages.append(CopyPassage(id, field, start, end, code, within, label, value_start))
    return passages


def _sentences(text: str, language: str) -> Iterator[tuple[int, int]]:
    """A clause that turns to "I" or "my" is a passage of its own, and so is "I have asthma,"."""
    edges = {0, len(text), *(stop.end() for stop in SENTENCE_END.finditer(text))}
    edges |= {line_end.end() for line_end in re.finditer("\n", text)}
    is_statement = False
    for before, word in pairwise(read_phrases(text, TOPICS, language)):
        is_statement = before.has("state", "i_am") or (is_statement and before.start not in edges)
        is_new = word.has(*_OWN_CLAUSE) or (is_statement and word.has(*_GOING_ON))
        if is_new and before.has("conjunction"):
            edges.add(before.start)
        elif is_new and _COMMA.search(text, before.end, word.start):
            edges.add(word.start)
    for start, end in pairwise(sorted(edges)):
        if piece := text[start:end].strip():
            first = text.index(piece, start)
            yield first, first + len(piece)


def _entries(text: str) -> Iterator[tuple[int, int, DataObject, str, int]]:
    """Each key with its value. The key of an object or a list stands alone."""
    opened = [(DataObject(), "")]
    key: re.Match[str] | None = None
    for token in JSON_TOKEN.finditer(text):
        group, label = opened[-1][0], key["text"] if key else opened[-1][1]
        if token["colon"]:
            key = token
            continue
        if token[0] in ("}", "]"):
            opened.pop()
        elif token[0] in ("{", "["):
            if key:
                yield key.start(), key.end(), group, label, key.end()
            opened.append((DataObject(label, group) if token[0] == "{" else group, label))
        else:
            yield (key or token).start(), token.end(), group, label, token.start()
        key = None
