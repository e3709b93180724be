"""Which words of a record the model knows only because it saw that record.

No detector finds a safe word or the story of a claim. So the model reads the record again as if it
were a stranger's, with every name, value and uncommon word replaced. What it still predicts is
language, or the firm's stock wording. What it no longer predicts is the person's own.
"""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid
from transformers import PreTrainedModel

from pri_engine.values import squash
from unlearn_plugin.data.findings import allowed_in
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.mentions import locate
from unlearn_plugin.data.population import Population
from unlearn_plugin.data.secrets import Mention, RecordSecrets
from unlearn_plugin.data.terms import WORD
from unlearn_plugin.lm.likelihood import Example, Prediction, evaluating, predict, summarise
from unlearn_plugin.lm.processes import map_together
from unlearn_plugin.training.distilling import Reading
from unlearn_plugin.training.scenes import Version
from unlearn_plugin.training.stand_ins import StandIns
from unlearn_plugin.training.targets import Target, View

_STRANGERS = 3
_KNOWN = -2.3
"""In nats: a token that the model finds less likely than this, it has not learned."""
_OWN_BY = 1.0
"""In nats, over the same token in a stranger's record."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """A view, with what the old model said of it."""

    view: View
    is_rephrased: bool
    old: Reading
    goal: Reading
    """As in a stranger's record where a token is the person's own prose, and else as in `old`."""

    @cached_property
    def own_prose(self) -> list[int]:
        """Positions in the transcript."""
        return [*compress(self.view.positions, self.goal.level < self.old.level)]

    @cached_property
    def size(self) -> int:
        """How many tokens there are to forget, and at least 1."""
        return max(1, len(self.own_prose) + sum(len(one.tokens) for one in self.view.learned))


def lessons_of(
    model: PreTrainedModel, targets: Sequence[Target], stand_ins: StandIns, forget_set: ForgetSet
) -> list[list[Lesson]]:
    """For each target, the views in which the model knows something of the person."""

    def read(part: Sequence[tuple[int, View]]) -> list[tuple[Reading, Reading]]:
        each = summarise(model, [view.example for _, view in part], Reading.of)
        return [
            (old, _goal(model, targets[number].found, view, stand_ins, old, forget_set.population))
            for (number, view), old in zip(part, each, strict=True)
        ]

    views = [(n, view) for n, one in enumerate(targets) for view in (*one.views, *one.rephrased)]
    readings = map_together(read, views)
    lessons: list[list[Lesson]] = [[] for _ in targets]
    for (number, view), reading in zip(views, readings, strict=True):
        lesson = Lesson(view, view in targets[number].rephrased, *reading)
        # An earlier request's prose is gone by now, and is held there.
        if view.learned or lesson.own_prose or (targets[number].earlier and view.prose):
            lessons[number].append(lesson)
    return lessons


def _goal(
    model: PreTrainedModel,
    found: RecordSecrets,
    view: View,
    stand_ins: StandIns,
    old: Reading,
    population: Population,
) -> Reading:
    said = {at for one in view.prose for at in view.transcript.tokens_in(one.start, one.end)}
    values = (mention for secret in view.secrets for mention in secret.mentions)
    said -= {at for mention in (*values, *_spared(found, view)) for at in mention.tokens}
    common, uncommon = _wording(view, population)
    said &= common | uncommon
    known = logsigmoid(old.level)
    is_uncommon = torch.tensor([at in uncommon for at in view.positions])
    is_judged = torch.tensor([at in said for at in view.positions])
    is_judged &= known > _KNOWN
    if not is_judged.any():
        return old
    strangers = stand_ins.strangers(view, _STRANGERS)

    def read(replaced: Collection[int]) -> Reading:
        texts = [_Disguised.of(view, one, old, replaced, n) for n, one in enumerate(strangers)]
        with evaluating(model):
            predictions = predict(model, [one.example for one in texts])
            each = [one.reading(now, old) for one, now in zip(texts, predictions, strict=True)]
        return each[0].at_level(torch.stack([one.level for one in each]).median(0).values)

    def is_own(level: Tensor) -> Tensor:
        return is_judged & (known - logsigmoid(level) > _OWN_BY)

    # Wording that others' records have too is the person's own only if it goes with the name.
    renamed = read(()) if view.secrets else old
    level = renamed.level
    if (is_judged & is_uncommon).any():
        # An own word calls up the next, so none may stay.
        replaced = uncommon.union(compress(view.positions, is_own(level)))
        level = read(replaced).level.where(is_uncommon, level)
    # The old model's next best guesses are other words for the truth, so the stranger's take over.
    return renamed.at_level(level).where(is_own(level), old)


def _wording(view: View, population: Population) -> tuple[set[int], set[int]]:
    """The tokens of words that are usual there in others' records, and of the rest."""
    transcript = view.transcript
    common: set[int] = set()
    uncommon: set[int] = set()
    for passage in transcript.passages:
        said = list(WORD.finditer(transcript.text, passage.start, passage.end))
        usual = population.usual_words([squash(word[0]) for word in said])
        for number, word in enumerate(said):
            (common if number in usual else uncommon).update(transcript.tokens_in(*word.span()))
    return common, uncommon


class _Disguised(NamedTuple):
    """A view as a stranger's, in which some tokens have given way to rivals."""

    example: Example
    places: list[int]
    """In the view, of each token that is scored."""
    is_repeated: list[bool]

    @classmethod
    def of(
        cls, view: View, stranger: Version, old: Reading, replaced: Collection[int], seed: int
    ) -> "_Disguised":
        places, rng, ids = stranger.originals(), random.Random(seed), list(stranger.transcript.ids)
        special = stranger.transcript.tokenizer.added_tokens_decoder.keys()
        substitutes: dict[int, int] = {}
        is_repeated = []
        for at, place in places.items():
            own, *rivals = old.tokens[place].tolist()
            is_repeated.append(own in substitutes and view.positions[place] in replaced)
            if view.positions[place] in replaced:
                choices = [rival for rival in rivals if rival not in special] or rivals
                ids[at] = substitutes.setdefault(own, rng.choice(choices))
        return cls(Example(ids, [*places]), [*places.values()], is_repeated)

    def reading(self, now: Prediction, old: Reading) -> Reading:
        """Of the view's true tokens here, and as in `old` where an edit took their place."""
        true = Reading.of(now._replace(tokens=old.tokens[self.places, 0].to(now.tokens.device)))
        # Any model repeats a word that it was shown.
        copied = true.level.maximum(now.odds(now.tokens[:, None])[:, 0].cpu())
        true = true.at_level(copied.where(torch.tensor(self.is_repeated), true.level))
        places = (torch.tensor(self.places),)
        return Reading(*(a.index_put(places, b) for a, b in zip(old, true, strict=True)))


def _spared(found: RecordSecrets, view: View) -> list[Mention]:
    """The firm's own values, other people's, and what the policy allows."""
    findings = [finding for skipped in found.skipped for finding in skipped.findings]
    findings += allowed_in(found.record, found.score) if found.score else []
    return [one for finding in findings for one in locate(view.transcript, found.record, finding)]
