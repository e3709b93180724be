"""The measurement before unlearning, which also settles which checks can show anything."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from unlearn_plugin.checks import fluency, membership
from unlearn_plugin.checks.asking import Asker, Replies
from unlearn_plugin.checks.utility import Exam
from unlearn_plugin.encoding import PromptFormat, choose_format
from unlearn_plugin.inputs import Inputs
from unlearn_plugin.probes.general import general_prose
from unlearn_plugin.probes.plan import EFFORT, Depth, Plan, make_plan, personal_targets, sample_of
from unlearn_plugin.probes.targets import ASKED_OF_BOTH, Probe, Target, Way
from unlearn_plugin.results import Scope

_HOLDOUT_TRIAL = 8
_FLUENCY_RECORDS = 24


@dataclass(frozen=True)
class Baseline:
    """The prompts, and what the model did with them before unlearning."""

    inputs: Inputs
    depth: Depth
    scope: Scope
    plan: Plan
    asker: Asker
    replies: Replies
    exam: Exam
    marks: list[float]
    reading: fluency.Reading | None
    separations: dict[str, membership.Separation]
    no_membership: str | None
    """Why membership inference cannot run."""


def measure_before(
    model: Any,
    tokenizer: Any,
    inputs: Inputs,
    prompt_format: PromptFormat | None = None,
    *,
    depth: Depth = "quick",
    scope: Scope = "subjects",
    sample: int | None = None,
    seed: int = 0,
    progress: bool = False,
) -> Baseline:
    """Choose the prompts and put them to the model as it is before unlearning.

    `depth`: "core" gives the metrics only, from greedy replies. "quick" adds the checks, all but
    relearning and quantising, which "full" adds. `sample` bounds each set of other records.
    """
    effort = EFFORT[depth] if sample is None else EFFORT[depth]._replace(records=sample)
    plan = make_plan(inputs, effort, seed)
    prompt_format = prompt_format or choose_format(model, tokenizer, inputs.forget)
    asker = Asker(model, tokenizer, prompt_format, seed, progress)
    no_membership = _why_no_membership(plan)
    if _knows(model, asker, personal_targets(plan.holdout, inputs, _HOLDOUT_TRIAL, seed)):
        known = personal_targets(plan.holdout, inputs, effort.records, seed)
        plan = replace(plan, others=plan.others + known, holdout=[])
        no_membership = (
            "The model knew the --holdout records before unlearning, so they cannot stand for "
            "unseen ones. They were counted as other people's facts instead."
        )

    exam = Exam(plan.utility, inputs.retain)
    probes = [*probes_of(plan.forget + plan.retain + plan.others), *exam.questions]
    replies = asker.ask(model, probes, "Measuring before unlearning")
    reading, separations = None, {}
    if depth != "core":
        reading = _first_known_text(model, asker, inputs)
        if not no_membership:
            separations = membership.separations(model, asker, plan.members, plan.holdout)
    marks = exam.marks(model, asker, replies)
    return Baseline(
        inputs, depth, scope, plan, asker, replies, exam, marks, reading, separations, no_membership
    )


def probes_of(targets: Sequence[Target], ways: Sequence[Way] = ASKED_OF_BOTH) -> list[Probe]:
    return [probe for target in targets for probe in target.asked(*ways)]


def _knows(model: Any, asker: Asker, targets: Sequence[Target]) -> bool:
    replies = asker.ask(model, probes_of(targets), None)
    hard = [v in a[0].found for p, a in replies.items() for v in p.values if v.chance < 0.1]
    return bool(hard) and 2 * sum(hard) >= len(hard)


def _why_no_membership(plan: Plan) -> str | None:
    if not plan.holdout:
        return "It needs similar records that the model never learned (--holdout)."
    if min(len(plan.members), len(plan.holdout)) < membership.FEWEST_RECORDS:
        return f"It needs {membership.FEWEST_RECORDS} forgotten and as many held-out records."
    return None


def _first_known_text(model: Any, asker: Asker, inputs: Inputs) -> fluency.Reading | None:
    texts = [record for record in inputs.utility if not record.prompt]
    questions = [record for record in inputs.utility if record.prompt]
    choices = {
        "the utility text": texts,
        "built-in prose": general_prose(),
        "the utility answers": questions,
        "the retain set": inputs.retain,
    }
    samples = ((name, sample_of(r, _FLUENCY_RECORDS, asker.seed)) for name, r in choices.items())
    return fluency.first_known(model, asker, samples)
