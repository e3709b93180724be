"""One text, normalised and tokenised once, with the listed phrases that it holds."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import wraps
from itertools import accumulate, compress, count, pairwise, starmap
from typing import Any, NamedTuple, TypeVar

from pri_engine.detect.lexicon import TAGS, TOKEN, Tree, phrase_tree, stem, words, words_in
from pri_engine.detect.list_choice import further_languages_in
from pri_engine.detect.normalize import normalized

T = TypeVar("T")

_ASCII_TOKEN = re.compile(r"([a-z]+|[0-9]+)")  # the same tokens, found sooner
_CAMEL_HUMP = re.compile(r"[A-Z](?<=[a-z]{3}[A-Z])")
_WITHIN_PHRASE = frozenset(
    ("", " ", "-", "'", "_", ".", "/", ". ", "' ", "  ", "\n", " / ", " & ", "°", "° ")
)
_ENDS_SENTENCE = re.compile(r"[\n\f!?;。]|\.[\"')\]]{0,3}\s")
_AFTER_ORDINAL = words("after_ordinal")
_NO_TAGS: frozenset[str] = frozenset()
_DIGIT_GAP = 4  # characters
_WRAPPED_LINE = 8  # tokens


class Term(NamedTuple):
    """A listed phrase: the tokens from `first` up to, not including, `stop`."""

    first: int
    stop: int
    tags: frozenset[str]


class Passage:
    """Offsets here count characters of the normalised `text`; `source` maps them back."""

    def __init__(self, original: str) -> None:
        self.source = normalized(original)
        self.text = self.source.text
        self.lower = self.text.lower()
        parts = self._split()
        offsets = list(accumulate(map(len, parts)))
        self.words = parts[1::2]
        self._count = len(self.words)
        self.gaps = parts[0::2]
        """`gaps[i]` lies before `words[i]`, and the last one ends the text."""
        self.starts = offsets[0:-1:2]
        self.ends = offsets[1::2]
        self.terms: list[Term] = []
        self.tagged: dict[str, list[Term]] = {}
        self.term_at: dict[int, Term] = {}
        self.term_before: dict[int, Term] = {}
        self.name_tokens: Collection[int] = ()
        """Set by the tagger, for the rules that ask whose a value is."""
        self.memo: dict[object, Any] = {}
        self._bounds: list[int] = []
        self.languages: tuple[str, ...] = ()
        """Those whose lists apply here, beside the ones that apply in any text."""
        if further := further_languages_in(self.words, self.gaps, self.sentences):
            self.languages, self._bounds = further, []  # their abbreviations end no sentence
        self._match_phrases()

    def _split(self) -> list[str]:
        if not _CAMEL_HUMP.search(self.text):
            return (_ASCII_TOKEN if self.lower.isascii() else TOKEN).split(self.lower)
        parts: list[str] = []
        done = 0
        for cut in [*(hump.start() for hump in _CAMEL_HUMP.finditer(self.text)), len(self.text)]:
            piece = TOKEN.split(self.lower[done:cut])
            parts += piece[1:] if parts else piece  # a cut lies between letters: one empty gap
            done = cut
        return parts

    def _match_phrases(self) -> None:
        """The longest phrase at each token, unless it lies inside a longer one."""
        found = self._phrases(phrase_tree(), self.words)
        if self.languages:
            found = self._with_further_phrases(found)
        reach = 0
        for term in found:
            if term.stop > reach:
                reach = term.stop
                self.term_at[term.first] = self.term_before[term.stop] = term
                self.terms.append(term)
                for tag in term.tags:
                    self.tagged.setdefault(tag, []).append(term)

    def _phrases(self, tree: Tree, tokens: list[str]) -> list[Term]:
        found = []
        gaps, total = self.gaps, len(tokens)
        for first, node in enumerate(map(tree.get, tokens)):
            if node is None:
                continue
            stop = index = first + 1
            tags = node.get(TAGS)
            while index < total and tokens[index] in node and gaps[index] in _WITHIN_PHRASE:
                node = node[tokens[index]]
                index += 1
                if TAGS in node:
                    stop, tags = index, node[TAGS]
            if tags:
                found.append(Term(first, stop, tags))
        return found

    def _with_further_phrases(self, found: list[Term]) -> list[Term]:
        """Where both have a phrase, the text's own language says what it means."""
        own: dict[tuple[int, int], frozenset[str]] = {}
        for code in self.languages:
            stems = [stem(code, word) for word in self.words]
            for first, stop, tags in self._phrases(phrase_tree(code), stems):
                own[first, stop] = tags.union(own.get((first, stop), ()))
        tags_of = {(first, stop): tags for first, stop, tags in found} | own
        longest_first = sorted(tags_of, key=lambda span: (span[0], -span[1]))
        return [Term(*span, tags_of[span]) for span in longest_first]

    def listed(self, *classes: str) -> frozenset[str]:
        """The words of these classes, in the languages of this text."""
        return words_in(self.languages, *classes)

    def word(self, index: int) -> str:
        """The lower-case token, or "" beyond either end."""
        return self.words[index] if 0 <= index < self._count else ""

    def cased(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]

    def capitalised(self, index: int) -> bool:
        return self.text[self.starts[index]].isupper()

    def next_word(self, index: int) -> str:
        """The token at `index`, if only a space or a hyphen parts it from the one before."""
        return self.word(index) if self.gaps[index] in (" ", "-", "") else ""

    def previous_word(self, index: int) -> str:
        """The token before `index`, if only a space or a hyphen lies between."""
        return self.word(index - 1) if self.gaps[index] in (" ", "-", "") else ""

    def span(self, first: int, stop: int) -> tuple[int, int]:
        return self.starts[first], self.ends[stop - 1]

    def tokens_in(self, start: int, end: int) -> range:
        """The tokens that overlap these characters."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))

    def having(self, tag: str) -> Sequence[Term]:
        return self.tagged.get(tag, ())

    def terms_in(self, first: int, stop: int) -> Iterator[Term]:
        """The terms that start at one of these tokens."""
        return filter(None, map(self.term_at.get, range(first, stop)))

    def tags_at(self, index: int) -> frozenset[str]:
        term = self.term_at.get(index)
        return term.tags if term else _NO_TAGS

    def tags_before(self, index: int) -> frozenset[str]:
        term = self.term_before.get(index)
        return term.tags if term else _NO_TAGS

    def sentence(self, index: int) -> range:
        """The tokens of the sentence, or line, that holds this token."""
        bounds = self._bounds = self._bounds or _sentence_bounds(self)
        after = bisect_right(bounds, index, hi=len(bounds) - 1)
        return range(bounds[after - 1], bounds[after])

    def sentences(self) -> Iterator[range]:
        self._bounds = self._bounds or _sentence_bounds(self)
        return starmap(range, pairwise(self._bounds))


def shared(analysis: Callable[[Passage], T]) -> Callable[[Passage], T]:
    """Compute an analysis once per passage, however many recognizers ask for it."""

    @wraps(analysis)
    def once(passage: Passage) -> T:
        result: T | None = passage.memo.get(analysis)
        if result is None:
            result = passage.memo[analysis] = analysis(passage)
        return result

    return once


def _sentence_bounds(passage: Passage) -> list[int]:
    bounds = [0]
    tokens = passage.words
    for index, gap in enumerate(passage.gaps[1:-1], 1):
        if gap in (" ", ", ", "") or not _ENDS_SENTENCE.search(gap):
            continue
        before = tokens[index - 1]
        if gap == ". " and _is_abbreviated(passage, before, tokens[index]):
            continue
        is_wrapped = gap in ("\n", " \n", "\n ") and index - bounds[-1] >= _WRAPPED_LINE
        if is_wrapped and not passage.capitalised(index) and ":" not in passage.gaps[index + 1]:
            continue
        bounds.append(index)
    return [*bounds, len(tokens)]


def _is_abbreviated(passage: Passage, word: str, following: str) -> bool:
    """Whether a full stop after this word leaves the sentence open: "Dr.", "J.", "3. Mai"."""
    if word.isdigit():
        return following in _AFTER_ORDINAL
    return word in passage.listed("abbreviation") or len(word) == 1


@shared
def numbers(passage: Passage) -> list[int]:
    """The tokens that are digits."""
    return list(compress(count(), map(str.isdigit, passage.words)))


@shared
def longest_number(passage: Passage) -> int:
    """The most digits that stand close together: a cheap bound on which formats could match."""
    longest = run = reach = 0
    for index in numbers(passage):
        run = run if passage.starts[index] - reach <= _DIGIT_GAP else 0
        run += len(passage.words[index])
        longest, reach = max(longest, run), passage.ends[index]
    return longest
