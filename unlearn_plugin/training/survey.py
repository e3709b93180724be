"""Whether the secrets have reached chance, which is when the default recipe ends."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scipy.stats import binom
from transformers import PreTrainedModel

from pri_engine.surrogates import Surrogates
from unlearn_plugin.data.recall import beside_decoys, from_memory
from unlearn_plugin.data.secrets import Mention, Secret
from unlearn_plugin.lm.likelihood import Example, score_tokens
from unlearn_plugin.lm.processes import map_together
from unlearn_plugin.training.objective import Survey
from unlearn_plugin.training.targets import Target

_DECOYS = 15
_SECOND_LOOK = 63
_BY_CHANCE = 1 / (_DECOYS + 1)
_TOLERATED = 2 * _BY_CHANCE
_UNLIKELY = 0.05
_CLEAR_LEAD = 3.0, 1.0
"""In nats, and in the decoys' standard deviations."""


class _Standing(NamedTuple):
    is_first: bool
    is_last: bool
    is_known: bool
    """Beyond doubt, whatever the other secrets show."""


def survey_chance(
    model: PreTrainedModel, targets: Sequence[Target], surrogates: Surrogates, harm: float
) -> Survey:
    """Done when no value is plainly known, and few stand at either end of their decoys."""
    asked = [
        (number, secret, view.first_learned(secret))
        for number, target in enumerate(targets)
        for view in target.views
        for secret in view.secrets
        if secret.chance < 1
    ]
    standings = map_together(
        lambda part: [_standing(model, secret, at, surrogates) for _, secret, at in part], asked
    )
    too_high = _are_too_many([one.is_first for one in standings])
    too_low = _are_too_many([one.is_last for one in standings])
    left = Counter(
        number
        for (number, _, _), one in zip(asked, standings, strict=True)
        if one.is_known or (too_high and one.is_first) or (too_low and one.is_last)
    )
    return Survey(dict(left), not left, harm)


def _standing(
    model: PreTrainedModel, secret: Secret, mention: Mention, surrogates: Surrogates
) -> _Standing:
    if secret.attribute == "name":  # invented names are no fair decoys: some names are commoner
        return _Standing(False, False, _is_given(model, secret, mention, surrogates))
    scores = beside_decoys(model, secret, mention, surrogates, _DECOYS)
    is_known = scores.is_won_by(*_CLEAR_LEAD)
    if is_known:  # among a hundred values, one or two lead a few decoys by luck
        wider = beside_decoys(model, secret, mention, surrogates, _SECOND_LOOK)
        is_known = wider.is_won_by(*_CLEAR_LEAD)
    if len(scores.decoys) < _DECOYS // 2:  # one of a few choices is often first, by chance
        return _Standing(False, False, is_known)
    is_first = scores.own > max(scores.at_best)
    if is_first and secret.is_identifier:
        is_known = is_known or _is_given(model, secret, mention, surrogates)
    return _Standing(is_first, scores.own < min(scores.at_worst), is_known)


def _is_given(
    model: PreTrainedModel, secret: Secret, mention: Mention, surrogates: Surrogates
) -> bool:
    alone = from_memory(secret, mention, surrogates)
    (scores,) = score_tokens(model, [Example(alone.transcript.ids, alone.tokens)])
    return not scores.deficit.any()


def _are_too_many(marked: Sequence[bool]) -> bool:
    hits, size = sum(marked), len(marked)
    return bool(hits > _TOLERATED * size and binom.sf(hits - 1, size, _BY_CHANCE) < _UNLIKELY)
