"""What training works on: each record, with the mentions of its secrets that the model learned."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from transformers import PreTrainedModel

from pri_engine import InputError
from pri_engine.records import Record
from unlearn_plugin.data.joining import describe
from unlearn_plugin.data.recall import is_learned, is_recalled
from unlearn_plugin.data.secrets import Mention, RecordSecrets, Secret
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.transcripts import Transcript
from unlearn_plugin.training.phrasings import rephrasings
from unlearn_plugin.training.task import Task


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
    for records, earlier in (([*own.records, *task.borrowed()], False), (own.earlier, True)):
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
                if is_learned(model, replace(secret, mentions=[mention]), mention, own.surrogates)
            ]
            targets.append(Target(found, _views(found, learned), others, earlier))
    return targets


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
