"""Which digits of a value are chance, judged by other values of its kind, and others for them."""

import random
import string
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import comb, sqrt

from pri_engine.attributes import about
from pri_engine.surrogates.codes import with_check_digits
from pri_engine.surrogates.draws import Ring
from pri_engine.surrogates.pieces import PieceKind, cut, digits_of, is_digit
from pri_engine.values import squash
from pri_engine.values.numbers import read_phone

FEWEST_PEERS = 4
_MOST_PEERS = 200
_LINE_NUMBER = 4
"""The digits that end a phone number. Those before them name a network or an exchange."""
_CARD_ISSUER = 6


class Digits:
    def __init__(self, values: Mapping[str, Sequence[str]]) -> None:
        self._numbers: dict[tuple[str, int], list[str]] = defaultdict(list)
        for attribute, own in values.items():
            for digits in dict.fromkeys(map(digits_of, own)):
                self._numbers[attribute, len(digits)].append(digits)
        self._donors: dict[tuple[str, int], Ring] = {}
        self._kinds: dict[tuple[str, str], list[PieceKind]] = {}

    def peers(self, attribute: str, value: str) -> list[str]:
        """The numbers of its length. Empty if they are too few to tell format from chance."""
        peers = self._numbers.get((attribute, len(digits_of(value))), [])
        return peers if len(peers) >= FEWEST_PEERS else []

    def kinds(self, attribute: str, value: str, text: str) -> list[PieceKind]:
        """One for each digit of `text`, which is a spelling of the value."""
        if (places := _places(value, text)) is None:
            return self._of_value(attribute, text)
        own = self._of_value(attribute, value)
        return [PieceKind.FORMAT if at is None else own[at] for at in places]

    def draw(self, attribute: str, value: str, text: str, seed: str, only: PieceKind | None) -> str:
        """One for each digit of `text`. They are drawn for the value, so all spellings agree."""
        if (places := _places(value, text)) is None:
            return self.draw(attribute, text, text, seed, only)
        rng, old = random.Random(seed), digits_of(value)
        free = rng.choices(string.digits, k=len(old))
        opening = rng.choice(string.digits[1:])
        if (length := (attribute, len(old))) not in self._donors:
            self._donors[length] = Ring(self.peers(attribute, value))
        donor = self._donors[length].draw(rng) if self._donors[length] else free
        new = [
            old[at]
            if kind is PieceKind.FORMAT or only not in (None, kind)
            else (donor if kind is PieceKind.OTHER else free)[at]
            for at, kind in enumerate(self._of_value(attribute, value))
        ]
        if new and new[0] == "0" != old[0]:  # no house number opens with a zero
            new[0] = opening
        checked = _checked(attribute, value, new)
        own = zip(places, digits_of(text), strict=True)
        return "".join(digit if at is None else checked[at] for at, digit in own)

    def _of_value(self, attribute: str, value: str) -> list[PieceKind]:
        if (attribute, value) not in self._kinds:
            peers = self.peers(attribute, value)[:_MOST_PEERS]
            own = _by_peers(digits_of(value), peers) if peers else _by_custom(attribute, value)
            self._kinds[attribute, value] = own
        return self._kinds[attribute, value]


def _places(value: str, text: str) -> list[int | None] | None:
    """Where each digit of a spelling stands in the value, which may lack its country's code.

    None for a spelling with other digits altogether.
    """
    own, spelled = digits_of(value), digits_of(text)
    if spelled in own:
        return [*range(own.rfind(spelled), len(own))][: len(spelled)]
    for core in filter(None, (own.lstrip("0"), spelled.lstrip("0"))):
        if core in own and core in spelled:
            before, first = spelled.rfind(core), own.rfind(core)
            after = len(spelled) - before - len(core)
            return [*[None] * before, *range(first, first + len(core)), *[None] * after]
    return None


def _by_peers(digits: str, peers: Sequence[str]) -> list[PieceKind]:
    return [
        PieceKind.FORMAT
        if all(peer[at] == digit for peer in peers)
        else PieceKind.OTHER
        if _follows_a_pattern(peers, at)
        else PieceKind.RANDOM_DIGIT
        for at, digit in enumerate(digits)
    ]


def _by_custom(attribute: str, value: str) -> list[PieceKind]:
    """With no peers, by what such values are like everywhere."""
    digits, maker = digits_of(value), about(attribute).surrogate
    fixed = patterned = int(digits.startswith("0"))
    if maker == "phone":
        fixed, patterned = digits.find(read_phone(value).national), len(digits) - _LINE_NUMBER
    elif maker == "card" and len(digits) > 2 * _CARD_ISSUER:
        patterned = _CARD_ISSUER
    return [
        PieceKind.FORMAT
        if at < fixed
        else PieceKind.OTHER
        if at < patterned
        else PieceKind.RANDOM_DIGIT
        for at in range(len(digits))
    ]


def _follows_a_pattern(numbers: Sequence[str], position: int) -> bool:
    """Whether numbers agree here more often than chance allows: all, or those that began alike."""

    def pairs(start: int, end: int) -> int:
        return sum(comb(n, 2) for n in Counter(number[start:end] for number in numbers).values())

    for start in range(max(0, position - 2), position + 1):
        alike = pairs(start, position)
        if alike and pairs(start, position + 1) / alike > 0.1 + 1.2 / sqrt(alike):
            return True
    return False


def _checked(attribute: str, value: str, new: Sequence[str]) -> Sequence[str]:
    """With a right check digit, or whoever knows the rule could pick out the true value."""
    if about(attribute).surrogate not in ("card", "identifier"):
        return new
    rest = iter(new)
    whole = "".join(next(rest) if is_digit(piece) else piece for piece in cut(value))
    checked = digits_of(with_check_digits(squash(value), squash(whole)))
    return checked if len(checked) == len(new) else new
