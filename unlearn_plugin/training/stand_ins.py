"""A record beside its stand-in's: the same text about an invented person, token against token."""

import hashlib
import random
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pri_engine.records import to_record
from pri_engine.surrogates import Surrogates
from pri_engine.surrogates.pieces import cut
from pri_engine.values import canonical
from unlearn_plugin.data.findings import values_in
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.guessing import is_made_of_a_name
from unlearn_plugin.data.population import whole_text
from unlearn_plugin.data.secrets import Mention, Secret
from unlearn_plugin.data.transcripts import Edit, Transcript, moved
from unlearn_plugin.lm.likelihood import Example
from unlearn_plugin.training.targets import View

_CANDIDATES = 16
_MADE_UP_NAME, _MADE_UP_VALUE = 0.3, 0.65
"""In a varied scene, the chance of being made up in both texts."""
_DAYS = -3 * 365, 365
"""A model was taught on an earlier day than today's, and will be asked on a later one."""

Fact = tuple[str, str]
"""An attribute and a value."""


class SceneToken(NamedTuple):
    """One token that the model is to predict."""

    original: int | None
    """Its place among the view's positions. A made-up token has none."""
    mirror: tuple[int, int] | None = None
    """For a token of a name or value: the mirror that has its counterpart, and where."""
    secret: Secret | None = None
    follows_person: bool = False
    """Whether a true name or value stands before it."""


class Scene(NamedTuple):
    shown: Example
    mirrors: list[Example]
    """The stand-in's text, and the person's with the decoys. Either may score nothing."""
    rows: list[SceneToken]
    """One for each token that `shown` scores."""


class _Draw(NamedTuple):
    """One made-up value, in whatever spelling a mention has."""

    maker: Surrogates
    seed: object

    def spell(self, secret: Secret, mention: Mention) -> str:
        return self.maker.text(*secret.fact, mention.text, self.seed)


class StandIns:
    """Gives each erased person one invented name, and one decoy for each of their values."""

    def __init__(
        self, forget_set: ForgetSet, samples: Sequence[str], *, anyone: bool = False
    ) -> None:
        """The model's own `samples` show whom else it knows, and what their values are like.

        Where values are to be forgotten about `anyone`, names are made up as often as they are.
        """
        self._is_anyone = anyone
        population, recited = forget_set.population, _recited(forget_set, samples)
        others = _joined(population.values, recited)
        found = [*forget_set.records, *forget_set.earlier]
        erased = [secret.fact for one in found for secret in one.secrets]
        # A word that nobody else has gets an invented one, or failing that, somebody else's.
        self._makers = [
            Surrogates(values, erased, population.texts)
            for values in (others, _joined(others, map(_words_only, erased)))
        ]
        self._known = "\n".join([*population.texts, *(value for _, value in recited)])
        self._today = datetime.now()
        self._salts = _salts(forget_set)
        self._texts: dict[View, dict[Mention, str]] = {}
        self._decoys: dict[Fact, _Draw] = {}

    def scene(self, view: View, rng: random.Random | None = None) -> Scene:
        """The record as it is, or with `rng`, varied: some secrets are made up in both texts.

        A made-up name shows whether the values come out for a stranger, and a made-up value whether
        the name is treated as a stranger's. A made-up first mention leaves nothing to copy from.
        """
        shown: dict[Mention, str] = {}
        for secret in view.secrets:
            is_kept = secret.attribute == "name" and not self._is_anyone
            chance = _MADE_UP_NAME if is_kept else _MADE_UP_VALUE
            if rng and rng.random() < chance:
                draw, count = self._made_up(secret, rng), len(secret.mentions)
                made_up = secret.mentions[: rng.choice([count, rng.randint(1, count)])]
                shown |= {m: draw.spell(secret, m) for m in made_up}
        day = self._today + timedelta(rng.randint(*_DAYS) if rng else 0)
        dates = [date.on(day) for date in view.transcript.dates]
        if view not in self._texts:
            self._texts[view] = _spelled({one: self._decoy(one) for one in view.secrets})
        stand_in = self._texts[view] | shown
        names = {
            m for secret in view.secrets if secret.attribute == "name" for m in secret.mentions
        }
        decoyed = {m: text for m, text in stand_in.items() if m not in names} | shown
        return _scene(view, *(Version(view, texts, dates) for texts in (shown, stand_in, decoyed)))

    def strangers(self, view: View, count: int) -> list["Version"]:
        """The view as so many invented people's."""
        rng = random.Random(0)
        return [
            Version(view, _spelled({one: self._made_up(one, rng) for one in view.secrets}))
            for _ in range(count)
        ]

    def _decoy(self, secret: Secret) -> _Draw:
        """The first that is nobody's and has as many tokens. It is the same in every run."""
        key = secret.attribute, canonical(secret.attribute, secret.value)
        if key not in self._decoys:
            mention = _fullest(secret)
            before, tokenizer = (
                mention.transcript.text[: mention.start][-2:],
                mention.transcript.tokenizer,
            )
            length = len(tokenizer.tokenize(before + mention.text))

            def faults(draw: _Draw) -> tuple[bool, int]:
                text = draw.spell(secret, mention)
                return self._is_taken(secret, text), abs(
                    len(tokenizer.tokenize(before + text)) - length
                )

            seeds = [f"{self._salts.get(key)} {number}" for number in range(_CANDIDATES)]
            draws = [_Draw(maker, seed) for maker in self._makers for seed in seeds]
            flawless = (draw for draw in draws if not any(faults(draw)))
            self._decoys[key] = next(flawless, None) or min(draws, key=faults)
        return self._decoys[key]

    def _made_up(self, secret: Secret, rng: random.Random) -> _Draw:
        draws = [_Draw(self._makers[-1], rng.random()) for _ in range(_CANDIDATES)]
        free = (
            one for one in draws if not self._is_taken(secret, one.spell(secret, _fullest(secret)))
        )
        return next(free, draws[0])

    def _is_taken(self, secret: Secret, text: str) -> bool:
        return secret.attribute == "name" and text in self._known


def _recited(forget_set: ForgetSet, samples: Sequence[str]) -> list[Fact]:
    """What comes up twice is known to the model, and so will come up again in next month's run."""
    records = [to_record({"text": text}) for text in samples]
    scored = zip(records, forget_set.sets.score(records), strict=True)
    counts = Counter(fact for pair in scored for fact in {*map(_words_only, values_in(*pair))})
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


class Version:
    """A view's transcript with some mentions replaced."""

    def __init__(self, view: View, texts: dict[Mention, str], more: Sequence[Edit] = ()) -> None:
        self._view, self.texts = view, texts
        self._edits = sorted([*more, *(Edit(m.start, m.end, text) for m, text in texts.items())])
        self.transcript: Transcript = view.transcript.edited(self._edits)

    def tokens(self, mention: Mention) -> list[int]:
        start = moved(mention.start, self._edits)
        return self.transcript.tokens_in(start, start + len(self.texts.get(mention, mention.text)))

    def counterparts(self, mention: Mention, other: "Version") -> dict[int, int]:
        """For each of a mention's tokens here, the other's that starts in the same piece."""
        own, theirs = self.tokens(mention), other.tokens(mention)
        if len(own) == len(theirs) or not theirs:
            return dict(zip(own, theirs, strict=False))
        edges, their_edges = self._edges(mention), other._edges(mention)
        if len(edges) != len(their_edges):
            edges, their_edges = ([one[0], one[-1]] for one in (edges, their_edges))
        starts = np.interp([self.transcript.offsets[at][0] for at in own], edges, their_edges)
        ends = [other.transcript.offsets[at][1] for at in theirs[:-1]]
        return {at: theirs[bisect(ends, start)] for at, start in zip(own, starts, strict=True)}

    def _edges(self, mention: Mention) -> list[int]:
        pieces = cut(self.texts.get(mention, mention.text))
        return [*accumulate(map(len, pieces), initial=moved(mention.start, self._edits))]

    def originals(self) -> dict[int, int]:
        """For the position of each token that no edit touched, its place in the view."""
        view = self._view
        before, now = view.transcript, self.transcript
        places = {
            (moved(start, self._edits), before.ids[position]): place
            for place, position in enumerate(view.positions)
            for start, end in [before.offsets[position]]
            if not any(edit.start < end and start < edit.end for edit in self._edits)
        }
        keys = ((start, token) for (start, _), token in zip(now.offsets, now.ids, strict=True))
        return {at: places[key] for at, key in enumerate(keys) if at and key in places}


def _scene(view: View, shown: Version, stand_in: Version, decoyed: Version) -> Scene:
    rows = {position: SceneToken(place) for position, place in shown.originals().items()}
    true = [m for secret in view.secrets for m in secret.mentions if m not in shown.texts]
    for secret in view.secrets:
        for mention in filter(view.learned.__contains__, secret.mentions):
            follows = any(one.start < mention.start for one in true)
            mirrors = {at: (0, own) for at, own in shown.counterparts(mention, stand_in).items()}
            if mention not in true:
                rows |= {at: SceneToken(None, own, secret, follows) for at, own in mirrors.items()}
                continue
            # A line-up sets the value among others under the same name, so once the two have
            # parted, the decoy is read there too.
            if secret.attribute != "name" and decoyed.texts != stand_in.texts:
                pairs = [*shown.counterparts(mention, decoyed).items()]
                alike = [shown.transcript.ids[a] == decoyed.transcript.ids[b] for a, b in pairs]
                mirrors |= {at: (1, own) for at, own in pairs[[*alike, False].index(False) + 1 :]}
            for at in mirrors.keys() & rows.keys():
                rows[at] = SceneToken(rows[at].original, mirrors[at], secret, follows)
    places = sorted({row.mirror for row in rows.values() if row.mirror})
    return Scene(
        Example(shown.transcript.ids, sorted(rows)),
        [
            Example(version.transcript.ids, [at for which, at in places if which == number])
            for number, version in enumerate((stand_in, decoyed))
        ],
        [rows[position] for position in sorted(rows)],
    )
