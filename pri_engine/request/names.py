"""Whether a text holds a person's name: whole, in part, or not at all."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import IntEnum

import regex

from pri_engine.request.spelling import END, START, compiled

_TITLES = frozenset("mr mrs ms miss mx dr prof sir dame herr frau jr sr ii iii phd md".split())
_PARTICLES = frozenset(
    "al bin da de del della den der di dos du el la le ten ter van von zu".split()
)
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['-][\p{L}\p{M}]+)*")
_HYPHEN_BEFORE = regex.compile(r"(?<=\p{L}-)")
_HYPHEN_AFTER = regex.compile(r"-\p{Lu}")
_NAME_AFTER = regex.compile(r" \p{Lu}\p{Ll}+\b(?!:)")


class Sighting(IntEnum):
    NONE = 0
    PARTIAL = 1
    WHOLE = 2


def name_pattern(name: str) -> "SpacedName | UnspacedName":
    """`name` and all texts are in their plain spelling."""
    return UnspacedName(name) if regex.search(_UNSPACED, name) else SpacedName(name)


class SpacedName:
    def __init__(self, name: str) -> None:
        family, _, given = name.partition(",")
        words = _words(f"{given} {family}") or [name.strip()]
        self._words = [word.lower() for word in words]
        surname_at = next(
            (i for i, word in enumerate(self._words) if i and word in _PARTICLES), len(words) - 1
        )
        first, middles = _spelled(words[0]), words[1:surname_at]
        last = r"\s+".join(map(_spelled, words[surname_at:]))
        # A middle name may be left out or cut to its initial. If none is known, any initial fits.
        middle = "".join(rf"(?:[\s-]+(?:{_spelled(one)}|{one[0]}\.?))?" for one in middles)
        middle = middle or r"(?:\s+\p{L}\.?){0,2}"
        # One word, or an initial and a surname, fits too many people to count as whole.
        self._can_be_whole = len(words) > 1 and len(words[0]) > 1
        self._forward = compiled(rf"{START}{first}{middle}[\s-]+{last}{END}")
        self._backward = compiled(rf"{START}{last}(?:\s*[,/]\s*|[ \t]+){first}{middle}{END}")
        self._handle = compiled(rf"{START}{first}[._]?{last}(?!\p{{L}})")
        parts = {part for word in words for part in (word, *word.split("-")) if len(part) > 1}
        parts = {part for part in parts if part.lower() not in _PARTICLES} or set(words)
        self._part = compiled(f"{START}(?:{'|'.join(map(_spelled, sorted(parts)))}){END}")

    def look(self, text: str, detected: Sequence[str]) -> Sighting:
        """`detected` holds the names that the detectors found in the record."""
        parts = list(self._part.finditer(text))
        if self._can_be_whole and parts and self._stands_whole(text):
            return Sighting.WHOLE
        if len(self._words) > 1 and self._handle.search(text):
            return Sighting.PARTIAL
        names = [[word.lower() for word in _words(name)] for name in detected]
        all_lower_case = text.islower()
        for word in {part[0] for part in parts}:
            around = [name for name in names if word.lower() in name]
            reads_as_name = not word.islower() or around or all_lower_case
            if reads_as_name and not self._belongs_to_others(word, parts, text, detected):
                return Sighting.PARTIAL
        return Sighting.NONE

    def _stands_whole(self, text: str) -> bool:
        if any(not _hyphenated(text, match) for match in self._forward.finditer(text)):
            return True
        # "Ben Okafor, Maya Lin" is two other people.
        return any(
            not _hyphenated(text, match) and not _NAME_AFTER.match(text, match.end())
            for match in self._backward.finditer(text)
        )

    def _belongs_to_others(
        self, word: str, parts: Sequence[regex.Match[str]], text: str, detected: Sequence[str]
    ) -> bool:
        """Whether a given name only ever starts someone else's full name.

        A surname never does: "Bob Okafor" may be Robert, or a relative who mentions him.
        """
        if word.lower() == self._words[-1]:
            return False
        others = [name for name in detected if self._is_another_person(_words(name.lower()))]
        return all(
            any(
                text.startswith(name[name.find(word) :], part.start())
                for name in others
                if word in name
            )
            for part in parts
            if part[0] == word
        )

    def _is_another_person(self, words: Sequence[str]) -> bool:
        if len(words) < 2 or len(words[-1]) < 2:
            return False
        return not any(_nearly(words[-1], own) for own in self._words)


class UnspacedName:
    """A Chinese or Japanese name has no edges, so the detectors say where it ends."""

    def __init__(self, name: str) -> None:
        self._name = "".join(name.split())
        self._anywhere = compiled(r"\s?".join(map(regex.escape, self._name)))
        self._alone = compiled(f"(?<!{_UNSPACED}){self._anywhere.pattern}(?!{_UNSPACED})")
        surname, given = map(regex.escape, (self._name[0], self._name[1:]))
        titled = f"{surname}(?:先生|女士|小姐|太太)"
        self._part = compiled(f"{titled}|{given}" if len(self._name) > 2 else titled)

    def look(self, text: str, detected: Sequence[str]) -> Sighting:
        if not self._anywhere.search(text):
            return Sighting.PARTIAL if self._part.search(text) else Sighting.NONE
        names = ["".join(name.split()) for name in detected]
        if self._name in names or self._alone.search(text):
            return Sighting.WHOLE
        # Two characters may be an ordinary word, or the start of a longer name.
        in_doubt = len(self._name) < 3 or any(self._name in name for name in names)
        return Sighting.PARTIAL if in_doubt else Sighting.WHOLE


def _words(name: str) -> list[str]:
    return [word for word in _WORD.findall(name) if word.lower() not in _TITLES]


def _spelled(word: str) -> str:
    """O'Brien is also OBrien, and Jean-Luc also Jean Luc."""
    joints = {"'": "['\\s]?", "-": "[\\s-]?"}
    return "'?".join(
        "".join(joints.get(char) or regex.escape(char) for char in half)
        for half in (word[:1], word[1:])
        if half
    )


def _hyphenated(text: str, match: regex.Match[str]) -> bool:
    """Whether the name is only part of a double name."""
    return bool(_HYPHEN_BEFORE.match(text, match.start()) or _HYPHEN_AFTER.match(text, match.end()))


def _nearly(one: str, other: str) -> bool:
    return abs(len(one) - len(other)) <= 1 and SequenceMatcher(None, one, other).ratio() >= 0.75
