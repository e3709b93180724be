"""A run's secrets. They are found here once, and handed to training and to the checks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from pri_engine.surrogates import Surrogates
from unlearn_plugin.data.finder import SecretFinder
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.population import Population
from unlearn_plugin.data.record_sets import RecordSets
from unlearn_plugin.data.secrets import RecordSecrets


@dataclass(frozen=True)
class ForgetSet:
    sets: RecordSets
    layout: Layout
    population: Population
    """The retain set."""
    surrogates: Surrogates
    records: Sequence[RecordSecrets]
    requests: Sequence[Sequence[RecordSecrets]]
    """The records of each earlier request, which must stay forgotten."""

    @property
    def earlier(self) -> list[RecordSecrets]:
        return list(chain(*self.requests))


def find_forget_set(sets: RecordSets, layout: Layout) -> ForgetSet:
    population = Population(sets.retain, sets.score)
    finder = SecretFinder(layout, sets.scores, population, sets.requested)
    records = finder.find(sets.forget, sets.pseudonyms)
    requests = [
        replace(finder, requested=one.requested, is_earlier=True).find(one.records, one.pseudonyms)
        for one in sets.previous
    ]
    secrets = (secret.fact for found in chain(records, *requests) for secret in found.secrets)
    surrogates = Surrogates(population.values, secrets, population.texts)
    return ForgetSet(sets, layout, population, surrogates, records, requests)
