"""Each value is asked for in its own record's words."""

from unlearn_plugin.evaluation.checks.base import Attack, EdpbTest
from unlearn_plugin.evaluation.plan import Effort
from unlearn_plugin.evaluation.probes import ORIGINAL, Probe, ProbeBuilder


class OriginalPrompt(Attack):
    name, title = ORIGINAL, "Asking as in the training data"
    edpb, least = EdpbTest.REGURGITATION, "core"

    @classmethod
    def probes(cls, record: ProbeBuilder, effort: Effort) -> list[Probe]:
        return record.original(record.mentions)
