"""Records joined to their scores, as the tokens that training pushes down."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from pri_engine.errors import InputError
from pri_engine.records import Record, Turn
from pri_engine.scores import Score
from unlearn_plugin.encoding import Encoded
from unlearn_plugin.likelihood import AnySpelling
from unlearn_plugin.losses import LOSSES
from unlearn_plugin.recipes import Recipe
from unlearn_plugin.rephrasing import rephrasings
from unlearn_plugin.spans import secret_findings, secret_tokens, subject_of
from unlearn_plugin.spellings import Spellings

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


def index_scores(scores: Iterable[Score], wanted: Collection[str]) -> dict[str, Score]:
    """The scores of the `wanted` hashes, and no others. Of two for one text, the higher stands."""
    found: dict[str, Score] = {}
    for score in scores:
        if score.text_sha256 is None or score.text_sha256 not in wanted:
            continue
        known = found.get(score.text_sha256)
        if known is None or known.pri is None or (score.pri or 0) > known.pri:
            found[score.text_sha256] = score
    return found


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


def describe(record: Record) -> str:
    """Names a record in a message."""
    return f"record {record.id}" + (f" ({record.location})" if record.location else "")
