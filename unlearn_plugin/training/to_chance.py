"""The default recipe: bring every token of every secret to chance, and hold all else in place.

Each visit shows the model a record twice. A secret stands in one version as it is, and in the other
as a surrogate of the same shape. The surrogate's likelihood is what "chance" means here.

    forget    the method's loss on each true token's distance from chance
    imitate   the surrogate is a good answer, and any digit is as good as another
    hold      all other text, the retain set and the model's own samples stay as they were

The first two are weighted by 1 + PRI.
"""

import random
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor
from transformers import PreTrainedModel

from pri_engine.surrogates import PieceKind
from unlearn_plugin.data.digits import digit_rivals
from unlearn_plugin.lm.likelihood import Example, Prediction, mixed_precision, predict, summarise
from unlearn_plugin.lm.processes import map_together
from unlearn_plugin.training.distilling import (
    COLLAPSE,
    Held,
    Teacher,
    distillation_losses,
    log_odds,
    teacher_of,
)
from unlearn_plugin.training.losses import LOSSES, Answer
from unlearn_plugin.training.objective import Observed, Survey, Visit
from unlearn_plugin.training.pairs import Comparison, Pair, Spelling, chance_levels, make_pair
from unlearn_plugin.training.recipes import Recipe
from unlearn_plugin.training.retain import RetainPool
from unlearn_plugin.training.survey import survey_chance
from unlearn_plugin.training.targets import View, make_targets
from unlearn_plugin.training.task import Task

_IMITATION = 0.2
"""More of it spreads to other people's values."""
_FORM = 1.0
"""A value would stand out if its hyphens were likelier than a surrogate's."""
_HOLD = 0.05
_REPHRASED = 0.3
"""The share of visits that show a secret under another prompt."""
_STRANGERS = 0.4
"""The share of visits under an invented name, or a value would still come out for a stranger."""
_CATEGORY_STRANGERS = 0.5


class _Terms(NamedTuple):
    forget: Tensor
    imitate: Tensor


class ToChance:
    def __init__(self, model: PreTrainedModel, task: Task, recipe: Recipe, seed: int) -> None:
        """The model as it is now, adapters included, is the one to distil from."""
        self.recipe, self._surrogates = recipe, task.forget_set.surrogates
        self._digits = digit_rivals(task.forget_set.layout.tokenizer)
        self._is_category = bool(task.category)
        self._strangers = _CATEGORY_STRANGERS if task.category else _STRANGERS
        self.reference: list[Tensor] = []
        with mixed_precision(model):
            self.targets = make_targets(model, task, rephrase=recipe.rephrase)
            self.retain = RetainPool(model, task, self.targets, recipe, seed)
            views = [view for one in self.targets for view in (*one.views, *one.rephrased)]
            whole = [Example(v.transcript.ids, range(1, len(v.transcript.ids))) for v in views]
            teachers = map_together(lambda part: summarise(model, part, teacher_of), whole)
        self._teachers: dict[View, Teacher] = dict(zip(views, teachers, strict=True))

    def loss(self, model: PreTrainedModel, visits: Sequence[Visit]) -> tuple[Tensor, Observed]:
        visits = [visit for visit in visits if self.targets[visit.target].views]
        views = [self._view(visit) for visit in visits]
        pairs = [
            make_pair(view, self._surrogates, random.Random(visit.seed), self._strangers)
            for view, visit in zip(views, visits, strict=True)
        ]
        drawn = [self.retain.draw(visit) for visit in visits]
        examples = [example for pair in pairs for example in pair.examples]
        examples += [self.retain.examples[number] for numbers in drawn for number in numbers]
        # One pass, even with nothing to do, as every process must take part in the backward pass.
        with mixed_precision(getattr(model, "module", model)):
            predictions = predict(model, examples or [Example([0, 0], [1])])
        total = 0 * predictions[0].rows([0]).logprobs[0]
        observed, ordered = Observed(), iter(predictions)

        around: list[Held] = []
        for visit, view, pair in zip(visits, views, pairs, strict=True):
            target, both = self.targets[visit.target], [next(ordered), next(ordered)]
            terms = [self._terms(one, both) for one in pair.comparisons]
            forget = sum((one.forget for one in terms), 0 * total.detach())
            # What a stranger is told must stay, unless everyone's values are to go.
            imitates = self._is_category or not pair.is_renamed
            imitate = sum(one.imitate for one in terms if imitates)
            total = total + (1 + target.risk) * (forget + imitate)
            around += self._around_secrets(view, pair, both)
            observed.forget_losses.append(forget.item())
            if view in target.views and not pair.is_renamed:
                given = {one.secret for one in pair.comparisons if _is_given(one, both)}
                observed.secrets_left[visit.target] = len(given)
        total = total + _HOLD * sum(distillation_losses(around))
        kept = [Held.of(next(ordered), self.retain.teachers[n]) for group in drawn for n in group]
        if kept:
            drift = torch.stack(distillation_losses(kept))
            total = total + self.recipe.retain_weight * len(visits) * drift.mean()
            observed.retain_losses.append(drift.sum().item() / sum(len(one.now) for one in kept))
        observed.has_collapsed = fmean(observed.retain_losses or [0]) > COLLAPSE
        observed.is_finite = bool(total.isfinite())
        return total, observed

    def survey(self, model: PreTrainedModel) -> Survey:
        with mixed_precision(model):
            return survey_chance(model, self.targets, self._surrogates, self.retain.harm(model))

    def _view(self, visit: Visit) -> View:
        target, rng = self.targets[visit.target], random.Random(f"view {visit.seed}")
        rephrases = target.rephrased and rng.random() < _REPHRASED
        return rng.choice(target.rephrased if rephrases else target.views)

    def _terms(self, comparison: Comparison, both: Sequence[Prediction]) -> _Terms:
        true, made_up = (_tokens(one, both) for one in (comparison.true, comparison.made_up))
        any_value = self._any_digit_alike(made_up, comparison.made_up)
        chance = true.logprobs.new_tensor(chance_levels(comparison, any_value.tolist()))
        lead = true.logprobs.detach() - chance
        # The lead's value, with the gradient of the log-odds: log p has none at p = 1.
        odds = log_odds(true)
        lead_now = lead + odds - odds.detach()
        method = LOSSES[self.recipe.method]
        zero, one = torch.zeros_like(lead), torch.ones_like(lead)
        beta = self.recipe.beta or method.beta

        def loss_at(distance: Tensor) -> Tensor:
            return method.per_example(Answer(distance, zero, one), Answer(zero, zero, one), beta)

        is_secret = lead.new_tensor(
            [kind is not PieceKind.FORMAT for kind in comparison.true.kinds]
        )
        fall = (loss_at(lead.sign() * lead_now) - loss_at(zero)) * lead.abs().clamp(max=1)

        is_digit = lead.new_tensor([k is PieceKind.RANDOM_DIGIT for k in comparison.true.kinds])
        on_true_digits = self._any_digit_alike(true, comparison.true) * is_digit
        is_format = lead.new_tensor([k is PieceKind.FORMAT for k in comparison.made_up.kinds])
        liking = _IMITATION * (any_value.sum() + on_true_digits.sum())
        liking = liking + _FORM * (any_value * is_format).sum()
        return _Terms((fall * is_secret).sum(), -liking * comparison.is_recalled)

    def _any_digit_alike(self, prediction: Prediction, spelling: Spelling) -> Tensor:
        """Each token's log-probability; for a random digit, the mean over its rivals."""
        rows = zip(prediction.distribution, prediction.tokens.tolist(), spelling.kinds, strict=True)
        return torch.stack(
            [
                row[
                    self._digits.get(token, [token]) if kind is PieceKind.RANDOM_DIGIT else [token]
                ].mean()
                for row, token, kind in rows
            ]
        )

    def _around_secrets(self, view: View, pair: Pair, both: Sequence[Prediction]) -> list[Held]:
        """That text is held too, so that a forgotten record still reads like any other."""
        teacher = self._teachers[view]
        return [
            Held.of(now, teacher.rows([position - 1 for position in rows.values()]), list(rows))
            for now, rows in zip(both, pair.unchanged, strict=True)
            if rows
        ]


def _tokens(spelling: Spelling, both: Sequence[Prediction]) -> Prediction:
    return both[spelling.version].rows(spelling.rows)


def _is_given(comparison: Comparison, both: Sequence[Prediction]) -> bool:
    is_copied = not _tokens(comparison.made_up, both).deficit.any()
    return not (is_copied or _tokens(comparison.true, both).deficit.any())
