"""Splits a word into the pieces that multilingual encoders know, so that no word is unknown."""

from collections.abc import Iterable
from itertools import count

CONTINUES = "#"
"""Stands before a piece that does not open its word."""
_LONGEST_PIECE = 16  # characters


class Pieces:
    def __init__(self, pieces: Iterable[str]) -> None:
        self._numbers = dict(zip(pieces, count()))

    def split(self, word: str, *, opens: bool = True) -> list[int]:
        """The number of the longest piece at each point. Letters in no piece are passed over."""
        numbers, number_of = [], self._numbers.get
        mark = "" if opens else CONTINUES
        while word:
            piece = mark + word[:_LONGEST_PIECE]
            while (number := number_of(piece)) is None and piece:
                piece = piece[:-1]
            if number is not None:
                numbers.append(number)
            word, mark = word[len(piece) - len(mark) if piece else 1 :], CONTINUES
        return numbers
