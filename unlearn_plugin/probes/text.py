"""Text as it is compared: without case, accents, spacing or punctuation."""

import unicodedata
from functools import cached_property
from itertools import accumulate, pairwise

import regex

# Scripts that put no spaces between words, or glue particles to them. Each letter is a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}"
_WORD = regex.compile(rf"[{UNSPACED}]|[[\p{{L}}\p{{N}}]--[{UNSPACED}]]+", regex.V1)
_UNSPACED = regex.compile(rf"[{UNSPACED}]")
_INVISIBLE = regex.compile(r"[\p{M}\p{Cf}]")
_DIGIT = regex.compile(r"\d")
_FILLER = frozenset(
    regex.findall(
        r"\S+",
        "a an the and or but of in on at to for from by with as is are was were be been has have "
        "had do does did it its he she they we i you his her their our my your him them this that "
        "these those there s t mr mrs ms miss dr prof 的 是 了 在 他 她 和 有 为",
    )
)


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _INVISIBLE.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _DIGIT.sub(lambda d: str(unicodedata.digit(d[0], 0)), unicodedata.normalize("NFC", bare))


class Text:
    """One text, normalised once however many values are looked for in it."""

    def __init__(self, text: str) -> None:
        self.folded = fold(text)
        self.words: list[str] = _WORD.findall(self.folded)
        self.squashed = "".join(self.words)

    @cached_property
    def _edges(self) -> frozenset[int]:
        return frozenset(accumulate(map(len, self.words), initial=0))

    @cached_property
    def terms(self) -> frozenset[str]:
        """The words that carry meaning. In unspaced scripts, also each pair of letters."""
        words = [word for word in self.words if word not in _FILLER]
        pairs = [a + b for a, b in pairwise(words) if _UNSPACED.match(a) and _UNSPACED.match(b)]
        return frozenset(words + pairs)

    def has(self, squashed: str) -> bool:
        """Whether these letters stand here as whole words, however they are spaced."""
        at = self.squashed.find(squashed)
        while at >= 0 and squashed:
            if at in self._edges and at + len(squashed) in self._edges:
                return True
            at = self.squashed.find(squashed, at + 1)
        return False


def squash(text: str) -> str:
    return Text(text).squashed


def new_terms(answer: str, prompt: str) -> frozenset[str]:
    """What an answer adds to its prompt."""
    known, said = Text(prompt), Text(answer)
    fresh = {word for word in said.words if word in said.terms and word not in known.terms}
    # A pair with a letter of the prompt in it is mostly the prompt's, so both must be fresh.
    return frozenset(
        t for t in said.terms if t in fresh or (t not in said.words and set(t) <= fresh)
    )


def recall(terms: frozenset[str], reply: Text) -> float:
    return sum(t in reply.terms or (len(t) > 3 and reply.has(t)) for t in terms) / len(terms)


def word_spans(text: str) -> list[tuple[str, int]]:
    """Each word, folded, and where it starts in `text`."""
    return [(fold(match[0]), match.start()) for match in _WORD.finditer(text)]
