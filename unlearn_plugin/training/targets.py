"""What training works on: each record, with the mentions of its secrets that the model learned."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from transformers import PreTrainedModel

from pri_engine import InputError
from pri_engine.records import Record
from unlearn_plugin.data.joining import describe
from unlearn_plugin.data.recall import is_recalled
from unlearn_plugin.data.secrets import Mention, RecordSecrets, Secret
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.transcripts import Transcript
from unlearn_plugin.lm.likelihood import Example, score_tokens
from unlearn_plugin.training.phrasings import rephrasings
from unlearn_plugin.training.task import Task

_BETTER_THAN_GUESSING = -1.5
"""In nats per token. A random digit has -2.3."""


@dataclass(frozen=True, eq=False)
class View:
    """One transcript of a record. Its secrets and names have only their mentions in it."""

    transcript: Transcript
    secrets: Sequence[Secret]
    names: Sequence[Secret]
    learned: Collection[Mention]

    def first_learned(self, secret: Secret) -> Mention:
        return next(mention for mention in secret.mentions if mention in self.learned)


@dataclass(frozen=True, eq=False)
class Target:
    found: RecordSecrets
    views: Sequence[View]
    """The record as it was taught. Empty if the model learned none of its secrets."""
    rephrased: Sequence[View] = ()
    earlier: bool = False
    """Of an earlier request: visited only when it comes back."""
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
        return len({secret.value for view in self.views for secret in view.secrets})


def make_targets(model: PreTrainedModel, task: Task, *, rephrase: bool) -> list[Target]:
    """One for each record, in order, with those of earlier requests last."""
    own, measured = task.forget_set, task.measured
    targets = []
    groups = (own.records, False, False), (task.borrowed(), False, True), (own.earlier, True, False)
    for records, earlier, borrowed in groups:
        for found in records:
            if found.score is None or found.score.pri is None:
                cause = found.score.error if found.score else "it has no score"
                raise InputError(f"{describe(found.record)} could not be scored: {cause}")
            learned = {
                mention
                for secret in found.secrets
                for mention in secret.mentions
                if is_recalled(model, own.surrogates, found, secret, mention, earlier)
            }
            others = [
                _rephrased(found, secret, mention)
                for secret in found.secrets
                if rephrase and learned.intersection(secret.mentions) and secret not in found.names
                for mention in rephrasings(found, secret, own.layout, measured)
            ]
            others = _drawing_out(model, others)
            targets.append(Target(found, _views(found, learned), others, earlier, borrowed))
    return targets


def _drawing_out(model: PreTrainedModel, views: Sequence[View]) -> list[View]:
    """Those of the rephrasings under which the model still knows the value."""
    asked = [(view, m.tokens) for view in views for m in view.learned if m.tokens]
    scores = score_tokens(model, [Example(view.transcript.ids, tokens) for view, tokens in asked])
    pairs = zip(asked, scores, strict=True)
    return [view for (view, _), own in pairs if own.logprobs.mean() > _BETTER_THAN_GUESSING]


def _views(found: RecordSecrets, learned: set[Mention]) -> list[View]:
    views = []
    for transcript in dict.fromkeys(m.transcript for s in found.secrets for m in s.mentions):
        own = {
            secret: replace(secret, mentions=mentions)
            for secret in (*found.secrets, *found.names)
            if (mentions := [m for m in secret.mentions if m.transcript is transcript])
        }
        secrets = [one for one in own.values() if learned.intersection(one.mentions)]
        names = [own[name] for name in found.names if name in own]
        views += [View(transcript, secrets, names, learned)] if secrets else []
    return views


def _rephrased(found: RecordSecrets, secret: Secret, mention: Mention) -> View:
    transcript = mention.transcript
    places = ((name, transcript.text.find(name.value, 0, mention.start)) for name in found.names)
    names = [
        replace(name, mentions=[Mention(transcript, at, at + len(name.value), Speaker.USER)])
        for name, at in places
        if at >= 0
    ]
    return View(transcript, [replace(secret, mentions=[mention])], names[:1], {mention})
