"""Made-up values of a secret's shape: what a stranger's value could have been.

Training brings a secret down to their level, and a line-up hides it among them.
"""

import random
import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from math import comb, sqrt
from typing import NamedTuple

import regex

from pri_engine.values import MONTHS, canonical, fold, squash, words
from unlearn_plugin.data import vocabulary
from unlearn_plugin.data.guessing import DESCRIPTIVE
from unlearn_plugin.data.secrets import WORDING, Mention, Secret

_PIECE = regex.compile(r"\\[nrt]|\\u\w{4}|[0-9]|\p{Han}+|[\p{L}\p{M}]+|.", regex.DOTALL)
_ISO_DATE = regex.compile(r"\d{4}-(\d\d)-\d\d")
_FEWEST_PEERS = 4
_ENOUGH_CHOICES = 20
_MOST_PEERS = 200
_COMMON_WORD = 0.3
_ATTEMPTS = 8


class Kind(Enum):
    FORMAT = auto()
    """The same in everyone's value, such as a hyphen."""
    RANDOM_DIGIT = auto()
    OTHER = auto()
    """A word, or a digit that follows a pattern, such as an area code's."""


class Piece(NamedTuple):
    text: str
    kind: Kind


class Surrogates:
    """Learns each attribute's format from the values that other records have."""

    def __init__(self, others: Mapping[str, Sequence[str]], secrets: Iterable[Secret] = ()) -> None:
        self._others = others
        self._peers = {attribute: list(dict.fromkeys(own)) for attribute, own in others.items()}
        for secret in secrets:
            self._peers.setdefault(secret.attribute, []).append(secret.value)
        self._numbers: dict[tuple[str, int], list[str]] = defaultdict(list)
        for attribute, values in self._peers.items():
            for digits in dict.fromkeys(map(_digits_of, values)):
                self._numbers[attribute, len(digits)].append(digits)
        self._known_choices: dict[str, list[str]] = {}
        self._pieces: dict[tuple[str, str], list[Piece]] = {}

    def knows_format(self, secret: Secret) -> bool:
        """Whether enough values were seen to tell format from chance."""
        if _is_a_choice(secret):
            return len(set(self._others.get(secret.attribute, ()))) >= _ENOUGH_CHOICES
        return len(self._numbers[secret.attribute, len(_digits_of(secret.value))]) >= _FEWEST_PEERS

    def pieces(self, secret: Secret, text: str) -> list[Piece]:
        """One spelling of a secret, cut into digits, words and format."""
        key = secret.attribute, text
        if key not in self._pieces or secret.attribute == WORDING:
            self._pieces[key] = self._cut(secret, text)
        return self._pieces[key]

    def draw(
        self, secret: Secret, mention: Mention, seed: object, only: Kind | None = None
    ) -> list[str]:
        """A text for each piece. One seed gives one value, however the secret is spelled."""
        pieces = self.pieces(secret, mention.text)
        for attempt in range(_ATTEMPTS):
            drawn = self._draw(secret, pieces, f"{seed} {attempt} {squash(secret.value)}")
            drawn = [
                new if piece.kind is not Kind.FORMAT and only in (None, piece.kind) else piece.text
                for piece, new in zip(pieces, drawn, strict=True)
            ]
            if squash("".join(drawn)) != squash(mention.text):
                break
        return drawn

    def text(self, secret: Secret, mention: Mention, seed: object, only: Kind | None = None) -> str:
        return "".join(self.draw(secret, mention, seed, only))

    def _cut(self, secret: Secret, text: str) -> list[Piece]:
        if _is_a_choice(secret):
            return [Piece(text, Kind.OTHER)]
        digit_kinds = iter(self._digit_kinds(secret, _digits_of(text)))
        peers = self._peers.get(secret.attribute, [])[:_MOST_PEERS]
        counts = Counter(
            word for peer in set(peers) for word in set(regex.findall(r"\p{L}+", fold(peer)))
        )
        common = {
            w for w, n in counts.items() if n >= max(_FEWEST_PEERS, _COMMON_WORD * len(peers))
        }
        pieces, in_domain = [], False
        for piece in _PIECE.findall(text):
            word = fold(piece)
            in_domain |= piece == "@"
            if piece in string.digits:
                kind = next(digit_kinds)
            elif secret.attribute == WORDING:
                is_own = any(one in secret.words for one in words(piece))
                kind = Kind.OTHER if is_own else Kind.FORMAT
            else:
                is_format = word in common or word in vocabulary.FORMAT_WORDS.get(
                    secret.attribute, ()
                )
                kind = Kind.OTHER if piece[0].isalpha() and not is_format else Kind.FORMAT
            pieces.append(Piece(piece, Kind.FORMAT if in_domain else kind))
        if all(piece.kind is Kind.FORMAT for piece in pieces):
            return [Piece(p.text, Kind.OTHER if p.text.isalnum() else p.kind) for p in pieces]
        return pieces

    def _digit_kinds(self, secret: Secret, digits: str) -> list[Kind]:
        if secret.attribute in ("date_of_birth", "age"):
            return [Kind.OTHER] * len(digits)
        peers = self._numbers[secret.attribute, len(digits)][:_MOST_PEERS]
        if len(peers) < _FEWEST_PEERS:
            is_prefix = [i == 0 and digit == "0" for i, digit in enumerate(digits)]
            return [Kind.FORMAT if prefix else Kind.RANDOM_DIGIT for prefix in is_prefix]
        return [
            Kind.FORMAT
            if all(peer[i] == digit for peer in peers)
            else Kind.OTHER
            if _follows_a_pattern(peers, i)
            else Kind.RANDOM_DIGIT
            for i, digit in enumerate(digits)
        ]

    def _draw(self, secret: Secret, pieces: Sequence[Piece], seed: str) -> list[str]:
        rng = random.Random(seed)
        if _is_a_choice(secret):
            return [rng.choice(self._choices(secret.attribute))]
        text = "".join(piece.text for piece in pieces)
        digits = iter(self._digits(secret, text, pieces, rng))
        return [
            next(digits)
            if piece.text in string.digits
            else piece.text
            if piece.kind is Kind.FORMAT
            else _word(secret, piece.text, random.Random(f"{seed} {fold(piece.text)}"))
            for piece in pieces
        ]

    def _choices(self, attribute: str) -> list[str]:
        if attribute not in self._known_choices:
            known = list(self._others.get(attribute, ()))
            is_enough = len(set(map(squash, known))) >= _ENOUGH_CHOICES
            self._known_choices[attribute] = known + (
                [] if is_enough else vocabulary.choices(attribute)
            )
        return self._known_choices[attribute]

    def _digits(
        self, secret: Secret, text: str, pieces: Sequence[Piece], rng: random.Random
    ) -> str:
        if secret.attribute == "date_of_birth":
            return _date_digits(text, rng)
        kinds = [piece.kind for piece in pieces if piece.text in string.digits]
        if secret.attribute == "age":
            return "".join(
                rng.choice("234567" if i == 0 else string.digits) for i in range(len(kinds))
            )
        # From the right, so that a number is the same with and without its country code.
        free = rng.choices(string.digits, k=64 + len(kinds))[: len(kinds)][::-1]
        peers = self._numbers[secret.attribute, len(kinds)]
        donor = rng.choice(peers) if len(peers) >= _FEWEST_PEERS else free
        return "".join(donor[i] if kind is Kind.OTHER else free[i] for i, kind in enumerate(kinds))


def _is_a_choice(secret: Secret) -> bool:
    return secret.attribute in DESCRIPTIVE and secret.attribute != "age"


def _digits_of(text: str) -> str:
    return "".join(piece for piece in _PIECE.findall(text) if piece in string.digits)


def _follows_a_pattern(numbers: Sequence[str], position: int) -> bool:
    """Whether numbers agree here more often than chance allows: all, or those that began alike."""

    def pairs(start: int, end: int) -> int:
        return sum(comb(n, 2) for n in Counter(number[start:end] for number in numbers).values())

    for start in range(max(0, position - 2), position + 1):
        alike = pairs(start, position)
        if alike and pairs(start, position + 1) / alike > 0.1 + 1.2 / sqrt(alike):
            return True
    return False


def _date_digits(text: str, rng: random.Random) -> str:
    """A date that exists, with as many digits in each part."""
    iso = _ISO_DATE.fullmatch(canonical("date_of_birth", text))
    month = int(iso[1]) if iso and not any(word in MONTHS for word in words(text)) else None
    year, new_month, day = rng.randint(1945, 2004), rng.randint(1, 12), rng.randint(1, 28)
    digits = ""
    for part in regex.findall(r"(?:19|20)\d\d|\d\d?", text, regex.ASCII):
        new = year if len(part) == 4 or int(part) > 31 else day
        if int(part) == month:
            new, month = new_month, None
        elif len(part) == 2 and new < 10 and regex.search(r"\p{L}{3}", text):
            new += 10  # beside a month's name, no zero is written
        digits += f"{new % 10 or 1}" if len(part) == 1 else f"{new:04}"[-len(part) :]
    return digits


def _word(secret: Secret, word: str, rng: random.Random) -> str:
    if secret.attribute == "date_of_birth":
        english = vocabulary.ENGLISH_MONTHS
        if word.capitalize() not in (*english, *(month[:3] for month in english)):
            return word
        new = rng.choice(english)[: 3 if len(word) == 3 and word != "May" else None]
    elif regex.match(r"\p{Han}", word):
        new = vocabulary.chinese(secret.attribute, len(word), rng)
    elif secret.attribute == "name":
        is_given = words(secret.value)[:1] == words(word)
        new = rng.choice(vocabulary.given_names() if is_given else vocabulary.family_names())
    elif secret.attribute == WORDING:
        new = rng.choice(vocabulary.common_words())
    elif len(word) > 2 and secret.attribute in ("street_address", "email", "online_handle"):
        pools = [vocabulary.family_names(), vocabulary.given_names(), vocabulary.common_words()]
        new = rng.choice(rng.choice(pools[: 1 if word.istitle() else None]))
    else:
        letters = rng.choices(string.ascii_lowercase, k=len(word))
        return "".join(n.upper() if o.isupper() else n for o, n in zip(word, letters, strict=True))
    return new.upper() if word.isupper() else new.lower() if word.islower() else new.capitalize()
