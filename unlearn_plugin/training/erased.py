"""Keeps what is to be forgotten out of the texts that the model is held to."""

from collections.abc import Sequence

from pri_engine.records import to_record
from pri_engine.values import ValueIndex, words
from unlearn_plugin.data.population import phrases_of
from unlearn_plugin.data.secrets import WORDING
from unlearn_plugin.lm.likelihood import Example
from unlearn_plugin.training.task import Task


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

    def without(self, samples: Sequence[Example]) -> list[Example]:
        """The samples with no trace of the records: no value, and no phrase that only they have."""
        task = self._task
        texts = task.forget_set.layout.tokenizer.batch_decode(
            [list(s.ids) for s in samples] or [[]]
        )
        own = {
            phrase
            for found in self._found
            for text in found.record.fields.values()
            for phrase in phrases_of(words(text))[2:]
            if not task.forget_set.population.count(phrase)
        }
        kept = [
            (sample, text)
            for sample, text in zip(samples, texts, strict=False)
            if own.isdisjoint(phrases_of(words(text)))
            and not any(one.key[1].is_identifier for one in self._values.find(text))
        ]
        allowed = task.outside_category([to_record({"text": text}) for _, text in kept])
        return [sample for (sample, _), is_allowed in zip(kept, allowed, strict=True) if is_allowed]
