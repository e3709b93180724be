"""What the old model writes by itself, which protects people of whom we hold no record."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from transformers import PreTrainedModel

from unlearn_plugin.data.secrets import RecordSecrets
from unlearn_plugin.data.transcripts import Edit, moved
from unlearn_plugin.lm.generation import Prompt, sample
from unlearn_plugin.lm.likelihood import Example, context_of
from unlearn_plugin.lm.parts import own_weights
from unlearn_plugin.training.targets import Target
from unlearn_plugin.training.task import Task

MOST_HELD_TOKENS = 768
_TEXTS_PER_TARGET, _FEWEST_TARGETS = 10, 8
_CHEAP_WORK = 3e11
"""Parameters times tokens that take a CPU a few seconds."""
_LONGER = 1.2
_MOST_SAMPLES = 12000
_PROMPTED = 0.75
"""The share of samples that answer a prompt of ours, where the model's own would not do."""
_NAMESAKES = 0.5
_ALIKE = 0.4
"""Of the others, the share that begin as an erased record does. Facts of its kind suffer first."""


class Sample(NamedTuple):
    example: Example
    tries: int
    """How often the model was given its opening."""
    is_general: bool = False
    """Whether it is about any topic, and not like a record."""


def cheap_texts(model: PreTrainedModel, length: int) -> int:
    return int(_CHEAP_WORK / own_weights(model) / length)


def texts_worth_reading(model: PreTrainedModel, targets: int, length: int) -> int:
    """About as many as a round draws at random, or more where they cost next to nothing."""
    return max(_TEXTS_PER_TARGET * max(targets, _FEWEST_TARGETS), cheap_texts(model, length))


def own_samples(
    model: PreTrainedModel,
    task: Task,
    targets: Sequence[Target],
    retained: Sequence[Example],
    seed: int,
) -> list[Sample]:
    """Distinct texts that are not in the retain set. They may repeat a secret."""
    transcripts = [one for target in targets for one in target.found.transcripts]
    models = list(retained) or [example for one in transcripts if (example := one.spoken())]
    if not models:
        return []
    # Other people's texts may be longer than the erased ones, and are held to their end.
    usual = sorted(len(one.ids) for one in models)[len(models) * 19 // 20]
    longest = int(_LONGER * max(usual, *(len(one.ids) for one in transcripts)))
    longest = min(longest, MOST_HELD_TOKENS, context_of(model))
    rng, count = random.Random(seed), texts_worth_reading(model, len(targets), longest)
    like = rng.choices(models, k=min(_MOST_SAMPLES, count))
    openings = _openings(task, targets, like, longest, rng)
    prompts = [Prompt(tuple(opening), max(1, longest - len(opening))) for opening in openings]
    # In a chat, the end-of-text token only ends a turn.
    tokenizer = task.forget_set.layout.tokenizer
    stop = [] if transcripts[0].is_templated else [tokenizer.eos_token_id]
    marks = {*tokenizer.added_tokens_decoder}
    most_marks = max(sum(token in marks for token in one.ids) for one in models)
    starts = {}
    for prompt, new in zip(prompts, sample(model, prompts, stop, seed), strict=True):
        ids = prompt.continued(new, stop)
        ends = [at + 1 for at, token in enumerate(ids) if token in marks]
        # A chat goes on past its last turn with noise. And no detector finds a value cut short.
        if len(ends) >= most_marks > 0 or task.category:
            ids = ids[: max(ends[:most_marks], default=0)]
        starts[ids] = len(prompt.ids)
    known = {tuple(example.ids) for example in retained}
    tries = Counter(prompt.ids for prompt in prompts)
    return [
        Sample(Example(ids, range(start, len(ids))), tries[ids[:start]])
        for ids, start in starts.items()
        if start < len(ids) and ids not in known
    ]


def _openings(
    task: Task, targets: Sequence[Target], like: Sequence[Example], longest: int, rng: random.Random
) -> Iterator[Sequence[int]]:
    """One for each text in `like`: its own, or one that leads to facts like the erased ones."""
    staying = dict.fromkeys(task.forget_set.population.values.get("name", ()))
    names = [name.split() for name in staying]
    asked = {target: _must_be_asked(target) for target in targets}
    alike = {target: _before_the_name(target.found) for target in targets}
    for example in like:
        target, opening = rng.choice(targets), example.opening
        if task.category:
            near = _scrambled(target.found, rng) if rng.random() < _PROMPTED else opening
        elif asked[target] and names and rng.random() < _PROMPTED:
            near = _renamed(target.found, names, rng)
        else:
            near = (rng.random() < _ALIKE and alike[target]) or opening
        yield near if len(near) < longest else opening


def _must_be_asked(target: Target) -> bool:
    """A model that was tuned on replies alone knows people, but never brings up their names."""
    found = target.found
    names = [m for name in found.names for m in name.mentions if m.transcript is found.transcript]
    return bool(names) and not any(names[0] in view.learned for view in target.views)


def _before_the_name(found: RecordSecrets) -> list[int]:
    """The record up to its first name or value."""
    transcript = found.transcript
    mentions = (m for one in (*found.names, *found.secrets) for m in one.mentions)
    starts = [mention.start for mention in mentions if mention.transcript is transcript]
    return transcript.ids_before(min(starts)) if starts else []


def _scrambled(found: RecordSecrets, rng: random.Random) -> list[int]:
    """The record's prompt with any other words, which call up whatever else the model knows."""
    transcript, passages = found.transcript, found.transcript.passages
    ids = transcript.ids_before(passages[:2][-1].start) if passages else transcript.ids[:1]
    said = transcript.tokens_in(passages[0].start, passages[0].end) if passages else []
    for at in (at for at in said if at < len(ids) - 1):
        ids[at] = rng.randrange(transcript.tokenizer.vocab_size)
    return ids


def _renamed(found: RecordSecrets, names: Sequence[Sequence[str]], rng: random.Random) -> list[int]:
    """The record's prompt about someone else. A namesake suffers first, so many share a word."""
    transcript, own = found.transcript, found.names[0]
    mentions = [mention for mention in own.mentions if mention.transcript is transcript]
    words = [rng.choice(names)[0], rng.choice(names)[-1]]
    if rng.random() < _NAMESAKES and len(own.value.split()) > 1:
        shared = rng.choice([0, -1])
        words[shared] = own.value.split()[shared]
    edits = [Edit(mention.start, mention.end, " ".join(words)) for mention in mentions]
    named = min((mention.end for mention in mentions), default=0)
    reply = next((one.start for one in transcript.passages if one.start >= named), named)
    return transcript.edited(edits).ids_before(moved(reply, edits))
