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
_MOST_WORDS = {"en": 220_000, "de": 130_000, "zh": 70_000}
_FEWEST_USES = 12
_ROW_LENGTH = 4
_SAMPLED_ROWS = 50_000
_WORD_CLASSES = "n nr nrt nrfg ns nt nz v vn a d m i l t".split()
_NAME_CLASSES = ("nr", "nrfg", "nrt", "ns")


class Entry(NamedTuple):
    uses: int
    word_class: str


class Known(NamedTuple):
    """One long row for each word or piece. Training learns which few numbers of it to keep."""

    keys: list[str]
    rows: NDArray[np.float16]


@cache
def chinese_dictionary() -> dict[str, Entry]:
    lines = (files("jieba") / "dict.txt").read_text(encoding="utf-8").splitlines()
    entries = (line.split() for line in lines)
    return {
        word: Entry(int(uses), kind) for word, uses, kind in entries if _CHINESE.fullmatch(word)
    }


def main_directions(table: NDArray[np.float32], size: int) -> NDArray[np.float32]:
    """The rows, centred and of equal length, along their first principal components."""
    table -= table.mean(axis=0)
    table *= _ROW_LENGTH / (np.sqrt(np.einsum("ij,ij->i", table, table))[:, None] + 1e-6)
    if size >= table.shape[1]:
        return table
    sample = table[:: len(table) // _SAMPLED_ROWS + 1]
    directions = np.linalg.eigh(sample.T @ sample)[1][:, -size:]
    return np.asarray(table @ np.ascontiguousarray(directions), np.float32)


def commonness(rows: NDArray[np.int64], count: int) -> NDArray[np.float64]:
    """In every table, the rows go from common to rare."""
    return np.asarray(1.2 - np.log(rows + 50) / math.log(count), np.float64)


class _Vectors:
    def __init__(self, pipeline: str, size: int, *, has_case: bool = True) -> None:
        import spacy

        parts = "tok2vec tagger morphologizer parser senter attribute_ruler lemmatizer ner".split()
        blank = {"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}}
        vocab = spacy.load(pipeline, exclude=[*parts, "tokenizer"], config=blank).vocab
        self._data = main_directions(np.asarray(vocab.vectors.data), size).astype(np.float16)
        self.rows: dict[str, int] = {
            vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()
        }
        if not has_case:
            self.rows = {word.lower(): row for word, row in self.rows.items()} | self.rows

    def of(self, words: Sequence[str]) -> NDArray[np.float16]:
        """Each word's direction and how common it is, or zeros."""
        rows = np.array([self.rows.get(word, -1) for word in words])
        counts = np.column_stack([commonness(rows, len(self._data)), np.full(len(rows), 0.5)])
        known = np.hstack([self._data[rows], counts.astype(np.float16)])
        known[rows < 0] = 0
        return known


class _Sources:
    def __init__(self) -> None:
        self._vectors = {
            "en": _Vectors("en_core_web_lg", 300, has_case=False),
            "de": _Vectors("de_core_news_lg", 128),
            "zh": _Vectors("zh_core_web_md", 300),
        }
        self._in_names: Counter[tuple[str, str, int]] = Counter(
            (character, entry.word_class, 0 if place == 0 else 2 if place == len(word) - 1 else 1)
            for word, entry in chinese_dictionary().items()
            if entry.word_class in _NAME_CLASSES
            for place, character in enumerate(word)
        )
        self._in_words = Counter("".join(chinese_dictionary()))
        self._words = sorted({*self._common_words()})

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

    def latin(self) -> Known:
        words = list(filter(_LATIN.match, self._words))
        english, german = self._vectors["en"], self._vectors["de"]  # only the German have case
        parts = [english.of(words), german.of(words), german.of(list(map(str.capitalize, words)))]
        return Known(words, np.hstack(parts))

    def chinese(self) -> Known:
        words = list(filter(_CHINESE.match, self._words))
        counts = np.array(list(map(self._counts, words)), np.float16)
        return Known(words, np.hstack([self._vectors["zh"].of(words), counts]))

    def _counts(self, word: str) -> list[float]:
        """A word's class and frequency; how often a character opens, fills or ends a name."""
        uses, word_class = chinese_dictionary().get(word, Entry(0, ""))
        in_names = [self._in_names[word, kind, at] for kind in _NAME_CLASSES for at in range(3)]
        return [
            *(2.0 * (word_class == kind) for kind in _WORD_CLASSES),
            *(math.log1p(count) / 4 for count in (uses, self._in_words[word], *in_names)),
            *(3 * math.sqrt(count / (self._in_words[word] + 5)) for count in in_names),
        ]


def word_knowledge() -> dict[str, Known]:
    sources = _Sources()
    return {"latin": sources.latin(), "chinese": sources.chinese()}
