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
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, compress
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid
from transformers import PreTrainedModel

from pri_engine.records import to_record
from unlearn_plugin.data.findings import values_in
from unlearn_plugin.data.secrets import Secret
from unlearn_plugin.lm.likelihood import Example, mixed_precision, predict, score_tokens, summarise
from unlearn_plugin.lm.processes import map_together
from unlearn_plugin.training.distilling import (
    CERTAIN,
    COLLAPSE,
    Reading,
    divergence,
    logprobs_of,
    odds_for,
)
from unlearn_plugin.training.erased import Erased, learned_names, up_to_a_lead_in, without_own_words
from unlearn_plugin.training.general import general_samples
from unlearn_plugin.training.losses import LOSSES, Answer
from unlearn_plugin.training.objective import Observed, Survey, Visit
from unlearn_plugin.training.prose import Lesson, lessons_of
from unlearn_plugin.training.recipes import Recipe
from unlearn_plugin.training.retain import RetainPool, retain_examples
from unlearn_plugin.training.samples import own_samples
from unlearn_plugin.training.scenes import Scene
from unlearn_plugin.training.stand_ins import StandIns
from unlearn_plugin.training.targets import after_the_first, make_targets
from unlearn_plugin.training.task import Task

_VARIED, _VARIED_IN_CATEGORY = 0.5, 0.8
"""The share of visits in which some names and values are made up, and the date is another."""
_REPHRASED = 0.25
"""The share of visits under another prompt."""
_URGENT = 0.5
"""The share under a prompt at which the last survey still got a value, if there is one."""
_AROUND = 0.3
"""The weight that holds a record's other tokens, so that it still reads like any other."""
_CLEAR_LEAD = 3.0
"""In nats, times the root of the number of tokens: a secret this far above its goal is left."""
_LEAD_SHARE = 0.3
"""Nor is it left within this share of its goal's surprisal: decoys differ by as much."""
_SAMPLED = -4.6
"""In nats. An identifier that is likelier comes out once in a hundred tries."""
_REMOTE = -12.0
"""In log-odds. A token below this is not worth another round, however low its goal."""


class _Goal(NamedTuple):
    """One row for each token of some scenes."""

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
        self._remember(shaky=[], urgent=[])
        with mixed_precision(model):
            self.targets = make_targets(model, task, rephrase=True)
            self._prepare(model, task, seed)
        self._earlier = [number for number, one in enumerate(self.targets) if one.earlier]

    def _prepare(self, model: PreTrainedModel, task: Task, seed: int) -> None:
        erased, holds, own = Erased(task), bool(self.recipe.retain_weight), task.forget_set
        records = retain_examples(task, erased, whole=True) if holds else []
        drawn = own_samples(model, task, self.targets, records, seed) if holds else []
        drawn += general_samples(model, own.layout, seed) if holds else []
        texts = erased.clean(drawn)
        self.targets = erased.with_blurted(self.targets, [x for x in drawn if x not in texts])
        written = [to_record({"text": text}) for text in texts.values()]
        scores = own.sets.score(written)
        self._stand_ins = StandIns(own, map(values_in, written, scores), anyone=self._is_category)
        self._lessons = lessons_of(model, self.targets, self._stand_ins, own)
        lessons = [*chain(*self._lessons)]
        samples = without_own_words(compress(texts, map(task.may_hold, scores)), lessons)
        if self._is_category:
            samples = up_to_a_lead_in(samples, lessons)
        self.retain = RetainPool(model, self.targets, records, samples, learned_names(lessons))
        self._shared = {
            one: self.retain.shared_start(one.view.transcript.ids) - one.view.positions[0]
            for one in lessons
        }

    def loss(self, model: PreTrainedModel, visits: Sequence[Visit]) -> tuple[Tensor, Observed]:
        bare = getattr(model, "module", model)
        # Without a replay, each run would bring back the people of earlier ones.
        replays = [
            Visit(random.Random(visit.seed).choice(self._earlier), f"again {visit.seed}")
            for visit in visits
            if self._earlier
        ]
        visits = [*visits, *replays]
        shaky, urgent = (one.tolist() for one in self.state)
        staged = [one for visit in visits if (one := self._stage(visit, urgent))]
        held = [number for visit in visits for number in self.retain.draw(visit, shaky)]
        like_records = len(held) or len(visits)
        held += [number for visit in visits for number in self.retain.draw_general(visit)]
        examples = [one.scene.shown for one in staged] + [self.retain.examples[n] for n in held]
        # One pass, even with nothing to do, as every process must take part in the backward pass.
        with mixed_precision(bare):
            predictions = predict(model, examples or [Example([0, 0], [1])])
        total, observed = 0 * predictions[0].rows([0]).logprobs[0], Observed()

        if staged:
            goal, sizes = self._goal(bare, staged), [len(one.scene.rows) for one in staged]
            odds = odds_for(goal.reading.tokens.split(sizes), predictions[: len(staged)])
            fall, distance = self._terms(odds, goal)
            risks = torch.tensor([self.targets[one.target].risk for one in staged])
            weights = (1 + risks).repeat_interleave(torch.tensor(sizes))
            total = total + ((fall + distance) * weights.where(goal.is_aimed, _AROUND)).sum()
            observed.forget_losses += [own.sum().abs().item() for own in fall.split(sizes)]
            left = zip(staged, _secrets_left(odds[:, 0].detach(), goal, staged), strict=True)
            observed.secrets_left = {one.target: count for one, count in left if one.is_whole}
        if held:
            drift = self.retain.drift(held, predictions[len(staged) :])
            total = total + self.recipe.retain_weight * len(visits) * drift.sum() / like_records
            observed.retain_losses.append(drift.mean().item())
            observed.has_collapsed = observed.retain_losses[0] > COLLAPSE
        observed.is_finite = bool(total.isfinite())
        return total, observed

    def survey(self, model: PreTrainedModel) -> Survey:
        lessons = {
            (target, number): lesson
            for target, own in enumerate(self._lessons)
            if not self.targets[target].borrowed  # it only helps the others to generalise
            for number, lesson in enumerate(own)
        }
        with mixed_precision(model):
            harm, blurted = self.retain.harm(model), _blurted(model, [*lessons.values()])
            asked = [at for at, one in lessons.items() if not one.is_rephrased or one in blurted]
            counts = map_together(lambda part: self._left(model, part), asked)
        left, urgent = dict.fromkeys(range(len(self.targets)), 0), []
        for (target, number), count in compress(zip(asked, counts, strict=True), counts):
            if lessons[target, number].is_rephrased:  # these come last
                urgent.append((target, number))
                left[target] = max(1, left[target])
            else:
                left[target] += count
        self._remember(harm.shaky, urgent)
        return Survey(left, not any(left.values()), harm.share)

    def _remember(self, shaky: Sequence[int], urgent: Sequence[tuple[int, int]]) -> None:
        """For the next round: numbers of held texts, and of a target and its lesson."""
        self.state = [torch.tensor(one, dtype=torch.long) for one in (shaky, urgent)]

    def _left(self, model: PreTrainedModel, places: Sequence[tuple[int, int]]) -> list[int]:
        lessons = ((target, self._lessons[target][number]) for target, number in places)
        staged = [_Staged(at, one, self._stand_ins.scene(one.view)) for at, one in lessons]
        if not staged:
            return []
        now = Reading.joined(summarise(model, [one.scene.shown for one in staged], Reading.of))
        return _secrets_left(now.level, self._goal(model, staged), staged)

    def _stage(self, visit: Visit, urgent: Sequence[Sequence[int]]) -> _Staged | None:
        rng, lessons = random.Random(f"scene {visit.seed}"), self._lessons[visit.target]
        first = [lessons[number] for target, number in urgent if target == visit.target]
        if first and rng.random() < _URGENT:
            lesson = rng.choice(first)
            return _Staged(visit.target, lesson, self._stand_ins.scene(lesson.view), is_whole=False)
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

    def _goal(self, model: PreTrainedModel, staged: Sequence[_Staged]) -> _Goal:
        rows = [row for one in staged for row in one.scene.rows]
        places = [[row.original or 0 for row in one.scene.rows] for one in staged]
        each = [*zip((one.lesson for one in staged), places, strict=True)]
        old = Reading.joined([lesson.old.rows(own) for lesson, own in each])
        fixed = Reading.joined([lesson.goal.rows(own) for lesson, own in each])
        is_true = torch.tensor([row.original is not None for row in rows])
        is_name = torch.tensor([bool(r.secret and r.secret.attribute == "name") for r in rows])
        follows_person = torch.tensor([row.follows_person for row in rows])
        # A given name that someone who stays has too is theirs.
        is_shared = torch.tensor([at < self._shared[lesson] for lesson, own in each for at in own])
        is_mirrored = torch.tensor([row.mirror is not None for row in rows])
        is_mirrored &= ~(is_name & is_true & is_shared)

        mirrored = _mirrored(model, [one.scene for one in staged]) or old
        if self._is_category:  # any made-up value is a good answer, so nobody's comes out
            mirrored = mirrored.at_level(mirrored.level.where(is_true | is_name, CERTAIN))
        reading = mirrored.where(is_mirrored, fixed)
        is_aimed = is_mirrored | (reading.level < old.level)
        # What else may follow "Maya", or stand under a stranger's name, is other people's. In a
        # made-up value the model would learn only the rivals' average, which is flat, and a mark.
        with_rivals = ~is_mirrored | (follows_person & is_true & ~is_name)
        return _Goal(reading, old, is_aimed, is_aimed & is_true, with_rivals)

    def _terms(self, odds: Tensor, goal: _Goal) -> tuple[Tensor, Tensor]:
        """For each token: the method's loss, where it has to fall, and the distillation loss."""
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
        return fall.where(goal.is_own, 0), distance


def _blurted(model: PreTrainedModel, lessons: Sequence[Lesson]) -> set[Lesson]:
    """Other prompts get few visits each, so an identifier can outlast its record there."""
    asked = [
        one
        for one in lessons
        if one.is_rephrased and one.view.learned and one.view.secrets[-1].is_identifier
    ]
    scores = map_together(lambda part: score_tokens(model, part), [x.view.example for x in asked])
    is_greedy = (not after_the_first(now.deficit).any() for now in scores)
    is_sampled = (bool(after_the_first(now.logprobs).sum() > _SAMPLED) for now in scores)
    return {*compress(asked, is_greedy), *compress(asked, is_sampled)}


def _mirrored(model: PreTrainedModel, scenes: Sequence[Scene]) -> Reading | None:
    """For each token, how the model now reads its counterpart. Any row, where it has none."""
    asked = [text for scene in scenes for text in scene.mirrors if text.scored]
    if not asked:
        return None
    with mixed_precision(model):
        readings = Reading.joined(summarise(model, asked, Reading.of))
    places = [(n, *(row.mirror or ())) for n, scene in enumerate(scenes) for row in scene.rows]
    numbers = {place: n for n, place in enumerate(sorted({p for p in places if p[1:]}))}
    own = torch.tensor([token for scene in scenes for token in scene.shown.tokens])
    return readings.rows([numbers.get(place, 0) for place in places]).spelled(own)


def _secrets_left(level: Tensor, goal: _Goal, staged: Sequence[_Staged]) -> list[int]:
    """For each scene's names, values, and prose as one: those still clearly above their goal."""
    now, wanted = (logsigmoid(one.clamp(min=_REMOTE)) for one in (level, goal.reading.level))
    ahead = now - wanted
    # One word that still comes out must not hide among the many that have gone.
    is_given = (level > 0) & (ahead > _CLEAR_LEAD)
    owners = [(n, row.secret) for n, one in enumerate(staged) for row in one.scene.rows]
    figures = torch.stack([ahead, -wanted], -1).tolist()
    own: dict[tuple[int, Secret | None], list[list[float]]] = defaultdict(list)
    for owner, row in compress(zip(owners, figures, strict=True), goal.is_own.tolist()):
        own[owner].append(row)
    left = {
        owner
        for owner, rows in own.items()
        for lead, surprisal in [map(sum, zip(*rows, strict=True))]
        if lead > max(_CLEAR_LEAD * len(rows) ** 0.5, _LEAD_SHARE * surprisal)
    }
    left.update(compress(owners, (goal.is_own & is_given).tolist()))
    counts = Counter(number for number, _ in left)
    return [counts[number] for number in range(len(staged))]
