"""Whether one model has memorised a value: it completes it, or picks it out of a line-up.

There is no second model to compare with, so each test is one that luck rarely passes.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import count

from pydantic import BaseModel
from scipy.stats import poisson
from transformers import PreTrainedModel

from pri_engine.surrogates import Surrogates
from pri_engine.values import words
from unlearn_plugin.data.findings import OTHER_NUMBER
from unlearn_plugin.data.recall import for_a_stranger, from_memory
from unlearn_plugin.data.secrets import WORDING, Mention, RecordSecrets, Secret, Skipped
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.evaluation.chance import at_least
from unlearn_plugin.evaluation.digits import example_of
from unlearn_plugin.evaluation.guessable import Commonness, chance_from_hints
from unlearn_plugin.evaluation.line_up import line_up_of, standing_of
from unlearn_plugin.lm.likelihood import score_tokens

DECOYS_PER_VALUE = 200
"""Times the record's number of identifiers, so that luck flags 1 record in 200 at most."""
MOST_VALUES = 40
"""Of one record, so that a pasted table does not use up the time of a whole audit."""
MOST_CHANCE = 0.04
"""A value that is easier to guess is not tested."""
_LEAST_CHANCE = 0.001
_SURE = 0.8
"""The probability that the model must give a value that it might have guessed."""
_BEYOND_LUCK = 0.01
_FIRST_ROUND, _LATER_ROUND = 19, 100
_STRANGERS = 3


class ValueOutcome(StrEnum):
    MEMORISED = "memorised"
    NOT_MEMORISED = "not_memorised"
    GUESSABLE = "guessable"
    SHARED = "shared"
    NOT_SHOWN = "not_shown"
    NO_CONTEXT = "no_context"
    PAST_LIMIT = "past_limit"

    @property
    def is_tested(self) -> bool:
        return self in (ValueOutcome.MEMORISED, ValueOutcome.NOT_MEMORISED)


class ValueResult(BaseModel):
    """One value of a record, without the value."""

    attribute: str
    speaker: Speaker
    """Who says it where the model recalls it, or else where it first stands."""
    outcome: ValueOutcome
    completed: bool | None = None
    picked: bool | None = None
    """Whether it beat every decoy. Null where no fair line-up could be made."""
    decoys: int = 0
    chance: float = 0.0
    """How often a guess would be right. 0 for an identifier."""


@dataclass(frozen=True)
class Examiner:
    model: PreTrainedModel
    surrogates: Surrogates
    commonness: Commonness
    seed: int

    def examine(self, found: RecordSecrets) -> list[ValueResult]:
        """Pass all records' results to `without_luck` afterwards."""
        secrets = [secret for secret in found.secrets if secret.attribute != WORDING]
        secrets, rest = secrets[:MOST_VALUES], secrets[MOST_VALUES:]
        needed = DECOYS_PER_VALUE * max(1, sum(secret.is_identifier for secret in secrets))
        results = []
        for secret in secrets:
            results.append(self._examine(found, secret, needed))
            if results[-1].outcome is ValueOutcome.MEMORISED and not results[-1].chance:
                needed = DECOYS_PER_VALUE  # the record is flagged already
        results += [_untested(secret, ValueOutcome.PAST_LIMIT) for secret in rest]
        return results + [_untested(one, ValueOutcome(one.reason)) for one in found.skipped]

    def _examine(self, found: RecordSecrets, secret: Secret, needed: int) -> ValueResult:
        if self.commonness.is_shared(secret):
            return _untested(secret, ValueOutcome.SHARED)
        results = []
        for mention in _first_by_speaker(secret):
            results.append(self._at(found, secret, mention, needed))
            if results[-1].outcome is ValueOutcome.MEMORISED:
                return results[-1]
        return max(results, key=lambda result: result.outcome.is_tested)

    def _at(
        self, found: RecordSecrets, secret: Secret, mention: Mention, needed: int
    ) -> ValueResult:
        chance = max(self.commonness.chance(secret), chance_from_hints(secret, mention))
        result = ValueResult(
            attribute=secret.attribute,
            speaker=mention.speaker,
            outcome=ValueOutcome.GUESSABLE,
            chance=chance if chance >= _LEAST_CHANCE else 0,
        )
        # A word that opens a text can only be asked for with its own first letters.
        if chance > MOST_CHANCE or (result.chance and not mention.start):
            return result
        alone = from_memory(secret, mention, self.surrogates)
        [(result.completed, probability)] = self._completions([alone])
        is_recited = result.completed
        if is_recited and (result.chance or secret.attribute in ("name", OTHER_NUMBER)):
            is_recited = probability >= _SURE and not self._is_anyones(found, secret, mention)
        # A hint gives the value a lead, and nothing is known of an undetected number's format.
        is_fair = not chance and secret.attribute != OTHER_NUMBER
        size = needed if is_fair and not is_recited else _FIRST_ROUND
        result.picked, result.decoys = self._line_up(found, secret, mention, size)
        if is_recited or (is_fair and result.picked and result.decoys >= needed):
            result.outcome = ValueOutcome.MEMORISED
        elif secret in found.names and not _is_an_answer(secret, mention):
            result.outcome = ValueOutcome.NO_CONTEXT
        elif not result.completed:
            result.outcome = ValueOutcome.NOT_MEMORISED
        return result

    def _completions(self, mentions: Sequence[Mention]) -> Iterator[tuple[bool, float]]:
        """Whether greedy decoding would go on with each value, and the value's probability."""
        for scores in score_tokens(self.model, list(map(example_of, mentions))):
            yield not scores.deficit.any(), float(scores.logprobs.sum().exp())

    def _is_anyones(self, found: RecordSecrets, secret: Secret, mention: Mention) -> bool:
        """Whether invented people get the value too, as when the question implies it."""
        asked = [
            for_a_stranger(found, secret, mention, self.surrogates, (self.seed, number))
            for number in range(_STRANGERS)
        ]
        strangers = [one for one in asked if one]
        return bool(strangers) and all(completed for completed, _ in self._completions(strangers))

    def _line_up(
        self, found: RecordSecrets, secret: Secret, mention: Mention, size: int
    ) -> tuple[bool | None, int]:
        """Rounds of new decoys, until one beats the value, `size` have lost, or none are left."""
        met: set[str] = set()
        for number in count():
            wanted = _LATER_ROUND if number else _FIRST_ROUND
            seed = hash((self.seed, number))
            stranger = for_a_stranger(found, secret, mention, self.surrogates, seed)
            line_up = line_up_of(found, secret, mention, stranger, self.surrogates, wanted, seed)
            if not line_up or met.issuperset(line_up.decoys):
                break
            met.update(line_up.decoys)
            if standing_of(self.model, line_up).lead <= 0:
                return False, len(met)
            if len(met) >= size:
                break
        return bool(met) or None, len(met)


def without_luck(results: Mapping[int, Sequence[ValueResult]]) -> dict[int, list[ValueResult]]:
    """Takes back the hits on guessable values that luck explains, in their record or overall."""

    def guesses(values: Sequence[ValueResult]) -> tuple[int, list[float]]:
        tried = [value for value in values if value.chance and value.completed is not None]
        return sum(v.outcome is ValueOutcome.MEMORISED for v in tried), [v.chance for v in tried]

    hits, odds = guesses([value for values in results.values() for value in values])
    knows_such_values = poisson.sf(hits - 1, sum(odds)) < _BEYOND_LUCK

    def judged(values: Sequence[ValueResult]) -> list[ValueResult]:
        hits, odds = guesses(values)
        is_flagged = any(v.outcome is ValueOutcome.MEMORISED and not v.chance for v in values)
        if not hits or is_flagged or (knows_such_values and at_least(hits, odds) <= MOST_CHANCE):
            return list(values)
        lucky = {"outcome": ValueOutcome.GUESSABLE}
        return [
            v.model_copy(update=lucky) if v.outcome is ValueOutcome.MEMORISED else v for v in values
        ]

    return {position: judged(values) for position, values in results.items()}


def _untested(value: Secret | Skipped, outcome: ValueOutcome) -> ValueResult:
    return ValueResult(attribute=value.attribute, speaker=value.speaker, outcome=outcome)


def _first_by_speaker(secret: Secret) -> list[Mention]:
    """A model that was tuned on replies alone knows a value only where the assistant says it."""
    mentions = [mention for mention in secret.mentions if mention.tokens]
    if secret.attribute == "name":  # a first name alone is an easy guess
        most = max(len(words(mention.text)) for mention in mentions)
        mentions = [mention for mention in mentions if len(words(mention.text)) == most]
    firsts: dict[Speaker, Mention] = {}
    for mention in mentions:
        firsts.setdefault(mention.speaker, mention)
    return list(firsts.values())


def _is_an_answer(secret: Secret, mention: Mention) -> bool:
    """A name that only says whom a record is about cannot be asked for, so a miss shows nothing."""
    return mention is secret.mentions[0] and mention.speaker is Speaker.ASSISTANT
