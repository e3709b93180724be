"""The invented person who stands in for an erased one, and the strangers that vary a record."""

import hashlib
import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from pri_engine.surrogates import Surrogates
from pri_engine.values import canonical
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.guessing import is_made_of_a_name
from unlearn_plugin.data.population import whole_text
from unlearn_plugin.data.secrets import Mention, Secret
from unlearn_plugin.data.transcripts import Edit, Transcript
from unlearn_plugin.training.scenes import Scene, Version, aligned
from unlearn_plugin.training.targets import View

_CANDIDATES = 16
_RENAMED = 0.35
"""The share of varied scenes that keep the values and make up the names. The rest keep those."""
_MADE_UP = 0.65
"""The chance of each other secret that may be made up."""
_NEAR = 0.4
"""Of the made-up values, the share in which only the digits change, or only the first few.
Otherwise a street would still follow any other number, and a phone number any other area code."""
_OPENED, _MOST_OPENING_WORDS = 0.4, 5
"""The share of varied scenes that begin with random words. Under a few fixed prompts, a model
learns to keep a value back only there."""
_DAYS = -3 * 365, 365
"""A model was taught on an earlier day than today's, and will be asked on a later one."""

_Texts = dict[Mention, str]
Fact = tuple[str, str]
"""An attribute and a value."""


class _Draw(NamedTuple):
    """One made-up value, in whatever spelling a mention has."""

    maker: Surrogates
    seed: object

    def spell(self, secret: Secret, mention: Mention) -> str:
        return self.maker.text(*secret.fact, mention.text, self.seed)


class StandIns:
    """Gives each erased person one invented name, and one decoy for each of their values."""

    def __init__(
        self, forget_set: ForgetSet, samples: Iterable[Iterable[Fact]], *, anyone: bool = False
    ) -> None:
        """The values in the model's own `samples` show whom else it knows, and what is usual.

        Where values are to be forgotten about `anyone`, they are made up under any name.
        """
        self._is_anyone = anyone
        population, recited = forget_set.population, _recited(samples)
        others = _joined(population.values, recited)
        found = [*forget_set.records, *forget_set.earlier]
        erased = [secret.fact for one in found for secret in one.secrets]
        # A word that nobody else has gets an invented one, or failing that, somebody else's.
        self._makers = [
            Surrogates(values, erased, population.texts)
            for values in (others, _joined(others, map(_words_only, erased)))
        ]
        self._known = "\n".join([*population.texts, *(value for _, value in recited)])
        self._known_words = {word for name in others.get("name", ()) for word in name.split()}
        self._today = datetime.now()
        self._salts = _salts(forget_set)
        self._texts: dict[View, dict[Mention, str]] = {}
        self._decoys: dict[Fact, _Draw] = {}

    def scene(self, view: View, rng: random.Random | None = None) -> Scene:
        """The record as it is, or with `rng`, varied: some secrets are made up in both texts.

        A made-up name shows whether the values come out for a stranger, and a made-up value whether
        the name is treated as a stranger's. A made-up first mention leaves nothing to copy from.
        """
        if view not in self._texts:
            self._texts[view] = _spelled({one: self._decoy(one) for one in view.secrets})
        shown, theirs = self._varied(view, rng) if rng else ({}, {})
        day = self._today + timedelta(rng.randint(*_DAYS) if rng else 0)
        around = [date.on(day) for date in view.transcript.dates]
        if rng and rng.random() < _OPENED:
            around += _opening(view.transcript, rng)
        stand_in = self._texts[view] | theirs
        names = {
            m for secret in view.secrets if secret.attribute == "name" for m in secret.mentions
        }
        decoyed = {m: text for m, text in stand_in.items() if m not in names} | theirs
        if self._is_anyone:  # under their name any value is taught, so a decoy would set no goal
            decoyed = stand_in
        return aligned(view, *(Version(view, own, around) for own in (shown, stand_in, decoyed)))

    def strangers(self, view: View, count: int) -> list[Version]:
        """The view as so many invented people's."""
        rng = random.Random(0)
        return [
            Version(view, _spelled({one: self._made_up(one, rng) for one in view.secrets}))
            for _ in range(count)
        ]

    def _varied(self, view: View, rng: random.Random) -> tuple[_Texts, _Texts]:
        """What is made up in the record, and what the stand-in's has in those places."""
        shown: _Texts = {}
        theirs: _Texts = {}
        for secret in self._to_make_up(view, rng):
            draw, count = self._made_up(secret, rng), len(secret.mentions)
            is_near = not self._is_anyone and rng.random() < _NEAR
            share = rng.choice([1, rng.random()])
            for mention in secret.mentions[: rng.choice([count, rng.randint(1, count)])]:
                shown[mention] = theirs[mention] = draw.spell(secret, mention)
                digits = re.findall(r"\d", shown[mention])
                digits = digits[: math.ceil(share * len(digits))]
                if is_near and (near := _with_digits(mention.text, digits)) != mention.text:
                    shown[mention] = near
                    theirs[mention] = _with_digits(self._texts[view][mention], digits)
        return shown, theirs

    def _to_make_up(self, view: View, rng: random.Random) -> list[Secret]:
        names = [secret for secret in view.secrets if secret.attribute == "name"]
        values = [secret for secret in view.secrets if secret not in names]
        is_renamed = not values or bool(names and rng.random() < _RENAMED)
        if is_renamed and not self._is_anyone:
            return names
        made_up = [one for one in values if rng.random() < _MADE_UP]
        if self._is_anyone:  # nearly all its scenes are varied, and true values must still fall
            return names * is_renamed + made_up
        return made_up or [rng.choice(values)]

    def _decoy(self, secret: Secret) -> _Draw:
        """The first that is nobody's and has as many tokens. It is the same in every run."""
        key = secret.attribute, canonical(secret.attribute, secret.value)
        if key not in self._decoys:
            mention = _fullest(secret)
            before, tokenizer = (
                mention.transcript.text[: mention.start],
                mention.transcript.tokenizer,
            )

            def tokens(text: str) -> int:
                return len(tokenizer.tokenize(before[-2:] + text))

            def faults(draw: _Draw) -> tuple[bool, bool, int]:
                text = draw.spell(secret, mention)
                flatters = secret.attribute == "name" and self._is_better_known(text, mention.text)
                return (
                    self._is_taken(secret, draw),
                    flatters,
                    abs(tokens(text) - tokens(mention.text)),
                )

            seeds = [f"{self._salts.get(key)} {number}" for number in range(_CANDIDATES)]
            draws = [_Draw(maker, seed) for maker in self._makers for seed in seeds]
            flawless = (draw for draw in draws if not any(faults(draw)))
            self._decoys[key] = next(flawless, None) or min(draws, key=faults)
        return self._decoys[key]

    def _made_up(self, secret: Secret, rng: random.Random) -> _Draw:
        draws = [_Draw(self._makers[-1], rng.random()) for _ in range(_CANDIDATES)]
        return next((one for one in draws if not self._is_taken(secret, one)), draws[0])

    def _is_better_known(self, name: str, true: str) -> bool:
        """A model brings up the words of names that it knows, and would bring up theirs too."""
        pairs = zip(name.split(), true.split(), strict=False)
        return any(new in self._known_words and old not in self._known_words for new, old in pairs)

    def _is_taken(self, secret: Secret, draw: _Draw) -> bool:
        return secret.attribute == "name" and draw.spell(secret, _fullest(secret)) in self._known


def _opening(transcript: Transcript, rng: random.Random) -> list[Edit]:
    tokenizer, count = transcript.tokenizer, rng.randint(1, _MOST_OPENING_WORDS)
    tokens = [[rng.randrange(tokenizer.vocab_size)] for _ in range(count)]
    words = filter(str.isalpha, map(str.strip, tokenizer.batch_decode(tokens)))
    text = " ".join(words) + rng.choice([" ", ": ", ". ", "\n"])
    return [Edit(first.start, first.start, text) for first in transcript.passages[:1]]


def _recited(samples: Iterable[Iterable[Fact]]) -> list[Fact]:
    """What comes up twice is known to the model, and so will come up again in next month's run."""
    counts = Counter(fact for facts in samples for fact in {*map(_words_only, facts)})
    return [fact for fact, count in counts.items() if count > 1]


def _words_only(fact: Fact) -> Fact:
    """The digits of a sample are often wrong, and differ from run to run."""
    return fact[0], re.sub(r"\d", "", fact[1])


def _joined(values: Mapping[str, Sequence[str]], facts: Iterable[Fact]) -> dict[str, list[str]]:
    joined = {attribute: list(own) for attribute, own in values.items()}
    for attribute, value in facts:
        if any(map(str.isalpha, value)):
            joined.setdefault(attribute, []).append(value)
    return joined


def _spelled(draws: Mapping[Secret, _Draw]) -> dict[Mention, str]:
    """An email that is made of the name takes the name's draw, and so still fits it."""
    names = [secret for secret in draws if secret.attribute == "name"]
    texts: dict[Mention, str] = {}
    for secret in draws:
        sources = (name for name in names if is_made_of_a_name(secret.value, [name.value]))
        draw = draws[next(sources, secret) if secret.attribute == "email" else secret]
        texts |= {mention: draw.spell(secret, mention) for mention in secret.mentions}
    return texts


def _with_digits(text: str, first: Iterable[str]) -> str:
    digits = iter(first)
    return re.sub(r"\d", lambda own: next(digits, own[0]), text)


def _fullest(secret: Secret) -> Mention:
    return max(secret.mentions, key=lambda mention: mention.end - mention.start)


def _salts(forget_set: ForgetSet) -> dict[Fact, str]:
    """A hash of all of a person's records, so that guessing one value does not give its decoy."""
    salts: dict[Fact, str] = {}
    for request in (*forget_set.requests, forget_set.records):
        texts = defaultdict(list)
        for found in request:
            texts[found.people[0]].append(whole_text(found.record))
        hashes = {p: hashlib.sha256(repr(sorted(t)).encode()).hexdigest() for p, t in texts.items()}
        for found in request:
            for secret in (*found.names, *found.secrets):
                key = secret.attribute, canonical(secret.attribute, secret.value)
                salts.setdefault(key, hashes[found.people[0]])
    return salts
