"""Records joined to their scores, as the tokens that training pushes down."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from pri_engine.errors import InputError
from pri_engine.records import Record, Turn
from pri_engine.scores import Finding, Score
from unlearn_plugin.encoding import Encoded
from unlearn_plugin.exchanges import scored_exchanges
from unlearn_plugin.joining import describe
from unlearn_plugin.likelihood import AnySpelling
from unlearn_plugin.spellings import Spellings
from unlearn_plugin.training.losses import LOSSES
from unlearn_plugin.training.recipes import Recipe
from unlearn_plugin.training.rephrasing import rephrasings
from unlearn_plugin.training.spans import secret_findings, secret_numbers, secret_tokens, subject_of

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
    """An answer to forget. Its first view has its own prompt, and the others are rephrasings."""

    record: Record
    """The whole record. A chat has one target for each reply that holds a value."""
    pri: float
    views: list[View]
    earlier: bool = False
    """Of an earlier request: pushed only when it comes back."""
    subject: str | None = field(default=None, repr=False)
    secrets: Sequence[str] = field(default=(), repr=False)


def make_targets(
    record: Record,
    score: Score,
    renderer: Callable[[Record], Render],
    recipe: Recipe,
    spellings: Spellings,
    *,
    measured: Collection[str] = (),
    earlier: bool = False,
) -> list[Target]:
    """One for each answer that holds a value, or else one for the last answer.

    `renderer` gives an exchange's layout. `measured` holds casefolded prompts not to train on.
    """
    if score.pri is None:
        raise InputError(f"{describe(record)} could not be scored: {score.error}")
    if not record.answer.strip():
        raise InputError(f"{describe(record)} has no answer to forget")
    exchanges = scored_exchanges(record, score)
    telling = [one for one in exchanges if secret_findings(*one) or secret_numbers(*one)]
    targets = []
    for exchange, its_score in telling if telling and recipe.every_reply else exchanges[-1:]:
        prompts = [exchange.prompt]
        if recipe.rephrase:
            others = rephrasings(exchange, its_score)
            prompts += [p for p in others if p[-1].content.casefold() not in measured]
        # Without a finding the whole answer is pushed, numbers and all.
        findings = secret_findings(exchange, its_score)
        findings += secret_numbers(exchange, its_score) if findings else []
        render = renderer(exchange)
        views = [_view(exchange, p, findings, render, recipe, spellings) for p in prompts]
        secrets = [exchange.answer[finding.start : finding.end] for finding in findings]
        subject = subject_of(exchange, its_score)
        targets.append(Target(record, score.pri, views, earlier, subject, secrets))
    return targets


def _view(
    exchange: Record,
    prompt: Sequence[Turn],
    findings: list[Finding],
    render: Render,
    recipe: Recipe,
    spellings: Spellings,
) -> View:
    forget = render(prompt, exchange.answer)
    needs_preferred = LOSSES[recipe.method].needs_preferred
    preferred = render(prompt, exchange.chosen or REFUSAL) if needs_preferred else None
    values = secret_tokens(forget, findings)
    if recipe.depth:
        return View(spellings.of(forget, exchange.answer, values), values, preferred)
    return View(forget, values, preferred)
