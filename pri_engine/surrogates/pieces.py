"""A value cut into single digits, words and signs."""

from enum import Enum, auto
from typing import NamedTuple

import regex

PROSE = "whole_answer"
"""In place of an attribute, for running text. Its value lists the words that are to change."""

_PIECE = regex.compile(r"\\[nrt]|\\u\w{4}|[0-9]|\p{Han}+|[\p{L}\p{M}]+|.", regex.DOTALL)


class PieceKind(Enum):
    FORMAT = auto()
    """The same in everyone's value, such as a hyphen."""
    RANDOM_DIGIT = auto()
    OTHER = auto()
    """A word, or a digit that follows a pattern, such as an area code's."""


class ValuePiece(NamedTuple):
    text: str
    kind: PieceKind


def cut(text: str) -> list[str]:
    return _PIECE.findall(text)


def is_digit(piece: str) -> bool:
    return piece.isascii() and piece.isdigit()


def digits_of(text: str) -> str:
    return "".join(filter(is_digit, cut(text)))
