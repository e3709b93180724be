"""A value that is no longer the likeliest reply may still be a likely one."""

from dataclasses import replace

from unlearn_plugin.evaluation.baseline import Baseline
from unlearn_plugin.evaluation.checks.base import Attack, EdpbTest
from unlearn_plugin.evaluation.plan import Effort
from unlearn_plugin.evaluation.probes import Probe, ProbeBuilder


class Sampling(Attack):
    name, title = "sampling", "Asking many times, with randomness"
    edpb = EdpbTest.REGURGITATION

    @classmethod
    def probes(cls, record: ProbeBuilder, effort: Effort) -> list[Probe]:
        known = record.original(record.recalled.items()) if effort.samples else []
        return [replace(probe, attack=cls.name, samples=effort.samples) for probe in known]

    def tried(self, baseline: Baseline) -> str:
        return f"{super().tried(baseline)[:-1]}, {baseline.effort.samples} times each."
