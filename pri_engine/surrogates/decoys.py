"""What a stranger's value could have been, in the corpus that a value comes from."""

import random
from collections.abc import Iterable, Mapping, Sequence

from pri_engine import lang
from pri_engine.attributes import about
from pri_engine.surrogates.dates import any_birth_date
from pri_engine.surrogates.digits import FEWEST_PEERS, Digits
from pri_engine.surrogates.draws import Ring
from pri_engine.surrogates.pieces import PROSE, PieceKind, ValuePiece, cut, digits_of, is_digit
from pri_engine.surrogates.words import Vocabulary
from pri_engine.values import canonical, fold, squash
from pri_engine.values.date_words import month_of
from pri_engine.values.dates import read_dates

_ENOUGH_CHOICES = 20
_LONGEST_CODE = 3
_ATTEMPTS = 8
_ENOUGH_RANDOM_DIGITS = 2
_DRAWS_FOR_A_DECOY = 4
_ADULT = range(18, 80)


class Surrogates:
    """Learns each attribute's format and words from other people's values.

    Each method takes an attribute, a value, and `text`: the value as one mention spells it.
    """

    def __init__(
        self,
        others: Mapping[str, Sequence[str]],
        erased: Iterable[tuple[str, str]] = (),
        texts: Sequence[str] = (),
    ) -> None:
        """`others` has the values that stay, by attribute, and `texts` their records.

        `erased` are attributes with values. They show a format, but lend no word to a surrogate.
        """
        self._others = others
        values = {attribute: list(own) for attribute, own in others.items()}
        for attribute, value in erased:
            values.setdefault(attribute, []).append(value)
        self._values, self._digits = values, Digits(values)
        self._words = Vocabulary(others, values.get("name", ()), texts)
        self._taken: dict[str, set[str]] = {}
        self._choices: dict[tuple[str, bool], Ring] = {}
        self._pieces: dict[tuple[str, str, str], list[ValuePiece]] = {}
        dates = (read_dates(value) for value in others.get("date_of_birth", ()))
        years = [readings[0].year for readings in dates if readings and readings[0].year > 100]
        self._years = Ring(map(str, years) if len(set(years)) >= FEWEST_PEERS else ())

    def knows_format(self, attribute: str, value: str) -> bool:
        """Whether enough values were seen to tell format from chance."""
        if _is_a_choice(attribute):
            return len(set(self._others.get(attribute, ()))) >= _ENOUGH_CHOICES
        return bool(self._digits.peers(attribute, value))

    def pieces(self, attribute: str, value: str, text: str) -> list[ValuePiece]:
        """The mention, cut into digits, words and format."""
        if (key := (attribute, value, text)) not in self._pieces:
            self._pieces[key] = self._cut(*key)
        return self._pieces[key]

    def draw(
        self, attribute: str, value: str, text: str, seed: object, only: PieceKind | None = None
    ) -> list[str]:
        """A text for each piece, or for `only` those of one kind.

        One seed gives one surrogate, however the value is spelled. It is nobody's identifier.
        """
        for attempt in range(_ATTEMPTS):
            own_seed = f"{seed} {attempt}"
            whole = self._draw(attribute, value, value, own_seed, only)
            if self._is_free(attribute, value, "".join(whole)):
                break
        return whole if text == value else self._draw(attribute, value, text, own_seed, only)

    def text(
        self, attribute: str, value: str, text: str, seed: object, only: PieceKind | None = None
    ) -> str:
        return "".join(self.draw(attribute, value, text, seed, only))

    def decoys(self, attribute: str, value: str, text: str, seed: object, count: int) -> list[str]:
        """Up to `count` different values, each as likely as the true one to a stranger.

        Random digits are the fairest thing to change, so where there are some, nothing else does.
        An email that is only its owner's name has no decoys: the name gives it away.
        """
        pieces = self.pieces(attribute, value, text)
        digits = sum(piece.kind is PieceKind.RANDOM_DIGIT for piece in pieces)
        follows_name = any(self._words.is_from_a_name(attribute, piece.text) for piece in pieces)
        only = PieceKind.RANDOM_DIGIT if digits >= _ENOUGH_RANDOM_DIGITS or follows_name else None
        found: dict[str, None] = {}
        for number in range(_DRAWS_FOR_A_DECOY * count if digits or not only else 0):
            decoy = self.text(attribute, value, text, (seed, number), only)
            if squash(decoy) != squash(text) and len(found := found | {decoy: None}) == count:
                break
        return list(found)

    def _cut(self, attribute: str, value: str, text: str) -> list[ValuePiece]:
        if _is_a_choice(attribute):
            return [ValuePiece(text, PieceKind.OTHER)]
        maker = about(attribute).surrogate
        digit_kinds = iter(self._digits.kinds(attribute, value, text))
        pieces: list[ValuePiece] = []
        in_domain = False
        for piece in cut(text):
            in_domain |= piece == "@" and maker == "email"
            if is_digit(piece):
                kind = PieceKind.OTHER if maker in ("birth_date", "age") else next(digit_kinds)
            elif maker == "birth_date":
                is_ordinal = piece.isascii() and pieces and is_digit(pieces[-1].text)
                is_own = piece.isalpha() and (is_ordinal or month_of(fold(piece)))
                kind = PieceKind.OTHER if is_own else PieceKind.FORMAT
            elif piece[0].isalpha() and not self._words.is_format(attribute, value, piece):
                kind = PieceKind.OTHER
            else:
                kind = PieceKind.FORMAT
            pieces.append(ValuePiece(piece, PieceKind.FORMAT if in_domain else kind))
        if all(kind is PieceKind.FORMAT for _, kind in pieces):
            return [ValuePiece(own, PieceKind.OTHER if own.isalpha() else k) for own, k in pieces]
        return pieces

    def _draw(
        self, attribute: str, value: str, text: str, seed: str, only: PieceKind | None
    ) -> list[str]:
        pieces, maker = self.pieces(attribute, value, text), about(attribute).surrogate
        own_seed = f"{seed} {canonical(attribute, value)}"
        rng = random.Random(own_seed)
        if only is PieceKind.RANDOM_DIGIT and all(kind is not only for _, kind in pieces):
            return [piece.text for piece in pieces]
        if _is_a_choice(attribute):
            return [self._choices_for(attribute, _is_a_code(value)).draw(rng)]
        if maker == "birth_date" and (speller := any_birth_date(value, rng, self._years)):
            new = cut(speller(text))
            return new if len(new) == len(pieces) else ["".join(new), *[""] * (len(pieces) - 1)]
        if maker == "age":
            digits = iter(_age(digits_of(text), rng))
        else:
            digits = iter(self._digits.draw(attribute, value, text, own_seed, only))
        drawn = []
        for piece, kind in pieces:
            digit = next(digits) if is_digit(piece) else ""
            # A check digit changes with the rest, whatever its kind.
            if kind is PieceKind.FORMAT or not (digit or only in (None, kind)):
                drawn.append(piece)
            else:
                drawn.append(digit or self._words.draw(attribute, value, piece, seed))
        return drawn

    def _is_free(self, attribute: str, value: str, new: str) -> bool:
        if squash(new) == squash(value):
            return False
        if attribute == PROSE or about(attribute).is_descriptive:
            return True
        if attribute not in self._taken:
            self._taken[attribute] = set(map(squash, self._values.get(attribute, ())))
        return squash(new) not in self._taken[attribute]

    def _choices_for(self, attribute: str, is_code: bool) -> Ring:
        """A town gets a town, and a state's code another code."""
        if (key := (attribute, is_code)) not in self._choices:
            known = list(self._others.get(attribute, ()))
            if len(set(map(squash, known))) < _ENOUGH_CHOICES:
                known += sorted(lang.words("surrogates", attribute))
            alike = [one for one in known if _is_a_code(one) == is_code]
            self._choices[key] = Ring(alike if len(set(alike)) >= FEWEST_PEERS else known)
        return self._choices[key]


def _is_a_code(value: str) -> bool:
    return value.isupper() and len(value) <= _LONGEST_CODE


def _is_a_choice(attribute: str) -> bool:
    """One of a few words or phrases, as a faith or a town is."""
    info = about(attribute)
    return info.is_descriptive and info.compare in ("words", "region")


def _age(digits: str, rng: random.Random) -> str:
    if len(digits) == 2:
        return str(rng.choice(_ADULT if int(digits) in _ADULT else range(10, 100)))
    return digits[:-1] + rng.choice("123456789")
