"""Cuts a long record into overlapping chunks that each fit one request."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

SMALLEST_CHUNK = 200
_OVERLAP_SHARE = 10


class ChunkPart(NamedTuple):
    """Part of a field, and where in the field it starts."""

    field: str
    offset: int
    text: str


def chunks(fields: Mapping[str, str], size: int) -> Iterator[list[ChunkPart]]:
    """Each chunk repeats the end of the last, so a cut never hides a value or its question."""
    overlap = size // _OVERLAP_SHARE
    chunk: list[ChunkPart] = []
    room = size
    for field, text in fields.items():
        offset = 0 if text.strip() else len(text)
        while offset < len(text):
            if room == 0:
                last = chunk[-1]
                yield chunk
                tail = last.text[-overlap:]
                room = size - len(tail)
                if last.field == field:
                    chunk, offset, room = [], offset - len(tail), size
                else:
                    chunk = [ChunkPart(last.field, last.offset + len(last.text) - len(tail), tail)]
            piece = ChunkPart(field, offset, text[offset : offset + room])
            chunk.append(piece)
            offset += len(piece.text)
            room -= len(piece.text)
    if chunk:
        yield chunk


def length(chunk: Sequence[ChunkPart]) -> int:
    return sum(len(piece.text) for piece in chunk)


def halves(chunk: Sequence[ChunkPart]) -> Iterator[list[ChunkPart]]:
    """Two chunks that overlap, with offsets that still count in the fields."""
    starts = {piece.field: piece.offset for piece in chunk}
    size = max(SMALLEST_CHUNK, length(chunk) * 11 // 20)
    for half in chunks({piece.field: piece.text for piece in chunk}, size):
        yield [piece._replace(offset=starts[piece.field] + piece.offset) for piece in half]
