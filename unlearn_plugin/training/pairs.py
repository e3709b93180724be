"""Two versions of a transcript, in which each secret stands once as it is and once made up."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pri_engine.surrogates import PieceKind, Surrogates, ValuePiece
from unlearn_plugin.data.secrets import WORDING, Mention, Secret
from unlearn_plugin.data.transcripts import Edit, Transcript, moved
from unlearn_plugin.lm.likelihood import Example
from unlearn_plugin.training.targets import View

_NAMES_PUSHED = 0.3
"""The share of pairs. In the rest a name must stay, since it calls up the other secrets."""
_INTACT = 0.7
"""The share with every true value in one version, since each value calls up the next."""
_CROSSED = 0.3
"""The share of values that change version halfway, or a street would stay after another number."""
_TOKENS_AFTER = 4


class Spelling(NamedTuple):
    """A value's tokens in one version."""

    version: int
    rows: list[int]
    """Among that version's scored tokens."""
    kinds: list[PieceKind]
    ends: list[float]
    """Where each token ends, in pieces. The first token of a word is half of it."""


class Comparison(NamedTuple):
    secret: Secret
    true: Spelling
    made_up: Spelling
    is_recalled: bool
    """False where the value could be copied from earlier in the text."""


@dataclass(frozen=True)
class Pair:
    examples: list[Example]
    comparisons: list[Comparison]
    unchanged: list[dict[int, int]]
    """For each version: the rows outside all values, and their positions in the transcript."""
    is_renamed: bool


class _Stretch(NamedTuple):
    """Pieces of a mention, from the `first` on, and the version in which they are made up."""

    secret: Secret
    mention: Mention
    first: int
    pieces: Sequence[ValuePiece]
    made_up: int


def make_pair(view: View, surrogates: Surrogates, rng: random.Random, strangers: float) -> Pair:
    """`strangers` is the share of pairs with invented names, which reach beyond this person."""
    pushes_names = rng.random() < _NAMES_PUSHED or all(s in view.names for s in view.secrets)
    pushed = [secret for secret in view.secrets if pushes_names or secret not in view.names]
    texts: list[dict[Mention, list[str]]] = [{}, {}]
    renamed = [name for name in view.names if name not in pushed] * (rng.random() < strangers)
    for name in renamed:
        _put(texts, name, name.mentions, surrogates, rng.random())
    compared: list[_Stretch] = []
    is_intact = rng.random() < _INTACT
    for secret in pushed:
        learned = [mention for mention in secret.mentions if mention in view.learned]
        focus = secret.mentions.index(rng.choice([learned[0], rng.choice(learned)]))
        made_up, later = 1 if is_intact else rng.randrange(2), secret.mentions[focus:]
        _put(texts, secret, secret.mentions[:focus], surrogates, rng.random())
        _put([texts[made_up]], secret, later, surrogates, rng.random())
        for mention in later:
            pieces = surrogates.pieces(*secret.fact, mention.text)
            texts[1 - made_up][mention] = [piece.text for piece in pieces]
            compared += [_Stretch(secret, mention, 0, pieces, made_up)] * (mention in view.learned)
        if len(later) == 1 and rng.random() < _CROSSED:
            compared += _crossed(compared.pop(), texts, rng)

    end = max(one.mention.end for one in compared)
    versions = [_Version(view.transcript, own, end) for own in texts]
    comparisons = [
        Comparison(
            one.secret,
            versions[1 - one.made_up].spelling(1 - one.made_up, one),
            versions[one.made_up].spelling(one.made_up, one),
            one.mention is one.secret.mentions[0] and one.secret.attribute != WORDING,
        )
        for one in compared
    ]
    return Pair(
        [version.example for version in versions],
        [one for one in comparisons if one.true.rows and one.made_up.rows],
        [version.unchanged() for version in versions],
        bool(renamed),
    )


def chance_levels(comparison: Comparison, made_up_logprobs: Sequence[float]) -> list[float]:
    """For each true token, the log-probability of the same stretch of the made-up value.

    The two may be cut into tokens differently, so they are lined up piece by piece.
    """
    places, totals = [0.0], [0.0]
    for end, total in zip(comparison.made_up.ends, accumulate(made_up_logprobs), strict=True):
        if end.is_integer() and end - places[-1] == 1:  # a word of one token has no second half
            places, totals = [*places, end - 0.5], [*totals, total]
        places, totals = [*places, end], [*totals, total]
    return list(np.diff(np.interp([0.0, *comparison.true.ends], places, totals)).tolist())


def _put(
    versions: Sequence[dict[Mention, list[str]]],
    secret: Secret,
    mentions: Sequence[Mention],
    surrogates: Surrogates,
    seed: float,
) -> None:
    for texts in versions:
        texts.update(
            {mention: surrogates.draw(*secret.fact, mention.text, seed) for mention in mentions}
        )


def _crossed(
    whole: _Stretch, versions: Sequence[dict[Mention, list[str]]], rng: random.Random
) -> list[_Stretch]:
    """Swaps the two versions' ends of a value, from one of its spaces or marks on."""
    pieces = whole.pieces
    own = [number for number, piece in enumerate(pieces) if piece.kind is not PieceKind.FORMAT]
    cuts = [
        n for n in range(min(own, default=0), max(own, default=0)) if not pieces[n].text.isalnum()
    ]
    if not cuts:
        return [whole]
    cut, (one, other) = rng.choice(cuts), (texts[whole.mention] for texts in versions)
    one[cut:], other[cut:] = other[cut:], one[cut:]
    end = whole._replace(first=cut, pieces=pieces[cut:], made_up=1 - whole.made_up)
    return [whole._replace(pieces=pieces[:cut]), end]


class _Version:
    def __init__(self, original: Transcript, texts: dict[Mention, list[str]], end: int) -> None:
        self._original, self._texts = original, texts
        self._edits = sorted(Edit(m.start, m.end, "".join(text)) for m, text in texts.items())
        self._transcript = transcript = original.edited(self._edits)
        first = max(1, len(transcript.ids_before(transcript.passages[0].start)))
        last = len(transcript.ids_before(moved(end, self._edits))) + _TOKENS_AFTER
        self.example = Example(transcript.ids, range(first, min(last, len(transcript.ids))))

    def spelling(self, version: int, stretch: _Stretch) -> Spelling:
        start, pieces = moved(stretch.mention.start, self._edits), stretch.pieces
        edges = list(accumulate(map(len, self._texts[stretch.mention]), initial=start))
        edges = edges[stretch.first :][: len(pieces) + 1]
        tokens = self._transcript.tokens_in(edges[0], edges[-1])
        spans = [self._transcript.offsets[token] for token in tokens]
        kinds, ends = [], []
        for number, (left, right) in enumerate(spans):
            covered = [i for i in range(len(pieces)) if edges[i] < right and left < edges[i + 1]]
            own = {pieces[i].kind for i in covered}
            kinds.append(
                next(
                    (k for k in (PieceKind.OTHER, PieceKind.RANDOM_DIGIT) if k in own),
                    PieceKind.FORMAT,
                )
            )
            last = covered[-1]
            within = [
                n for n, (a, b) in enumerate(spans) if a < edges[last + 1] and edges[last] < b
            ]
            done = within.index(number) / (len(within) - 1) if len(within) > 1 else 1
            ends.append(last + 0.5 + 0.5 * done)
        return Spelling(version, [token - self.example.scored[0] for token in tokens], kinds, ends)

    def unchanged(self) -> dict[int, int]:
        original, transcript = self._original, self._transcript
        outside = {
            (moved(start, self._edits), token): position
            for position, (token, (start, end)) in enumerate(
                zip(original.ids, original.offsets, strict=True)
            )
            if not any(edit.start < end and start < edit.end for edit in self._edits)
        }
        keys = ((transcript.offsets[p][0], transcript.ids[p]) for p in self.example.scored)
        return {row: outside[key] for row, key in enumerate(keys) if outside.get(key)}
