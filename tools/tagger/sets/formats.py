"""Reads the corpora's own file formats."""

import gzip
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_PERSON_TYPES = frozenset("per person writer musicalartist politician scientist researcher".split())
_ENTITY_TAG = re.compile(r"([BI])-([A-Za-z]+)")
_NAME_TYPE = re.compile(r"NameType=([\w,]+)")
_CLINGS_LEFT = re.compile(r"[.,;:!?)\]%”…]+|n['’]t|['’](?:s|m|d|re|ve|ll)")
_MASKED_LINK = re.compile(r"URL(\d+)")
_SENTENCE_END = re.compile(r"(?<=\w{3}[.?!]) +(?=[^\W\d])")


class Sentence(NamedTuple):
    text: str
    names: list[tuple[int, int]]
    unsure: list[tuple[int, int]]
    """Spans that may or may not be names."""
    has_entity: bool


def tagged_sentences(path: Path, word_column: int) -> Iterator[Sentence]:
    """A file with one token a line, and an IOB tag or UD's NameType in another column."""
    for block in re.split(r"\n\s*\n", path.read_text(encoding="utf-8")):
        rows = [
            line.split("\t") if "\t" in line else line.split(" ")
            for line in block.splitlines()
            if line and not line.startswith(("# ", "-DOCSTART"))
        ]
        if word_column:  # numbered; a range or a decimal is no word of its own
            rows = [row for row in rows if row[0].isdigit()]
        if rows:
            yield _joined([(row[word_column], *_entity(row[word_column + 1 :])) for row in rows])


def _entity(columns: list[str]) -> tuple[str, bool]:
    """A token's type of entity, and whether a new one starts there."""
    for column in reversed(columns):
        if tag := _ENTITY_TAG.match(column):
            return tag[2].lower(), tag[1] == "B"
        if kinds := _NAME_TYPE.search(column):
            return "per" if {"Giv", "Sur"} & set(kinds[1].split(",")) else "other", False
    return "", False


def _joined(tokens: list[tuple[str, str, bool]]) -> Sentence:
    text, in_name = "", False
    names: list[tuple[int, int]] = []
    for word, kind, opens in tokens:
        if text and text[-1] not in "([" and not _CLINGS_LEFT.fullmatch(word):
            text += " "
        start, text = len(text), text + _MASKED_LINK.sub(r"https://t.co/x\1", word)
        if kind in _PERSON_TYPES:
            names.append((names.pop()[0] if in_name and not opens else start, len(text)))
        in_name = kind in _PERSON_TYPES
    return Sentence(text, names, [], any(kind for _, kind, _ in tokens))


def plain_sentences(path: Path) -> list[str]:
    """The text of a treebank, or of a SQuAD file's paragraphs."""
    if path.suffix == ".conllu":
        return re.findall(r"^# text = (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    packed = path.read_bytes()
    articles = json.loads(gzip.decompress(packed) if path.suffix == ".gz" else packed)["data"]
    paragraphs = (part["context"] for article in articles for part in article["paragraphs"])
    return [sentence for text in paragraphs for sentence in _SENTENCE_END.split(text)]
