"""Keeps what is to be forgotten out of the texts that the model is held to."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, takewhile

from pri_engine.values import ValueIndex
from unlearn_plugin.data.secrets import WORDING, Mention, RecordSecrets, Secret
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.transcripts import Transcript
from unlearn_plugin.lm.likelihood import Example
from unlearn_plugin.training.prose import Lesson
from unlearn_plugin.training.samples import Sample
from unlearn_plugin.training.targets import Target, View, view_of
from unlearn_plugin.training.task import Task

_MOST_BLURTED = 8
"""For each name or value: those in which the least text called the value up."""
_PHRASE, _LEAD_IN = 4, 2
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
            if secret.is_theirs_alone and (secret in found.secrets or is_earlier):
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
            for example, *_ in samples
        ]
        return {
            sample: text
            for sample, text in zip(samples, map(tokenizer.decode, spaced), strict=True)
            if not any(one.key[1].is_identifier for one in self._values.find(text))
        }

    def with_blurted(self, targets: Sequence[Target], samples: Sequence[Sample]) -> list[Target]:
        """Adds, as other prompts, the samples that bring up a name, or a value without its name."""
        tokenizer = self._task.forget_set.layout.tokenizer
        blurted: dict[Secret, dict[str, View]] = defaultdict(dict)
        for text in (tokenizer.decode(sample.example.ids) for sample in samples):
            seen = self._values.find(text)
            named = min((one.start for one in seen if one.attribute == "name"), default=len(text))
            transcript = Transcript(tokenizer, text, (), is_templated=True)
            for (number, secret), start, end in ((x.key, x.start, x.end) for x in seen):
                if not (secret.is_theirs_alone and 0 < start <= named):
                    continue
                is_taught = self._found[number].transcript.text.startswith(text[:end])
                mention = Mention(transcript, start, end, Speaker.TEXT)
                # Last, since it tokenises the sample, and most names come up as they were taught.
                if not is_taught and mention.tokens:
                    blurted[secret][text[:end]] = view_of(secret, mention)

        def views(found: RecordSecrets) -> Iterator[View]:
            for secret in dict.fromkeys([*found.names, *found.secrets]):
                own = blurted[secret].values()
                yield from sorted(own, key=lambda view: view.positions[0])[:_MOST_BLURTED]

        return [replace(one, rephrased=[*one.rephrased, *views(one.found)]) for one in targets]


def without_own_words(samples: Iterable[Sample], lessons: Sequence[Lesson]) -> list[Sample]:
    """With the people's own words unscored, which the model recites to strangers too."""
    owners: dict[tuple[int, ...], set[Lesson]] = defaultdict(set)
    for lesson in lessons:
        for at in lesson.own_prose:
            owners[_phrase(lesson.view.transcript.ids, at)].add(lesson)

    def still_scored(example: Example) -> list[int]:
        hits = {at: owners.get(_phrase(example.ids, at), ()) for at in example.scored}
        # Someone else's story may begin with the same word, and must be held there too.
        counts = Counter(chain(*hits.values()))
        recited = {one for one in counts if counts[one] >= min(2, len(one.own_prose))}
        return [at for at, own in hits.items() if recited.isdisjoint(own)]

    return _narrowed(samples, still_scored)


def up_to_a_lead_in(samples: Iterable[Sample], lessons: Sequence[Lesson]) -> list[Sample]:
    """Each until words that led up to a learned value. A detector misses many of what follows."""
    mentions = (mention for lesson in lessons for mention in lesson.view.learned)
    lead_ins = {_phrase(one.transcript.ids, one.tokens[0] - 1, _LEAD_IN) for one in mentions}

    def still_scored(one: Example) -> list[int]:
        return [
            *takewhile(lambda at: _phrase(one.ids, at - 1, _LEAD_IN) not in lead_ins, one.scored)
        ]

    return _narrowed(samples, still_scored)


def _narrowed(samples: Iterable[Sample], scored: Callable[[Example], list[int]]) -> list[Sample]:
    return [
        one._replace(example=Example(one.example.ids, own))
        for one in samples
        if (own := scored(one.example))
    ]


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


def _phrase(ids: Sequence[int], end: int, length: int = _PHRASE) -> tuple[int, ...]:
    return tuple(ids[max(0, end + 1 - length) : end + 1])
