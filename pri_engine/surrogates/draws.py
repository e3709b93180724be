"""Choices that look random, and are fixed by a key and a value."""

import hashlib
import hmac
import random
import struct
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

Speller = Callable[[str], str]
"""Takes any spelling of a value, or of a part of it, and spells its surrogate the same way."""


def draws(key: bytes, about: str, count: int) -> Sequence[int]:
    """That many numbers below 2**16."""
    stream = hashlib.shake_256(hmac.digest(key, about.encode(), "sha256")).digest(2 * count)
    return struct.unpack(f">{count}H", stream)


def pick(key: bytes, about: str, choices: Sequence[T], avoid: Callable[[T], bool]) -> T:
    at = int.from_bytes(hmac.digest(key, about.encode(), "sha256")[:4])
    for step in range(len(choices)):
        if not avoid(one := choices[(at + step) % len(choices)]):
            break
    return one


class Ring:
    """Draws by consistent hashing, so that few draws change when a few items come or go.

    A later run replays an erased person against the same decoy, though the corpus has changed.
    """

    _POINTS = 8

    def __init__(self, items: Iterable[str]) -> None:
        """One that is given twice is drawn twice as often."""
        self._points = sorted(
            (hashlib.blake2s(f"{point} {item}".encode(errors="replace")).digest()[:8], item)
            for item, count in Counter(items).items()
            for point in range(count * self._POINTS)
        )

    def __bool__(self) -> bool:
        return bool(self._points)

    def draw(self, rng: random.Random) -> str:
        return self._points[bisect(self._points, (rng.randbytes(8),)) % len(self._points)][1]


def in_case_of(old: str, new: str) -> str:
    if old.islower():
        return new.lower()
    return new.upper() if old.isupper() else new[:1].upper() + new[1:]


def fits(new: str, old: str) -> bool:
    """What was ASCII or Latin-1 stays so, for the sake of files that can hold nothing else."""
    if old.isascii():
        return new.isascii()
    return max(new) <= "\xff" or max(old) > "\xff"
