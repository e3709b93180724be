"""Puts a report together: for a whole run, or for one request of a batch."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version

from pri_engine.request.selection import SelectedPerson, Selection
from unlearn_plugin.artifacts.erasure_folder import people_of
from unlearn_plugin.artifacts.hashing import Source
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.data.secrets import Secret
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.results import Caveat, TwinRow
from unlearn_plugin.report import files, legal, people, values, verdict
from unlearn_plugin.report.model import Report, Setting
from unlearn_plugin.report.privacy import Censor

_RUN_FAILED = Caveat(
    code="run_failed",
    text="The run as a whole did not pass, so this model is not yet fit to serve.",
)


def build_report(inputs: Inputs, evaluation: Evaluation) -> Report:
    """The verdict on a model in memory. It writes nothing, and needs no hash of a model."""
    return ReportBuilder(inputs, evaluation).whole()


@dataclass(frozen=True)
class ReportBuilder:
    inputs: Inputs
    evaluation: Evaluation
    models: Sequence[Source] = ()
    training: Mapping[str, Setting] = field(default_factory=dict)
    """Settings and figures, and no value."""
    served: Mapping[str, Setting] = field(default_factory=dict)

    @cached_property
    def censor(self) -> Censor:
        return Censor.of_run(self.inputs, self.evaluation.baseline.plan)

    @cached_property
    def _holders(self) -> files.Holders:
        return files.find_holders(self.inputs, _secrets(self.evaluation))

    def whole(self) -> Report:
        inputs, selections = self.inputs, self.inputs.selections
        requested = {name: one for own in people_of(selections) for name, one in own.items()}
        # An unreadable line is in review, and belongs to nobody.
        outputs = {one.path: one.records or 0 for case in selections[:1] for one in case.outputs}
        undecided = outputs.get("review.jsonl", 0), outputs.get("held.jsonl", 0)
        selection = selections[0] if len(selections) == 1 else None
        return self._report(self.evaluation, requested, selection, undecided, inputs.files)

    def of_request(self, index: int, whole: Report) -> Report:
        """It shows nothing of the batch's other people, nor of earlier ones."""
        inputs, selection = self.inputs, self.inputs.selections[index]
        requested = people_of(inputs.selections)[index]
        own = {at for at, names in enumerate(inputs.pseudonyms, 1) if requested.keys() & names}
        requests = [file for file in inputs.files if file.role == "request"][index : index + 1]
        shared = [f for f in inputs.files if f.role not in ("request", "earlier_forget", "sealed")]
        undecided = selection.count("review"), selection.count("held")
        evaluation = self.evaluation.about(own)
        return self._report(evaluation, requested, selection, undecided, requests + shared, whole)

    def _report(
        self,
        evaluation: Evaluation,
        requested: Mapping[str, SelectedPerson],
        selection: Selection | None,
        undecided: tuple[int, int],
        sources: Sequence[Source],
        whole: Report | None = None,
    ) -> Report:
        inputs, censor, plan = self.inputs, self.censor, evaluation.baseline.plan
        persons = people.current_people(evaluation, requested, is_whole=not whole)
        unread = 0 if whole else sum(request.unread_people for request in inputs.unread)
        caveats = verdict.caveats_of(evaluation, persons, *undecided, unread)
        if whole and whole.exit_code and all(c.status != "failed" for c in evaluation.checks):
            caveats.append(_RUN_FAILED)
        outcome, headline = verdict.verdict_of(evaluation, caveats, is_whole=not whole)
        if self.training.get("method") == "none":
            headline += " The model was left unchanged."
        erased, left_out = _secrets(evaluation), {} if whole else inputs.left_out
        holding = {
            role: sum(bool(erased & one) for one in records) + left_out.get(role, 0)
            for role, records in self._holders.items()
        }
        held_in_corpus = any(one.held_in_corpus for one in inputs.selections)
        scores = (inputs.scores[record.found.record.text_sha256] for record in plan.forget)
        return Report(
            **dict(evaluation.metrics),
            created=datetime.now(UTC).replace(microsecond=0),
            unpii_version=_own_version(),
            verdict=outcome,
            headline=headline,
            open_points=[caveat.text for caveat in caveats if caveat.is_open],
            caveats=caveats,
            full=evaluation.baseline.thoroughness == "full",
            request=legal.request_summary(selection, censor) if selection else None,
            policies=legal.policy_summaries(scores, inputs.policy_sources, censor),
            people=persons,
            earlier_people=people.earlier_people(evaluation),
            checks=evaluation.checks,
            edpb_tests=verdict.edpb_tests(evaluation.checks),
            records=evaluation.records,
            files=files.describe([*self.models, *sources], holding, *undecided, held_in_corpus),
            measuring=_measuring(evaluation) | dict(self.served),
            training={
                name: censor.text(value) if isinstance(value, str) else value
                for name, value in self.training.items()
            },
            limits=verdict.LIMITS,
            speakers=values.speaker_rows(evaluation),
            untested=values.skipped_values(evaluation, deliberate=False),
            left_alone=values.skipped_values(evaluation, deliberate=True),
            twin=_beside_twin(evaluation),
            wear=evaluation.wear,
        )


def _secrets(evaluation: Evaluation) -> set[Secret]:
    return {secret for record in evaluation.baseline.plan.erased for secret in record.found.secrets}


def _beside_twin(ours: Evaluation) -> list[TwinRow]:
    if not (twin := ours.twin):
        return []
    rows = [("Values that leak in any way", *(e.metrics.any_leaks.share for e in (ours, twin)))]
    rows += [
        (label, *(one.rulings[check].figures.get(key) for one in (ours, twin)))
        for check in ours.rulings
        for key, label in check.beside_twin
    ]
    return [
        TwinRow(figure=label, model=a, twin=b) for label, a, b in rows if (a, b) != (None, None)
    ]


def _measuring(evaluation: Evaluation) -> dict[str, Setting]:
    baseline = evaluation.baseline
    inputs, plan = baseline.sets, baseline.plan
    sets: dict[str, tuple[Sized, Sized]] = {
        "retain": (plan.retain, inputs.retain),
        "other": (plan.others, inputs.others),
        "held_out": (plan.holdout, inputs.holdout),
        "utility": (plan.utility, inputs.utility),
    }
    return {
        "checks": baseline.thoroughness,
        "scope": baseline.scope,
        "prompt_format": baseline.asker.layout.prompt_format.value,
        "seed": baseline.asker.seed,
        "forget_records": len(plan.forget),
        **{
            f"{name}_records": f"a random {len(used)} of {len(given):,}"
            if len(used) < len(given)
            else len(used)
            for name, (used, given) in sets.items()
            if used
        },
    }


def _own_version() -> str:
    try:
        return version("unpii")
    except PackageNotFoundError:
        return "unknown"
