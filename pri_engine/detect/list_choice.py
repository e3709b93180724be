"""Which languages' lists to apply to a text.

A cue in one language is an everyday word in another: "sin" is a Canadian number and Spanish for
"without". So most lists apply only where a sentence has words of their language. A language
identifier would not do here, since a single key such as "cognome:" has to be enough.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from pri_engine.detect.lexicon import (
    SHORTEST_STEM,
    TAGS,
    derived,
    further_languages,
    listed_tokens,
    phrase_tree,
    stem,
    unaccented,
    words,
    words_in,
)

_ENOUGH = 3  # words of a language, whatever else the sentence holds
_AFTER_A_WORD = frozenset(" '.,:_")
_AFTER_A_KEY = (":", " :", "=", '":', "':", "**:")


@cache
def everyday_words() -> frozenset[str]:
    """Words of the languages whose lists always apply."""
    # Those lists also hold the "de" of a name and the "et" of "et al", which do tell.
    borrowed = words_in(further_languages(), "common", "street_before") - words("german")
    borrowed -= {word for word, node in phrase_tree().items() if TAGS in node}
    return derived("english_frequent") | (listed_tokens() - borrowed)


@cache
def _stems_by_opening() -> dict[str, set[tuple[str, str]]]:
    stems = defaultdict(set)
    for code in further_languages():
        for token in filter(str.isalpha, listed_tokens(code)):
            own = stem(code, token)
            stems[own[:SHORTEST_STEM]].add((code, own))
    return dict(stems)


@lru_cache(maxsize=50_000)
def languages_of_word(word: str) -> frozenset[str]:
    """The further languages whose lists hold some form of this word."""
    listed = _stems_by_opening().get(unaccented(word)[:SHORTEST_STEM], ())
    return frozenset(code for code, own in listed if stem(code, word) == own)


def further_languages_in(
    tokens: Sequence[str], gaps: Sequence[str], sentences: Callable[[], Iterable[range]]
) -> tuple[str, ...]:
    """The likeliest language of each sentence, and all of them where it is a tie."""
    telling = {w for w in set(tokens) - everyday_words() if len(w) > 1 and languages_of_word(w)}
    if not telling:
        return ()
    winners = [
        _likeliest(tokens[s.start : s.stop], gaps[s.start + 1 : s.stop + 1], telling)
        for s in sentences()
        if not telling.isdisjoint(tokens[s.start : s.stop])
    ]
    chosen: set[str] = set()
    for tied in sorted(winners, key=len):
        if chosen.isdisjoint(tied):
            chosen |= tied
    return tuple(sorted(chosen))


def _likeliest(tokens: Sequence[str], gaps_after: Sequence[str], telling: set[str]) -> set[str]:
    own: dict[str, int] = defaultdict(int)
    shared: dict[str, int] = defaultdict(int)
    everyday, listed = 0, everyday_words()
    for word, gap in zip(tokens, gaps_after, strict=True):
        is_fragment = len(word) == 2 and gap[:1] not in _AFTER_A_WORD  # of a link or a code
        if word in telling and not is_fragment:
            for code in languages_of_word(word):
                own[code] += _ENOUGH if gap.startswith(_AFTER_A_KEY) else 1
        elif len(word) > 1 and word in listed and word.isalpha():
            everyday += 1
            for code in languages_of_word(word):
                shared[code] += 1
    votes = {
        code: count + shared[code]
        for code, count in own.items()
        if count >= min(everyday - shared[code], _ENOUGH)
    }
    return {code for code, count in votes.items() if count == max(votes.values())}
