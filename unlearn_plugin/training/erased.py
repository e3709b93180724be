"""Keeps what is to be forgotten out of the texts that the model is held to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pri_engine.values import ValueIndex
from unlearn_plugin.data.secrets import WORDING, Mention, RecordSecrets
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.transcripts import Transcript
from unlearn_plugin.lm.likelihood import Example
from unlearn_plugin.training.prose import Lesson
from unlearn_plugin.training.samples import Sample
from unlearn_plugin.training.targets import Target, View, view_of
from unlearn_plugin.training.task import Task

_MOST_BLURTED = 8
"""For each record: those in which the least text called the value up."""
_PHRASE = 4
"""In tokens."""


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

    def clean(self, samples: Sequence[Sample]) -> dict[Sample, str]:
        """Those that hold no erased name or identifier, each with its text."""
        tokenizer = self._task.forget_set.layout.tokenizer
        special = tokenizer.added_tokens_decoder.keys()
        line_end = tokenizer.encode("\n", add_special_tokens=False)
        spaced = [
            [token for one in example.ids for token in (line_end if one in special else [one])]
            for example, _ in samples
        ]
        return {
            sample: text
            for sample, text in zip(samples, map(tokenizer.decode, spaced), strict=True)
            if not any(one.key[1].is_identifier for one in self._values.find(text))
        }

    def with_blurted(self, targets: Sequence[Target], samples: Sequence[Sample]) -> list[Target]:
        """Adds the samples that give a value although nobody named its owner, as other prompts."""
        tokenizer = self._task.forget_set.layout.tokenizer
        blurted: dict[RecordSecrets, list[View]] = defaultdict(list)
        for text in (tokenizer.decode(sample.example.ids) for sample in samples):
            seen = self._values.find(text)
            if any(one.attribute == "name" for one in seen):
                continue
            transcript = Transcript(tokenizer, text, (), is_templated=True)
            for (number, secret), start, end in ((x.key, x.start, x.end) for x in seen):
                mention = Mention(transcript, start, end, Speaker.TEXT)
                if secret.is_identifier and start and mention.tokens:
                    blurted[self._found[number]].append(view_of(secret, mention))
        for views in blurted.values():
            views.sort(key=lambda view: view.positions[0])
        return [
            replace(one, rephrased=[*one.rephrased, *blurted[one.found][:_MOST_BLURTED]])
            for one in targets
        ]


def without_own_words(samples: Iterable[Sample], lessons: Sequence[Lesson]) -> list[Sample]:
    """With the people's own words unscored, which the model recites to strangers too."""
    own = {_phrase(x.view.transcript.ids, at) for x in lessons for at in x.own_prose}
    kept = (
        Sample(Example(one.ids, [at for at in one.scored if _phrase(one.ids, at) not in own]), n)
        for one, n in samples
    )
    return [sample for sample in kept if sample.example.scored]


def learned_names(lessons: Iterable[Lesson]) -> list[list[int]]:
    """Their tokens in each spelling, and each first token with the one that leads up to it."""
    return [
        [view.transcript.ids[at] for at in positions]
        for view in (lesson.view for lesson in lessons)
        for secret in view.secrets
        for mention in secret.mentions
        if secret.attribute == "name" and mention in view.learned
        for positions in (mention.tokens, (mention.tokens[0] - 1, mention.tokens[0]))
    ]


def _phrase(ids: Sequence[int], end: int) -> tuple[int, ...]:
    return tuple(ids[max(0, end + 1 - _PHRASE) : end + 1])
