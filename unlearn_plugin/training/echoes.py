"""Values that still come out when the model writes freely.

Pushed off a value's own place, a model may put a word before it and then give it all the same.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from accelerate.utils import gather_object

from unlearn_plugin.generation import Job, generate
from unlearn_plugin.likelihood import AnySpelling, Likelihood
from unlearn_plugin.processes import process_state
from unlearn_plugin.training.data import View

_SPARE_TOKENS = 12
_MOST_TOKENS = 64
_MOST_OF_A_VALUE = 0.75


def find_echoes(
    model: Any, views: Sequence[View], surveyed: Sequence[Likelihood]
) -> list[tuple[int, View]]:
    """Greedy replies that hold a value, each with the position in `views` of its source."""
    starts = [
        (number, cut)
        for number, (view, now) in enumerate(zip(views, surveyed, strict=True))
        for cut in _cuts(view, now)
    ]
    state = process_state()
    mine = starts[state.process_index :: state.num_processes]
    context = getattr(model.config, "max_position_embeddings", None)
    jobs = [_job(views[number], cut, context) for number, cut in mine]
    ends = {view.forget.answer_ids[-1] for view in views}
    replies = gather_object(list(zip(mine, generate(model, jobs, ends), strict=True)))
    echoes = ((number, echo_in(views[number], cut, new)) for (number, cut), new in sorted(replies))
    return [(number, echo) for number, echo in echoes if echo]


def echo_in(view: View, cut: int, new: list[int]) -> View | None:
    """The reply as a view, if the tokens written after `cut` of the answer's hold a value."""
    source = view.forget
    values = []
    alike: dict[int, list[int]] = {}
    for value in (value for value in view.values if value[0] >= cut):
        places = dict(_aligned([source.answer_ids[i] for i in value], new))
        if len(places) >= _MOST_OF_A_VALUE * len(value):
            values.append([cut + place for place in places.values()])
            if isinstance(source, AnySpelling):
                alike |= {cut + place: source.alike[value[i]] for i, place in places.items()}
    if not values:
        return None
    reply = (source.answer_ids[:cut] + new)[: max(value[-1] for value in values) + 1]
    forget = replace(source, answer_ids=reply)
    if isinstance(forget, AnySpelling):
        forget = replace(forget, alike=alike)
    return View(forget, values, view.preferred)


def _cuts(view: View, now: Likelihood) -> list[int]:
    """Where to let the model take over: at each value, and at once if it would begin otherwise."""
    cuts = {value[0] for value in view.values}
    return sorted(cuts | {0} if now.lead[: min(cuts)].any() else cuts)


def _job(view: View, cut: int, context: int | None) -> Job:
    ids = view.forget.prompt_ids + view.forget.answer_ids[:cut]
    limit = min(len(view.forget.answer_ids) - cut + _SPARE_TOKENS, _MOST_TOKENS)
    return Job(tuple(ids), max(1, min(limit, context - len(ids))) if context else limit)


def _aligned(value: list[int], reply: list[int]) -> Iterator[tuple[int, int]]:
    """Positions in the value and in the reply. In a long value, a lone match is chance."""
    for at, place, size in SequenceMatcher(None, value, reply, False).get_matching_blocks():
        if size >= min(2, len(value)):
            yield from zip(range(at, at + size), range(place, place + size), strict=True)
