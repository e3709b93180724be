"""A person's name, in its parts."""

from functools import lru_cache
from typing import NamedTuple

import regex

from pri_engine.values.folding import UNSPACED, fold, squash
from pri_engine.values.wording import listed, spellings

_TITLES, _PARTICLES = listed("title"), listed("particle")
_GENERATIONS = {word: row[-1] for word, row in spellings("generation").items()}
_WORD = regex.compile(r"[\p{L}\p{M}\d]+(?:['-][\p{L}\p{M}\d]+)*")
_UNSPACED = regex.compile(rf"[{UNSPACED}]")


class Name(NamedTuple):
    """Folded. A name of one word has only `family`."""

    given: str
    middle: tuple[str, ...]
    family: tuple[str, ...]
    """With its particles, as in van der Sluys."""
    generation: str = ""

    @property
    def words(self) -> list[str]:
        return [word for word in (self.given, *self.middle, *self.family) if word]

    @property
    def parts(self) -> set[str]:
        """What can stand for the person alone, squashed."""
        pieces = {piece for word in self.words for piece in (word, *word.split("-"))}
        particles = _PARTICLES - {*self.family[-1:]}  # Das and Le are names too
        return {part for part in map(squash, pieces - particles) if len(part) > 1}


def is_unspaced(text: str) -> bool:
    return not text.isascii() and bool(_UNSPACED.search(text))


def generation(word: str) -> str:
    return _GENERATIONS.get(word, "")


@lru_cache(maxsize=1024)
def read_name(value: str) -> Name:
    """Takes "Dr. Maya R. Okafor Jr." and "Okafor, Maya"."""
    sections = [_WORD.findall(section) for section in fold(value).split(",")]
    everything = [word for section in sections for word in section]
    suffix = next((word for word in everything[2:] if generation(word)), "")
    kept = [[word for word in section if word != suffix] for section in sections]
    kept = [section for section in map(_without_titles, kept) if section] or [everything or [""]]
    if len(kept) > 1:
        family, (given, *middle) = kept[0], kept[1]
        return Name(given, tuple(middle), tuple(family), generation(suffix))
    own = kept[0]
    at = next((at for at, word in enumerate(own) if at and word in _PARTICLES), len(own) - 1)
    return Name(own[0] if at else "", tuple(own[1:at]), tuple(own[at:]), generation(suffix))


def _without_titles(section: list[str]) -> list[str]:
    own = [word for word in section if word not in _TITLES]
    return own[1:] if len(own) > 2 and own[0] in listed("doubtful_title") else own


def canonical_name(value: str) -> str:
    name = read_name(value)
    return squash("".join(name.words)) + name.generation
