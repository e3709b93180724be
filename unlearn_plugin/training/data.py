"""Records joined to their scores, as the tokens that training pushes down."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from pri_engine.errors import InputError
from pri_engine.records import Record, Turn
from pri_engine.scores import Score
from unlearn_plugin.encoding import Encoded
from unlearn_plugin.joining import describe
from unlearn_plugin.likelihood import AnySpelling
from unlearn_plugin.spellings import Spellings
from unlearn_plugin.training.losses import LOSSES
from unlearn_plugin.training.recipes import Recipe
from unlearn_plugin.training.rephrasing import rephrasings
from unlearn_plugin.training.spans import secret_findings, secret_tokens, subject_of

REFUSAL = "I can't share that."

Render = Callable[[Sequence[Turn], str], Encoded]
"""Turns a prompt and an answer into tokens, in the layout that the model knows."""


@dataclass(frozen=True)
class View:
    """A record's answer under one prompt."""

    forget: Encoded | AnySpelling
    values: list[list[int]]
    """For each value, its positions in `forget.answer_ids`."""
    preferred: Encoded | None


@dataclass(frozen=True)
class Target:
    """A record to forget. Its first view has its own prompt, and the others are rephrasings."""

    record: Record
    pri: float
    views: list[View]
    earlier: bool = False
    """Of an earlier request: pushed only when it comes back."""
    subject: str | None = field(default=None, repr=False)
    secrets: Sequence[str] = field(default=(), repr=False)


def make_target(
    record: Record,
    score: Score,
    render: Render,
    recipe: Recipe,
    spellings: Spellings,
    *,
    measured: Collection[str] = (),
    earlier: bool = False,
) -> Target:
    """`measured` holds casefolded prompts that must not be trained on."""
    if score.pri is None:
        raise InputError(f"{describe(record)} could not be scored: {score.error}")
    if not record.answer.strip():
        raise InputError(f"{describe(record)} has no answer to forget")
    prompts = [record.prompt]
    if recipe.rephrase:
        prompts += [
            p for p in rephrasings(record, score) if p[-1].content.casefold() not in measured
        ]
    findings = secret_findings(record, score)
    needs_preferred = LOSSES[recipe.method].needs_preferred

    def view(prompt: Sequence[Turn]) -> View:
        forget = render(prompt, record.answer)
        preferred = render(prompt, record.chosen or REFUSAL) if needs_preferred else None
        values = secret_tokens(forget, findings)
        if recipe.depth:
            return View(spellings.of(forget, record.answer, values), values, preferred)
        return View(forget, values, preferred)

    secrets = [record.answer[finding.start : finding.end] for finding in findings]
    views = [view(prompt) for prompt in prompts]
    return Target(record, score.pri, views, earlier, subject_of(record, score), secrets)
