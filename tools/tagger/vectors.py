"""What is known of each word before training: spaCy's fastText vectors, and jieba's counts."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pri_engine.detect.lexicon import HAN
from pri_engine.detect.tagger.features import CHINESE_WORD_LENGTHS

_LATIN = re.compile(rf"[^\W\d_{HAN}]{{1,24}}")
_CHINESE = re.compile(f"[{HAN}]{{1,{max(CHINESE_WORD_LENGTHS)}}}")
_MOST_WORDS = {"en": 250_000, "de": 130_000, "zh": 70_000}
_FEWEST_USES = 12
_WORD_CLASSES = "n nr nrt nrfg ns nt nz v vn a d m i l t".split()
_NAME_CLASSES = ("nr", "nrfg", "nrt", "ns")


class Entry(NamedTuple):
    uses: int
    word_class: str


@cache
def chinese_dictionary() -> dict[str, Entry]:
    lines = (files("jieba") / "dict.txt").read_text(encoding="utf-8").splitlines()
    entries = (line.split() for line in lines)
    return {
        word: Entry(int(uses), kind) for word, uses, kind in entries if _CHINESE.fullmatch(word)
    }


class _Vectors:
    def __init__(self, pipeline: str, *, has_case: bool = True) -> None:
        import spacy

        parts = "tok2vec tagger morphologizer parser senter attribute_ruler lemmatizer ner".split()
        blank = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}
        vocab = spacy.load(pipeline, exclude=[*parts, "tokenizer"], config=blank).vocab
        data = np.asarray(vocab.vectors.data, np.float32)
        data -= data.mean(axis=0)
        data /= np.linalg.norm(data, axis=1, keepdims=True) + 1e-6
        self._data = data.astype(np.float16)
        self.rows: dict[str, int] = {
            vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()
        }
        if not has_case:
            self.rows = {word.lower(): row for word, row in self.rows.items()} | self.rows

    def of(self, words: Sequence[str]) -> NDArray[np.float16]:
        """Each word's direction and how common it is, or zeros. Rows go from common to rare."""
        rows = np.array([self.rows.get(word, -1) for word in words])
        commonness = 1.2 - np.log(rows + 50) / math.log(len(self._data))
        known = np.column_stack([self._data[rows] * 4, commonness, np.full(len(rows), 0.5)])
        return np.asarray(known * (rows >= 0)[:, None], np.float16)


class WordKnowledge:
    def __init__(self, english: str, german: str, chinese: str) -> None:
        self._vectors = {
            "en": _Vectors(english, has_case=False),
            "de": _Vectors(german),
            "zh": _Vectors(chinese),
        }
        self._in_names: Counter[tuple[str, str, int]] = Counter(
            (character, entry.word_class, 0 if place == 0 else 2 if place == len(word) - 1 else 1)
            for word, entry in chinese_dictionary().items()
            if entry.word_class in _NAME_CLASSES
            for place, character in enumerate(word)
        )
        self._in_words = Counter("".join(chinese_dictionary()))
        self.words = sorted({*self._common_words()})

    def _common_words(self) -> Iterator[str]:
        for language, vectors in self._vectors.items():
            form = _CHINESE if language == "zh" else _LATIN
            ranked = list(vectors.rows)
            if language != "zh":  # whose rows are shared by many words
                ranked.sort(key=vectors.rows.__getitem__)
            lower = dict.fromkeys(word.lower() for word in ranked if form.fullmatch(word))
            yield from list(lower)[: _MOST_WORDS[language]]
        yield from (word for word, e in chinese_dictionary().items() if e.uses >= _FEWEST_USES)
        yield from self._in_words

    def of(self, words: Sequence[str]) -> NDArray[np.float16]:
        """One long row for each word. Training learns which few numbers of it to keep."""
        capitalised = [word.capitalize() if _LATIN.match(word) else "" for word in words]
        lower = [word if _LATIN.match(word) else "" for word in words]
        chinese = [word if _CHINESE.match(word) else "" for word in words]
        english, german = self._vectors["en"], self._vectors["de"]  # only the German have case
        parts = [english.of(lower), german.of(lower), german.of(capitalised)]
        counts = np.zeros((len(words), len(self._counts(""))), np.float16)
        for row, word in enumerate(chinese):
            if word:
                counts[row] = self._counts(word)
        return np.hstack([*parts, self._vectors["zh"].of(chinese), counts])

    def _counts(self, word: str) -> list[float]:
        """A word's class and frequency; how often a character opens, fills or ends a name."""
        uses, word_class = chinese_dictionary().get(word, Entry(0, ""))
        in_names = [self._in_names[word, kind, at] for kind in _NAME_CLASSES for at in range(3)]
        return [
            *(2.0 * (word_class == kind) for kind in _WORD_CLASSES),
            *(math.log1p(count) / 4 for count in (uses, self._in_words[word], *in_names)),
            *(3 * math.sqrt(count / (self._in_words[word] + 5)) for count in in_names),
        ]
