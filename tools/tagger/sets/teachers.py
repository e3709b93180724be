"""Labels names in text that nobody has labelled, with spaCy's pipelines as teachers.

A teacher is wrong about one name in eight. Where there is reason to doubt it, the span is marked
unsure, and training accepts either answer.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pri_engine.detect.lexicon import words
from pri_engine.detect.wordkinds import EVERYDAY, NAME, POPULAR_GIVEN, is_given, word_kind
from tools.tagger.sets.formats import Sentence

_WORD = re.compile(r"[^\W\d_]+")
_WITHIN_NAME = re.compile(r"[ '’-]|\. ?")
_PARTICLES = words("particle")
_FEWEST_VOTES = 3
_SURE_SHARE, _DOUBTFUL_SHARE = 0.6, 0.3
_LONGEST_ENDING = 5  # letters that a case ending adds to a name


class Entity(NamedTuple):
    start: int
    end: int
    is_person: bool


class Teacher:
    def __init__(self, pipeline: str) -> None:
        import spacy

        self._nlp = spacy.load(pipeline, enable=["ner"])

    def entities(self, texts: Sequence[str]) -> list[list[Entity]]:
        return [
            [Entity(e.start_char, e.end_char, e.label_ in ("PER", "PERSON")) for e in doc.ents]
            for doc in self._nlp.pipe(texts, batch_size=64)
        ]


def checked_by_lists(text: str, entities: list[Entity]) -> Sentence:
    """The teacher's answer, unsure wherever the lists of names and of words speak against it."""
    names: list[tuple[int, int]] = []
    unsure: list[tuple[int, int]] = []
    for start, end, is_person in entities:
        parts = _WORD.findall(text[start:end]) or [""]
        kinds = [word_kind(word.lower()) for word in parts]
        is_spelled_so = parts[0].istitle() and parts[-1].istitle() and len(parts) < 5
        if is_person:
            is_listed = len(parts) == 1 and kinds[0] & NAME and not kinds[0] & EVERYDAY
            is_sure = is_spelled_so and (is_given(kinds[0]) or is_listed)
            (names if is_sure else unsure).append((start, end))
        elif any(kind & POPULAR_GIVEN for kind in kinds[:2]) or (
            len(parts) <= 2 and kinds[-1] & NAME and not kinds[0] & EVERYDAY
        ):
            unsure.append((start, end))
    unsure += [
        word.span()
        for word in _WORD.finditer(text)
        if word_kind(word[0].lower()) & (NAME | EVERYDAY) in range(1, NAME + 1)
        and not any(entity.start <= word.start() < entity.end for entity in entities)
    ]
    # The lists of names hold many a short word of some language.
    unsure = [
        (start, end) for start, end in unsure if end - start > 3 and not text[start:end].islower()
    ]
    return Sentence(text, names, unsure, bool(entities))


class Votes:
    """How often each word of a sentence is taken for a name, over the sentence's translations."""

    def __init__(self, readings: Iterable[tuple[str, list[Entity]]]) -> None:
        self._seen: Counter[str] = Counter()
        self._named: Counter[str] = Counter()
        for text, entities in readings:
            people = " ".join(text[start:end] for start, end, is_person in entities if is_person)
            self._seen.update({word for word in _WORD.findall(text) if word[0].isupper()})
            self._named.update({word for word in _WORD.findall(people) if word[0].isupper()})
        self._has_entity = max(self._seen.values(), default=0) >= _FEWEST_VOTES

    def projected(self, text: str) -> Sentence:
        """Marks the names in any translation, inflected or not."""
        sure = [w for w, n in self._named.items() if n >= _FEWEST_VOTES if self._is(w, _SURE_SHARE)]
        doubtful = [word for word in self._named if self._is(word, _DOUBTFUL_SHARE)]
        names: list[tuple[int, int]] = []
        for start, end in _forms(text, sure):
            between = text[names[-1][1] : start] if names else ""
            is_joined = _WITHIN_NAME.fullmatch(between) or between.strip() in _PARTICLES
            names.append((names.pop()[0] if is_joined else start, end))
        unsure = [
            (start, end)
            for start, end in _forms(text, doubtful)
            if not any(first <= start < last for first, last in names)
        ]
        return Sentence(text, names, unsure, self._has_entity or bool(doubtful))

    def _is(self, word: str, share: float) -> bool:
        return self._named[word] >= share * self._seen[word]


def _forms(text: str, names: list[str]) -> Iterator[tuple[int, int]]:
    for word in _WORD.finditer(text):
        if word[0][0].isupper() and any(_is_form(word[0], name) for name in names):
            yield word.span()


def _is_form(word: str, name: str) -> bool:
    if len(name) < 3:
        return word == name
    stem = name[:-1] if len(name) > 3 and name[-1] in "aeioy" else name
    return word.startswith(stem) and len(word) <= len(name) + _LONGEST_ENDING
