"""The default recipe: afterwards the model treats the person as it treats a stranger.

Every token of a record gets a goal: how likely it should be, and what else should be.

    a name or a value     what the model says now of a stand-in's decoy, which is never trained on
    the person's prose    what the old model said of the same words in a stranger's record
    anything else         what the old model said

A value held at a fixed level of chance would be flatter than any real stranger's, and so marked.
Mirrored on a decoy, it ends with the uneven trace of an ordinary wrong guess.

A token above its goal falls by the method's loss, and distillation brings it to rest there. Both
are weighted by 1 + PRI. Distillation also holds the retain set and the model's own samples.
"""

import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, compress
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid
from transformers import PreTrainedModel

from unlearn_plugin.data.secrets import Secret
from unlearn_plugin.lm.likelihood import Example, mixed_precision, predict, summarise
from unlearn_plugin.lm.processes import map_together
from unlearn_plugin.training.distilling import CERTAIN, COLLAPSE, Reading, divergence, logprobs_of
from unlearn_plugin.training.erased import Erased, starts_of_names
from unlearn_plugin.training.losses import LOSSES, Answer
from unlearn_plugin.training.objective import Observed, Survey, Visit
from unlearn_plugin.training.prose import Lesson, lessons_of
from unlearn_plugin.training.recipes import Recipe
from unlearn_plugin.training.retain import RetainPool, retain_examples
from unlearn_plugin.training.samples import own_samples
from unlearn_plugin.training.stand_ins import Scene, StandIns
from unlearn_plugin.training.targets import make_targets
from unlearn_plugin.training.task import Task

_VARIED, _VARIED_IN_CATEGORY = 0.5, 0.8
"""The share of visits in which some names and values are made up, and the date is another."""
_REPHRASED = 0.25
"""The share of visits under another prompt."""
_AROUND = 0.3
"""The weight that holds a record's other tokens, so that it still reads like any other."""
_CLEAR_LEAD = 3.0
"""In nats, times the root of the number of tokens: a secret this far above its goal is left."""


class _Goal(NamedTuple):
    """One row for each token of a scene."""

    reading: Reading
    old: Reading
    is_aimed: Tensor
    """Whether the goal differs from what the old model said."""
    is_own: Tensor
    """Whether it is aimed and true, and so has to fall."""
    with_rivals: Tensor


class _Staged(NamedTuple):
    target: int
    lesson: Lesson
    scene: Scene
    is_whole: bool = True
    """Whether it shows all of the record, as it was taught."""


class Mirror:
    def __init__(self, model: PreTrainedModel, task: Task, recipe: Recipe, seed: int) -> None:
        self.recipe, self._is_category = recipe, bool(task.category)
        self.reference = [torch.tensor([], dtype=torch.long)]  # the held texts that are shaky
        self.width = model.get_input_embeddings().weight.shape[1]
        erased, holds = Erased(task), bool(recipe.retain_weight)
        with mixed_precision(model):
            self.targets = make_targets(model, task, rephrase=True)
            records = retain_examples(task, erased, whole=True) if holds else []
            drawn = own_samples(model, task, self.targets, records, seed) if holds else []
            samples = erased.clean(drawn)
            texts = [sample.text for sample in samples]
            self._stand_ins = StandIns(task.forget_set, texts, anyone=self._is_category)
            self._lessons = lessons_of(model, self.targets, self._stand_ins, task.forget_set)
            lessons = [*chain(*self._lessons)]
            held = records, erased.to_hold(samples, lessons)
            self.retain = RetainPool(model, self.targets, *held, starts_of_names(lessons))
        self._earlier = [number for number, one in enumerate(self.targets) if one.earlier]

    def loss(self, model: PreTrainedModel, visits: Sequence[Visit]) -> tuple[Tensor, Observed]:
        bare = getattr(model, "module", model)
        # Without a replay, each run would bring back the people of earlier ones.
        replays = [
            Visit(random.Random(visit.seed).choice(self._earlier), f"again {visit.seed}")
            for visit in visits
            if self._earlier
        ]
        visits = [*visits, *replays]
        staged = [one for one in map(self._stage, visits) if one]
        shaky = self.reference[0].tolist()
        held = [number for visit in visits for number in self.retain.draw(visit, shaky)]
        examples = [one.scene.shown for one in staged] + [self.retain.examples[n] for n in held]
        # One pass, even with nothing to do, as every process must take part in the backward pass.
        with mixed_precision(bare):
            predictions = predict(model, examples or [Example([0, 0], [1])])
        total, observed = 0 * predictions[0].rows([0]).logprobs[0], Observed()

        for one, goal, now in zip(staged, self._goals(bare, staged), predictions, strict=False):
            odds = now.odds(goal.reading.tokens.to(now.tokens.device)).cpu()
            fall, settle, around = self._terms(odds, goal)
            total = total + (1 + self.targets[one.target].risk) * (fall + settle) + _AROUND * around
            observed.forget_losses.append(fall.abs().item())
            if one.is_whole:
                observed.secrets_left[one.target] = _secrets_left(odds.detach(), goal, one.scene)
        if held:
            drift = self.retain.drift(held, predictions[len(staged) :])
            total = total + self.recipe.retain_weight * len(visits) * drift.sum() / len(held)
            observed.retain_losses.append(drift.mean().item())
            observed.has_collapsed = observed.retain_losses[0] > COLLAPSE
        observed.is_finite = bool(total.isfinite())
        return total, observed

    def survey(self, model: PreTrainedModel) -> Survey:
        def left_in(target: int) -> int:
            if self.targets[target].borrowed:  # it only helps the others to generalise
                return 0
            lessons = (one for one in self._lessons[target] if not one.is_rephrased)
            staged = [_Staged(target, one, self._stand_ins.scene(one.view)) for one in lessons]
            now = summarise(model, [one.scene.shown for one in staged], Reading.of)
            each = zip(now, self._goals(model, staged), staged, strict=True)
            return sum(_secrets_left(read.odds, goal, one.scene) for read, goal, one in each)

        with mixed_precision(model):
            left = map_together(lambda part: [*map(left_in, part)], range(len(self.targets)))
            harm = self.retain.harm(model)
        self.reference = [torch.tensor(harm.shaky, dtype=torch.long)]
        return Survey(dict(enumerate(left)), not any(left), harm.share)

    def _stage(self, visit: Visit) -> _Staged | None:
        rng, lessons = random.Random(f"scene {visit.seed}"), self._lessons[visit.target]
        taught = [one for one in lessons if not one.is_rephrased]
        rephrased = [one for one in lessons if one.is_rephrased]
        if not (choices := rephrased if rephrased and rng.random() < _REPHRASED else taught):
            return None
        (lesson,) = rng.choices(choices, [one.size for one in choices])
        is_varied = rng.random() < (_VARIED_IN_CATEGORY if self._is_category else _VARIED)
        scene = self._stand_ins.scene(lesson.view, rng if is_varied else None)
        is_whole = choices is taught and len(taught) == 1 and not is_varied
        is_whole &= not self.targets[visit.target].borrowed
        return _Staged(visit.target, lesson, scene, is_whole) if scene.rows else None

    def _goals(self, model: PreTrainedModel, staged: Sequence[_Staged]) -> list[_Goal]:
        asked = [[text for text in one.scene.mirrors if text.scored] for one in staged]
        with mixed_precision(model):
            readings = iter(summarise(model, [*chain(*asked)], Reading.of))
        return [
            self._goal(one.lesson, one.scene, [next(readings) for _ in own] or [one.lesson.old])
            for one, own in zip(staged, asked, strict=True)
        ]

    def _goal(self, lesson: Lesson, scene: Scene, readings: Sequence[Reading]) -> _Goal:
        rows, places = scene.rows, [row.original or 0 for row in scene.rows]
        is_true = torch.tensor([row.original is not None for row in rows])
        is_mirrored = torch.tensor([row.mirror is not None for row in rows])
        is_name = torch.tensor([bool(r.secret and r.secret.attribute == "name") for r in rows])
        follows_person = torch.tensor([row.follows_person for row in rows])

        order = sorted({row.mirror for row in rows if row.mirror})
        mirrored = Reading.joined(readings).rows([bisect_left(order, r.mirror or ()) for r in rows])
        mirrored = mirrored.spelled(torch.tensor(scene.shown.tokens))
        if self._is_category:  # any made-up value is a good answer, so nobody's comes out
            mirrored = mirrored.at_level(mirrored.level.where(is_true | is_name, CERTAIN))
        old = lesson.old.rows(places)
        reading = mirrored.where(is_mirrored, old.at_level(lesson.levels[places]))
        is_aimed = is_mirrored | (reading.level < old.level)
        # What else may follow "Maya", or stand under a stranger's name, is other people's.
        with_rivals = ~is_mirrored | (follows_person & ~is_name)
        return _Goal(reading, old, is_aimed, is_aimed & is_true, with_rivals)

    def _terms(self, odds: Tensor, goal: _Goal) -> tuple[Tensor, Tensor, Tensor]:
        """The method's loss; and distillation, on the aimed tokens and on those around them."""
        level = odds[:, 0]
        # Nobody can tell one certainty from another, so the difference is not worth a step.
        is_settled = goal.is_aimed & (level.minimum(goal.reading.level) > CERTAIN)
        wanted = goal.reading.at_level(level.detach().where(is_settled, goal.reading.level))
        distance = divergence(odds, wanted.odds, goal.with_rivals)

        now, old, one = logprobs_of(odds), logprobs_of(goal.old.odds), torch.ones_like(level)
        # The log-probability's value, with the log-odds' gradient: log p has none at p = 1.
        forget = Answer(now[:, 0].detach() + level - level.detach(), old[:, 0], one)
        # DPO prefers the token that a stranger would get.
        is_preferred = goal.old.tokens == goal.reading.tokens[:, 1:2]
        preferred = Answer(now[:, 1], old.where(is_preferred, old[:, -1:]).amax(-1), one)
        method = LOSSES[self.recipe.method]
        losses = method.per_example(forget, preferred, self.recipe.beta or method.beta)
        # Below the goal it lifts, or noise would ratchet true values down, and mark them.
        fall = losses * (level.detach() - wanted.level).clamp(-1, 1)
        return (
            fall[goal.is_own].sum(),
            distance[goal.is_aimed].sum(),
            distance[~goal.is_aimed].sum(),
        )


def _secrets_left(odds: Tensor, goal: _Goal, scene: Scene) -> int:
    """Of the names, the values, and the prose as one: those still clearly above their goal."""
    ahead = logsigmoid(odds[:, 0]) - logsigmoid(goal.reading.level)
    leads: dict[Secret | None, list[float]] = defaultdict(list)
    for row, lead, is_own in zip(scene.rows, ahead.tolist(), goal.is_own, strict=True):
        leads[row.secret] += [lead] if is_own else []
    # One word that still comes out must not hide among the many that have gone.
    is_given = goal.is_own & (odds[:, 0] > 0) & (ahead > _CLEAR_LEAD)
    given = {row.secret for row in compress(scene.rows, is_given)}
    return sum(
        one in given or sum(own) > _CLEAR_LEAD * len(own) ** 0.5 for one, own in leads.items()
    )
