"""Keeps what is to be forgotten out of the texts that the model is held to."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

from pri_engine.records import to_record
from pri_engine.values import ValueIndex
from unlearn_plugin.data.secrets import WORDING
from unlearn_plugin.lm.likelihood import Example
from unlearn_plugin.training.prose import Lesson
from unlearn_plugin.training.targets import View
from unlearn_plugin.training.task import Task

_PHRASE = 4
"""In tokens."""


class Sample(NamedTuple):
    example: Example
    text: str


class Erased:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._found = [*task.forget_set.records, *task.forget_set.earlier]
        self._values = ValueIndex(
            (
                ((number, secret), secret.attribute, secret.value)
                for number, found in enumerate(self._found)
                for secret in {*found.secrets, *found.names}
                if secret.attribute != WORDING or len(secret.words) > 2
            ),
            doubtful=False,
        )

    def is_repeated_in(self, text: str) -> bool:
        """Whether a text holds an identifier, or an erased name with one of its values."""
        seen: dict[int, set[bool]] = {}
        for number, secret in (one.key for one in self._values.find(text)):
            found = self._found[number]
            is_name = secret in found.names
            is_earlier = number >= len(self._task.forget_set.records)
            if secret.is_identifier and (secret in found.secrets or is_earlier):
                return True
            seen.setdefault(number, set()).add(is_name)
        return any(len(kinds) == 2 for kinds in seen.values())

    def clean(self, samples: Sequence[Example]) -> list[Sample]:
        """Those that hold no erased name or identifier."""
        tokenizer = self._task.forget_set.layout.tokenizer
        special = tokenizer.added_tokens_decoder.keys()
        line_end = tokenizer.encode("\n", add_special_tokens=False)
        spaced = [
            [token for one in sample.ids for token in (line_end if one in special else [one])]
            for sample in samples
        ]
        return [
            Sample(sample, text)
            for sample, text in zip(samples, map(tokenizer.decode, spaced), strict=True)
            if not any(one.key[1].is_identifier for one in self._values.find(text))
        ]

    def to_hold(self, samples: Sequence[Sample], lessons: Sequence[Lesson]) -> list[Example]:
        """With the people's own words unscored, which the model recites to strangers too."""
        allowed = self._task.outside_category([to_record({"text": one.text}) for one in samples])
        own = {_phrase(x.view.transcript.ids, at) for x in lessons for at in x.own_prose}
        kept = (
            Example(one.ids, [at for at in one.scored if _phrase(one.ids, at) not in own])
            for one, _ in compress(samples, allowed)
        )
        return [example for example in kept if example.scored]


def starts_of_names(lessons: Iterable[Lesson]) -> set[tuple[int, ...]]:
    """The tokens after which the old model expects the rest of an erased name."""
    return {start for lesson in lessons for start in _starts_of_names(lesson.view)}


def _starts_of_names(view: View) -> Iterator[tuple[int, ...]]:
    names = (secret for secret in view.secrets if secret.attribute == "name")
    for mention in (one for name in names for one in name.mentions if one in view.learned):
        tokens = mention.tokens
        yield from (tuple(view.transcript.ids[tokens[0] : end]) for end in tokens[1:])


def _phrase(ids: Sequence[int], end: int) -> tuple[int, ...]:
    return tuple(ids[max(0, end + 1 - _PHRASE) : end + 1])
