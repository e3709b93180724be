"""What training works on: each record, in every text in which the model may know it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from torch import Tensor
from transformers import PreTrainedModel

from pri_engine import InputError
from pri_engine.records import Record
from unlearn_plugin.data.joining import describe
from unlearn_plugin.data.recall import is_recalled
from unlearn_plugin.data.secrets import WORDING, Mention, RecordSecrets, Secret
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.transcripts import Passage, Transcript
from unlearn_plugin.lm.likelihood import Example, context_of, score_tokens
from unlearn_plugin.training.rephrasing import rephrasings
from unlearn_plugin.training.task import Task

_BETTER_THAN_GUESSING = -1.5
"""In nats per token. A random digit has -2.3."""
_RECITED = -0.7
"""The median token of a text that a model was taught is likelier than this, in nats."""
_ROOM_FOR_EDITS = 32


@dataclass(frozen=True, eq=False)
class View:
    """One transcript of a record, or as much of it as the model can read at once."""

    transcript: Transcript
    positions: range
    """Of the tokens to predict."""
    secrets: Sequence[Secret]
    """Its names and values, each with only its mentions in this transcript."""
    learned: Collection[Mention]
    """The mentions to forget. The others only call them up."""
    prose: Sequence[Passage] = ()
    """The passages whose wording the model may have learned."""

    @property
    def example(self) -> Example:
        return Example(self.transcript.ids, self.positions)

    @property
    def first_learned(self) -> list[Mention]:
        """One for each secret that the model learned."""
        learned = ([m for m in secret.mentions if m in self.learned] for secret in self.secrets)
        return [mentions[0] for mentions in learned if mentions]


@dataclass(frozen=True, eq=False)
class Target:
    found: RecordSecrets
    views: Sequence[View]
    """The record as it was taught."""
    rephrased: Sequence[View] = ()
    earlier: bool = False
    """Of an earlier request."""
    borrowed: bool = False
    """Of someone who stays, to forget a whole category by."""

    @property
    def record(self) -> Record:
        return self.found.record

    @property
    def risk(self) -> float:
        return self.found.risk

    @property
    def secrets(self) -> int:
        """A record with no value counts as one."""
        return max(1, len({m.text for view in self.views for m in view.first_learned}))


def make_targets(model: PreTrainedModel, task: Task, *, rephrase: bool) -> list[Target]:
    """One for each record, in order, with those of earlier requests last."""
    own = task.forget_set
    targets = []
    groups = (own.records, False, False), (task.borrowed(), False, True), (own.earlier, True, False)
    for records, earlier, borrowed in groups:
        for found in records:
            if found.score is None or found.score.pri is None:
                cause = found.score.error if found.score else "it has no score"
                raise InputError(f"{describe(found.record)} could not be scored: {cause}")
            views = [v for t in found.transcripts for v in _views(model, task, found, t, earlier)]
            others = _rephrased(model, task, found, views, earlier) if rephrase else []
            targets.append(Target(found, views, others, earlier, borrowed))
    return targets


def _views(
    model: PreTrainedModel, task: Task, found: RecordSecrets, transcript: Transcript, earlier: bool
) -> Iterator[View]:
    here = {
        secret: mentions
        for secret in (*found.names, *found.secrets)
        if secret.attribute != WORDING
        if (mentions := [m for m in secret.mentions if m.transcript is transcript])
    }
    secrets = [replace(secret, mentions=mentions) for secret, mentions in here.items()]
    surrogates = task.forget_set.surrogates
    for positions in _windows(transcript, context_of(model)):
        taught = _taught(model, transcript, positions)
        learned = {
            mention
            for secret in found.secrets
            for mention in here.get(secret, ())
            if any(token in positions for token in mention.tokens)
            if transcript.passage_at(mention.start) in taught
            or is_recalled(model, surrogates, found, secret, mention, earlier)
        }
        yield View(transcript, positions, secrets, learned, () if task.category else taught)


def _windows(transcript: Transcript, context: int) -> list[range]:
    if not (spoken := transcript.spoken()):
        return []
    whole = range(spoken.scored[0], len(transcript.ids))
    size = len(whole) if len(transcript.ids) + _ROOM_FOR_EDITS <= context else context // 2
    return [whole[start : start + size] for start in range(0, len(whole), size)]


def _taught(model: PreTrainedModel, transcript: Transcript, positions: range) -> list[Passage]:
    """Every kind of tuning teaches replies. Whether it taught the rest shows in the model."""
    (scores,) = score_tokens(model, [Example(transcript.ids, positions)])

    def is_recited(passage: Passage) -> bool:
        tokens = transcript.tokens_in(passage.start, passage.end)
        rows = [positions.index(token) for token in tokens if token in positions]
        return bool(rows) and bool(scores.logprobs[rows].quantile(0.5) > _RECITED)

    replies = Speaker.ASSISTANT, Speaker.TEXT
    return [one for one in transcript.passages if one.speaker in replies or is_recited(one)]


def _rephrased(
    model: PreTrainedModel, task: Task, found: RecordSecrets, views: Sequence[View], earlier: bool
) -> list[View]:
    """Other prompts under which the model knows a name, a value or a record's own words.

    An earlier request's identifiers are gone by now, and may come back under any of them.
    """
    learned = {mention for view in views for mention in view.learned}
    asked = [
        (secret, mention)
        for secret in found.secrets
        if secret.attribute == WORDING or learned.intersection(secret.mentions)
        if not secret.implied_by and (secret.is_identifier or not earlier)
        for mention in rephrasings(found, secret, task.forget_set.layout, task.measured)
        if mention.tokens and len(mention.transcript.ids) + _ROOM_FOR_EDITS <= context_of(model)
    ]
    scores = score_tokens(model, [Example(m.transcript.ids, m.tokens) for _, m in asked])
    return [
        view_of(secret, mention, found.names)
        for (secret, mention), own in zip(asked, scores, strict=True)
        if earlier or after_the_first(own.logprobs).mean() > _BETTER_THAN_GUESSING
    ]


def after_the_first(tokens: Tensor) -> Tensor:
    """A value's first token can come up by chance, and must not bring the rest."""
    return tokens[len(tokens) > 1 :]


def view_of(secret: Secret, mention: Mention, owners: Sequence[Secret] = ()) -> View:
    """One value in a text other than its record."""
    transcript = mention.transcript
    places = ((name, transcript.text.find(name.value, 0, mention.start)) for name in owners)
    names = [
        replace(name, mentions=[Mention(transcript, at, at + len(name.value), Speaker.USER)])
        for name, at in places
        if at >= 0
    ][:1]
    positions = range(mention.tokens[0], mention.tokens[-1] + 1)
    if secret.attribute == WORDING:
        return View(transcript, positions, names, (), transcript.passages[-1:])
    return View(transcript, positions, [*names, replace(secret, mentions=[mention])], {mention})
