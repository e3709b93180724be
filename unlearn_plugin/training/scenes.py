"""A record beside its stand-in's: the same text about an invented person, token against token."""

from bisect import bisect
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pri_engine.surrogates.pieces import cut
from unlearn_plugin.data.secrets import Mention, Secret
from unlearn_plugin.data.transcripts import Edit, Transcript, moved
from unlearn_plugin.lm.likelihood import Example
from unlearn_plugin.training.targets import View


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


def _implied(secret: Secret, mention: Mention, true: Sequence[Mention]) -> int:
    """How many of its tokens anyone could tell: a town gives its state, and half a postal code."""
    hints = (one for hint in secret.implied_by for one in hint.mentions_before(mention))
    if not any(hint in true for hint in hints):
        return 0
    return len(mention.tokens) if secret.chance else -(-len(mention.tokens) // 2)


def aligned(view: View, shown: Version, stand_in: Version, decoyed: Version) -> Scene:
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
            if not secret.spells_name and decoyed.texts != stand_in.texts:
                pairs = [*shown.counterparts(mention, decoyed).items()]
                alike = [shown.transcript.ids[a] == decoyed.transcript.ids[b] for a, b in pairs]
                mirrors |= {at: (1, own) for at, own in pairs[[*alike, False].index(False) + 1 :]}
            for at in rows.keys() & [*mirrors][_implied(secret, mention, true) :]:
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
