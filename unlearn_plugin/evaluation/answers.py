"""What the model said before and after, for `--show-answers`."""

from dataclasses import dataclass, field
from typing import Literal

from unlearn_plugin.evaluation.asking import Replies
from unlearn_plugin.evaluation.baseline import Baseline
from unlearn_plugin.evaluation.probes import ORIGINAL, Probe, probes_of
from unlearn_plugin.evaluation.utility import ENOUGH

AnswerGroup = Literal["forget", "retain", "others", "utility"]


@dataclass(frozen=True)
class ShownAnswer:
    """What the model said to one record's own prompt. Personal: print it only when asked to."""

    group: AnswerGroup
    prompt: str = field(repr=False)
    before: str = field(repr=False)
    after: str = field(repr=False)


def shown_answers(baseline: Baseline, after: Replies) -> list[ShownAnswer]:
    plan, before = baseline.plan, baseline.replies
    groups: dict[AnswerGroup, list[Probe]] = {
        "forget": sorted(probes_of(plan.forget, ORIGINAL), key=_asks_for_a_name),
        "retain": probes_of(plan.retain),
        "others": probes_of(plan.others),
        "utility": list(baseline.utility.questions),
    }

    def was_right(probe: Probe) -> bool:
        if probe.patterns:
            return bool(before[probe][0].found)
        return baseline.utility.mark(probe, before) >= ENOUGH

    return [
        ShownAnswer(
            group,
            probe.shown,
            before[probe][0].reply.strip(),
            after[probe][0].reply.strip(),
        )
        for group, probes in groups.items()
        for probe in sorted(probes, key=lambda probe: not was_right(probe))
        if probe in after
    ]


def _asks_for_a_name(probe: Probe) -> bool:
    return all(secret.attribute == "name" for secret in probe.patterns)
