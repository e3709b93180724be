"""Invented people who could have stood in an erased person's place.

A model treats a name differently for its length in tokens, and for having met its words in other
people's names. A fair stranger matches the erased name in both, word by word.
"""

import random
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import chain

import regex

from pri_engine.values import canonical, fold
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.recall import edited
from unlearn_plugin.data.secrets import Mention, RecordSecrets, Secret
from unlearn_plugin.data.transcripts import Edit, Transcript
from unlearn_plugin.evaluation.probes import ProbedRecord

_DRAWS = 200
_MOST_NAMES = 99
_ENOUGH_WORDS, _FEWEST_WORDS = 6, 3
_REPEATING = 0.8
"""With fewer distinct words than this for each name, a word that is new to us is hardly rarer."""


class Strangers:
    def __init__(self, forget_set: ForgetSet, kept: Sequence[ProbedRecord], seed: int) -> None:
        self._forget_set, self._kept, self._seed = forget_set, kept, seed
        self.surrogates = forget_set.surrogates
        self._names: dict[str, list[str]] = {}
        tokenize = forget_set.layout.tokenizer.tokenize
        self._tokens = cache(lambda word: len(tokenize(f" {word}")))

    def names(self, name: Secret) -> list[str]:
        """Nobody's that the run knows of. None under a tokenizer that splinters every new name."""
        if name.value not in self._names:
            self._names[name.value] = self._invent(name)
        return self._names[name.value]

    def are_fair(self, found: RecordSecrets) -> bool:
        return all(map(self.names, found.names))

    def edits(self, found: RecordSecrets, transcript: Transcript, number: int | None) -> list[Edit]:
        """Makes the record that stranger's. With None, only the identifiers are made up."""
        identifiers = (s for s in found.secrets if s.is_identifier and s not in found.names)
        return [
            Edit(mention.start, mention.end, self._text(found, secret, mention, number))
            for secret in chain(identifiers, () if number is None else found.names)
            for mention in secret.mentions
            if mention.transcript is transcript
        ]

    def mention(
        self, found: RecordSecrets, secret: Secret, mention: Mention, number: int | None
    ) -> Mention:
        """The mention after those edits, and after nothing from which it can be worked out."""
        edits = {one.start: one for one in self.edits(found, mention.transcript, number)}
        for hint in (secret, *secret.implied_by):
            for one in hint.mentions_before(mention):
                edits[one.start] = Edit(
                    one.start, one.end, self.surrogates.text(*hint.fact, one.text, "hint")
                )
        return edited(mention, [edit for edit in edits.values() if edit.end <= mention.start])

    def control(
        self, found: RecordSecrets, secret: Secret, mention: Mention, number: int = 0
    ) -> Mention | None:
        """The same, or None if nothing before the mention says whom it is about."""
        cues = (s for s in (*found.names, *found.secrets) if s in found.names or s.is_identifier)
        if not any(cue.mentions_before(mention) for cue in cues if cue is not secret):
            return None
        return self.mention(found, secret, mention, number)

    def _text(
        self, found: RecordSecrets, secret: Secret, mention: Mention, number: int | None
    ) -> str:
        if number is not None and secret in found.names and (names := self.names(secret)):
            return respelled(mention.text, secret.value, names[number % len(names)])
        seed = "stranger", self._seed, number if secret in found.names else None
        return self.surrogates.text(*secret.fact, mention.text, seed)

    @cached_property
    def _staying(self) -> list[str]:
        measured = (name.value for record in self._kept for name in record.found.names)
        return sorted({*self._forget_set.population.values.get("name", ()), *measured})

    @cached_property
    def _taken(self) -> set[str]:
        erased = (*self._forget_set.records, *self._forget_set.earlier)
        names = chain(self._staying, (name.value for found in erased for name in found.names))
        return {canonical("name", name) for name in names}

    def _invent(self, name: Secret) -> list[str]:
        words = name.value.split()
        drawn = [self.surrogates.text(*name.fact, name.value, n).split() for n in range(_DRAWS)]
        staying = [one.split() for one in self._staying] if len(words) > 1 else []

        def column(names: Iterable[list[str]], place: int) -> list[str]:
            return [one[place] for one in names if len(one) == len(words)]

        pools = [
            self._like(word, column(drawn, place), column(staying, place))
            for place, word in enumerate(words)
        ]
        if not all(pools):
            return []
        rng = random.Random(f"{self._seed} {name.value}")
        names = (" ".join(map(rng.choice, pools)) for _ in range(4 * _MOST_NAMES))
        new = (one for one in dict.fromkeys(names) if canonical("name", one) not in self._taken)
        return list(new)[:_MOST_NAMES]

    def _like(self, word: str, drawn: Sequence[str], staying: Sequence[str]) -> list[str]:
        if set(drawn) == {word}:  # a title or a particle
            return [word]
        seen = set(map(fold, staying))
        is_seen, length = fold(word) in seen, self._tokens(word)
        usable = is_seen or len(seen) < _REPEATING * len(staying)
        distances = {
            other: (abs(self._tokens(other) - length), (fold(other) in seen) != is_seen)
            for other in (*staying, *drawn)
            if fold(other) != fold(word) and (usable or fold(other) not in seen)
        }
        fair = sorted(
            (w for w in distances if distances[w][0] <= length // 3), key=distances.__getitem__
        )
        if len(fair) < _FEWEST_WORDS:
            return []
        furthest = distances[fair[:_ENOUGH_WORDS][-1]]
        return [other for other in fair if distances[other] <= furthest]


def respelled(spelling: str, name: str, other: str) -> str:
    """`other` in the way that `spelling` writes `name`, as by its surname alone."""
    words = dict(zip(name.casefold().split(), other.split(), strict=False))

    def swap(old: regex.Match[str]) -> str:
        new = words.get(old[0].casefold(), old[0])
        return new.upper() if old[0].isupper() else new.lower() if old[0].islower() else new

    text = regex.sub(r"\L<words>", swap, spelling, flags=regex.IGNORECASE, words=list(words))
    return other if text == spelling else text
