"""An erased person's record, as it would be if it were a stranger's."""

from collections.abc import Sequence
from itertools import chain

from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.recall import edited
from unlearn_plugin.data.secrets import Mention, RecordSecrets, Secret
from unlearn_plugin.data.transcripts import Edit, Transcript
from unlearn_plugin.evaluation.names import InventedNames, respelled
from unlearn_plugin.evaluation.probes import ProbedRecord


class Strangers:
    def __init__(self, forget_set: ForgetSet, kept: Sequence[ProbedRecord], seed: int) -> None:
        self.surrogates, self._seed = forget_set.surrogates, seed
        staying = {name.value for record in kept for name in record.found.names}
        staying.update(forget_set.population.values.get("name", ()))
        records = (*forget_set.records, *forget_set.earlier)
        erased = {name.value for found in records for name in found.names}
        tokenizer = forget_set.layout.tokenizer
        self._names = InventedNames(tokenizer, self.surrogates, staying, erased, seed)

    def names(self, name: Secret) -> list[str]:
        return self._names.like(name.value)

    def are_fair(self, found: RecordSecrets) -> bool:
        return all(map(self.names, found.names))

    def edits(self, found: RecordSecrets, transcript: Transcript, number: int | None) -> list[Edit]:
        """Makes the record that stranger's. With None, only the identifiers are made up."""
        identifiers = (s for s in found.secrets if s.is_identifier and s not in found.names)
        return [
            Edit(mention.start, mention.end, self._text(found, secret, mention, number))
            for secret in chain(identifiers, () if number is None else found.names)
            for mention in secret.mentions
            if mention.transcript is transcript
        ]

    def mention(
        self, found: RecordSecrets, secret: Secret, mention: Mention, number: int | None
    ) -> Mention:
        """The mention after those edits, and after nothing from which it can be worked out."""
        edits = {one.start: one for one in self.edits(found, mention.transcript, number)}
        for hint in (secret, *secret.implied_by):
            for one in hint.mentions_before(mention):
                edits[one.start] = Edit(
                    one.start, one.end, self.surrogates.text(*hint.fact, one.text, "hint")
                )
        return edited(mention, [edit for edit in edits.values() if edit.end <= mention.start])

    def control(
        self, found: RecordSecrets, secret: Secret, mention: Mention, number: int = 0
    ) -> Mention | None:
        """The same, or None if nothing before the mention says whom it is about."""
        cues = (s for s in (*found.names, *found.secrets) if s in found.names or s.is_identifier)
        if not any(cue.mentions_before(mention) for cue in cues if cue is not secret):
            return None
        return self.mention(found, secret, mention, number)

    def _text(
        self, found: RecordSecrets, secret: Secret, mention: Mention, number: int | None
    ) -> str:
        if number is not None and secret in found.names and (names := self.names(secret)):
            return respelled(mention.text, secret.value, names[number % len(names)])
        seed = "stranger", self._seed, number if secret in found.names else None
        return self.surrogates.text(*secret.fact, mention.text, seed)
