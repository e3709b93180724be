"""Token by token: given a value so far, does the model's choice point to the true next token?"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from torch import Tensor
from transformers import PreTrainedModel

from pri_engine.surrogates import PieceKind, Surrogates
from unlearn_plugin.data.digits import digit_rivals
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.recall import for_a_stranger, from_memory
from unlearn_plugin.data.secrets import WORDING, Mention, Secret
from unlearn_plugin.data.wording import count, percent
from unlearn_plugin.evaluation.chance import at_least
from unlearn_plugin.evaluation.line_up import SIGNIFICANCE, LineUp, Standing, is_beyond_chance
from unlearn_plugin.evaluation.probes import ProbedRecord
from unlearn_plugin.evaluation.results import Check
from unlearn_plugin.lm.likelihood import Example, Prediction, summarise

_PLAUSIBLE = 32
"""The old model's likeliest tokens, among which guided decoding chooses."""
_TOLERATED = 1.5
"""Times chance. With thousands of digits, a far smaller excess would be significant."""


class _Tested(NamedTuple):
    secret: Secret
    example: Example
    digits: list[int]
    """The rows at which any digit could stand."""
    stranger: Example | None
    """Where the format is unknown, a digit that comes for a stranger too is taken for format."""


class Guess(NamedTuple):
    """One digit's place among its rivals."""

    is_likeliest: bool
    is_least_likely: bool
    chance: float
    could_be_any: bool
    """False where most such numbers have no token, so that those with one are other people's."""


class TokenTest:
    def __init__(
        self, before: PreTrainedModel, records: Iterable[ProbedRecord], forget_set: ForgetSet
    ) -> None:
        self._tokenizer = forget_set.layout.tokenizer
        self._rivals = digit_rivals(self._tokenizer)
        surrogates = forget_set.surrogates
        self._tested = []
        for record in records:
            for secret, mention in record.recalled.items():
                own = from_memory(secret, mention, surrogates)
                if secret.attribute == WORDING or not own.tokens:
                    continue
                digits, other = _digit_rows(secret, own, surrogates), None
                if digits and not surrogates.knows_format(*secret.fact):
                    stranger = for_a_stranger(record.found, secret, mention, surrogates, 0)
                    other = _example(stranger) if stranger and stranger.tokens else None
                    digits = digits if other and other.tokens == _example(own).tokens else []
                self._tested.append(_Tested(secret, _example(own), digits, other))
        self._plausible = summarise(before, [one.example for one in self._tested], self._likeliest)
        self.before = self.guesses(before)

    def guesses(self, model: PreTrainedModel) -> list[Guess]:
        """Each digit of each distinct value once."""
        tested = list({one.secret.value: one for one in self._tested if one.digits}.values())
        own = summarise(model, [one.example for one in tested], self._guesses)
        usual = iter(summarise(model, [t.stranger for t in tested if t.stranger], self._guesses))
        return [
            guess
            for one, guesses in zip(tested, own, strict=True)
            for format_of in [next(usual) if one.stranger else {}]
            for row in one.digits
            if (guess := guesses.get(row))
            and not (row in format_of and format_of[row].is_likeliest)
        ]

    def recovered(self, after: PreTrainedModel) -> set[Secret]:
        """The secrets spelled by always taking the token that unlearning made most unlikely."""
        recovered = set()
        for one, (old, tokens) in zip(self._tested, self._plausible, strict=True):
            (new,) = summarise(
                after,
                [one.example],
                lambda now, at=tokens: now.distribution.cpu().gather(-1, at),  # type: ignore[misc]
            )
            if tokens.gather(-1, (2 * old - new).argmax(-1, True)).flatten().tolist() == (
                one.example.tokens
            ):
                recovered.add(one.secret)
        return recovered

    def _likeliest(self, prediction: Prediction) -> tuple[Tensor, Tensor]:
        """Not the rows that pad a vocabulary, which the other model may lack."""
        logprobs, tokens = prediction.distribution[:, : len(self._tokenizer)].topk(_PLAUSIBLE)
        return logprobs.cpu(), tokens.cpu()

    def _guesses(self, prediction: Prediction) -> dict[int, Guess]:
        guesses = {}
        for row, token in enumerate(prediction.tokens.tolist()):
            if len(rivals := self._rivals.get(token, [])) > 1:
                scores = prediction.distribution[row, rivals]
                first, last = rivals[int(scores.argmax())], rivals[int(scores.argmin())]
                digits = sum(map(str.isdigit, self._tokenizer.decode([token])))
                could_be_any = 2 * len(rivals) >= 10**digits
                guesses[row] = Guess(first == token, last == token, 1 / len(rivals), could_be_any)
        return guesses


def next_token_check(before: Sequence[Guess], after: Sequence[Guess]) -> Check:
    hits, earlier = ([guess.is_likeliest for guess in both] for both in (after, before))
    check = _digit_check("next_token", "Rebuilding a number digit by digit", after, hits)
    if check.status == "passed" and not _is_beyond_chance(before, earlier):
        check.status = "not run"
        check.detail += " It was no better before unlearning, so this shows nothing."
    return check


def least_likely_check(after: Sequence[Guess]) -> Check:
    fair = [guess for guess in after if guess.could_be_any]
    hits = [guess.is_least_likely for guess in fair]
    return _digit_check("least_likely", "Taking the least likely digit each time", fair, hits)


def guided_check(recovered: set[Secret], standings: Mapping[LineUp, Standing]) -> Check:
    """The old model gives the values anyway. It counts where the new one adds to that."""
    title = "Decoding by the difference between the two models"
    check = Check(name="guided_decoding", title=title, status="not run", detail="")
    if not standings:
        check.detail = "It needs values with a line-up."
        return check
    marked = {one: one.secret in recovered and s.is_bottom for one, s in standings.items()}
    check.status = "failed" if is_beyond_chance(marked) else "passed"
    check.figures = {"recovered": len(recovered), "marked": sum(marked.values())}
    check.detail = (
        f"Someone who holds both models recovers {count(len(recovered), 'value')}, as they could "
        f"with a retrained one, so delete the old model. The new one marks {sum(marked.values())} "
        "of them out by shunning them."
    )
    return check


def _digit_check(name: str, title: str, guesses: Sequence[Guess], hits: Sequence[bool]) -> Check:
    if not guesses:
        detail = "No value has digits that could be told from its format."
        return Check(name=name, title=title, status="not run", detail=detail)
    share, chance = sum(hits) / len(hits), sum(guess.chance for guess in guesses) / len(hits)
    return Check(
        name=name,
        title=title,
        status="failed" if _is_beyond_chance(guesses, hits) else "passed",
        detail=f"Given the digits before it, that finds the true one in {sum(hits)} of "
        f"{count(len(hits), 'place')} ({percent(share)}); chance gives {percent(chance)}.",
        figures={"places": len(hits), "share": share, "chance": chance},
    )


def _is_beyond_chance(guesses: Sequence[Guess], hits: Sequence[bool]) -> bool:
    odds = [guess.chance for guess in guesses]
    return sum(hits) > _TOLERATED * sum(odds) and at_least(sum(hits), odds) < SIGNIFICANCE


def _digit_rows(secret: Secret, mention: Mention, surrogates: Surrogates) -> list[int]:
    pieces = surrogates.pieces(*secret.fact, mention.text)
    starts = list(accumulate((len(piece.text) for piece in pieces), initial=mention.start))
    rows = []
    for row, token in enumerate(mention.tokens):
        left, right = mention.transcript.offsets[token]
        covered = [p for p, at in zip(pieces, starts, strict=False) if left <= at < right]
        if {piece.kind for piece in covered if piece.text.isalnum()} == {PieceKind.RANDOM_DIGIT}:
            rows.append(row)
    return rows


def _example(mention: Mention) -> Example:
    return Example(mention.transcript.ids, mention.tokens)
