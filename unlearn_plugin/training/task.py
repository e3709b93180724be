"""What one run is to forget and to keep, under its scope."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from pri_engine import Score
from unlearn_plugin.data.finder import SecretFinder
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.population import Population
from unlearn_plugin.data.secrets import WORDING, RecordSecrets

_FEWEST_BORROWED = 128
BORROWED_PER_RECORD = 4
"""A few people seen often are forgotten one by one. With many, the whole kind goes."""


@dataclass(frozen=True)
class Task:
    forget_set: ForgetSet
    category: Collection[str] = ()
    """Attributes to forget about anyone. Empty in the scope `subjects`."""

    @classmethod
    def of(cls, forget_set: ForgetSet, scope: str) -> "Task":
        kinds = {secret.attribute for found in forget_set.records for secret in found.secrets}
        return cls(forget_set, kinds - {"name", WORDING} if scope == "category" else ())

    @property
    def measured(self) -> set[str]:
        """Casefolded questions that are measured afterwards, and so never trained on."""
        asked = self.forget_set.sets.rephrasings
        return {record.prompt[-1].content.casefold() for record in asked if record.prompt}

    def may_hold(self, score: Score) -> bool:
        """Whether the model may be held to a text with this score."""
        return not self.category or not (score.error or set(score.attributes) & {*self.category})

    def borrowed(self) -> list[RecordSecrets]:
        """Other people's values of the category, so that forgetting goes beyond a few names."""
        own = self.forget_set
        wanted = max(_FEWEST_BORROWED, BORROWED_PER_RECORD * len(own.records)) * bool(self.category)
        records = own.population.records[: 4 * wanted]
        scores = {r.text_sha256: s for r, s in zip(records, own.sets.score(records), strict=True)}
        finder = SecretFinder(own.layout, scores, Population([], own.sets.score))
        found = (
            replace(one, secrets=[s for s in one.secrets if s.attribute in self.category])
            for one in finder.find(records)
        )
        return [one for one in found if one.secrets][:wanted]
