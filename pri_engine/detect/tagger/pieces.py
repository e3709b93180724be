"""Splits a word into the pieces that multilingual encoders know, so that no word is unknown."""

from collections.abc import Iterable

CONTINUES = "#"
"""Stands before a piece that does not open its word."""
_LONGEST_PIECE = 16  # characters


class Pieces:
    def __init__(self, numbered: Iterable[tuple[int, str]]) -> None:
        self._opening: dict[str, int] = {}
        self._continuing: dict[str, int] = {}
        for number, piece in numbered:
            if piece.startswith(CONTINUES):
                self._continuing[piece[1:]] = number
            else:
                self._opening[piece] = number

    def split(self, word: str, *, opens: bool = True) -> list[int]:
        """The number of the longest piece at each point. Letters in no piece are passed over."""
        numbers = []
        known = self._opening if opens else self._continuing
        while word:
            piece = word[:_LONGEST_PIECE]
            while (number := known.get(piece)) is None and piece:
                piece = piece[:-1]
            if number is not None:
                numbers.append(number)
            word, known = word[len(piece) or 1 :], self._continuing
        return numbers
