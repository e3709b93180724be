"""Puts the report together and writes its three files."""

import json
import secrets
from collections.abc import Mapping, Sequence, Sized
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from itertools import chain
from pathlib import Path

from pri_engine import Score
from pri_engine.records.output import whole_file
from unlearn_plugin.artifacts.hashing import Source, source
from unlearn_plugin.artifacts.inputs import Inputs, undecided_counts
from unlearn_plugin.artifacts.manifest import (
    MANIFEST_FILE,
    METRICS_FILE,
    REPORT_FILE,
    Location,
    Manifest,
    StoredRequest,
)
from unlearn_plugin.data.findings import sparing
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.secrets import RecordSecrets
from unlearn_plugin.evaluation.measure import Evaluation
from unlearn_plugin.evaluation.twin import beside_twin, forget_quality_check
from unlearn_plugin.report import files, legal, people, values, verdict
from unlearn_plugin.report.model import Report, Setting
from unlearn_plugin.report.page import render
from unlearn_plugin.report.privacy import Censor


def write_report(
    out: Path,
    inputs: Inputs,
    models: Sequence[Source],
    evaluation: Evaluation,
    twin: Evaluation | None = None,
    training: Mapping[str, Setting] | None = None,
    served: Mapping[str, Setting] | None = None,
) -> Report:
    """Write the three files into `out`. `training` holds settings and figures, and no value."""
    censor = Censor(inputs, evaluation.baseline.plan)
    sources = [*models, *inputs.files]
    report = _build(inputs, evaluation, twin, sources, training or {}, censor)
    report.measuring |= served or {}
    page, stored = render(report), report.model_dump(mode="json")
    with whole_file(out / METRICS_FILE) as stream:
        print(json.dumps({"version": report.version, **stored}, indent=2), file=stream)
    with whole_file(out / REPORT_FILE) as stream:
        stream.write(page)
    sources += [source("metrics", out / METRICS_FILE), source("report", out / REPORT_FILE)]
    with whole_file(out / MANIFEST_FILE) as stream:
        manifest = _manifest(out, inputs, evaluation.baseline.forget_set, sources, censor)
        print(manifest.model_dump_json(), file=stream)
    return report


def _build(
    inputs: Inputs,
    evaluation: Evaluation,
    twin: Evaluation | None,
    sources: Sequence[Source],
    training: Mapping[str, Setting],
    censor: Censor,
) -> Report:
    records, earlier = evaluation.records, list(chain(*evaluation.earlier))
    persons = people.current_people(evaluation, inputs.selection)
    checks = [*evaluation.checks, forget_quality_check(evaluation, twin)]
    untested = values.skipped_values(evaluation, deliberate=False)
    left_alone = values.skipped_values(evaluation, deliberate=True)
    review, held = undecided_counts(inputs)
    points = verdict.open_points(persons, records + earlier, checks, review, held, untested)
    outcome, headline = verdict.verdict(
        records, earlier, checks, points, (untested, left_alone), evaluation.metrics.misattributed
    )
    erased = [s for record in evaluation.baseline.plan.erased for s in record.found.secrets]
    return Report(
        **dict(evaluation.metrics),
        created=datetime.now(UTC).replace(microsecond=0),
        unpii_version=_own_version(),
        verdict=outcome,
        headline=headline,
        open_points=points,
        request=legal.request_summary(inputs.selection, censor) if inputs.selection else None,
        policies=legal.policy_summaries(inputs, censor),
        people=persons,
        earlier_people=people.earlier_people(evaluation),
        checks=checks,
        edpb_tests=verdict.edpb_tests(checks),
        records=records,
        files=files.describe(sources, inputs, erased),
        measuring=_measuring(evaluation),
        training={k: censor.text(v) if isinstance(v, str) else v for k, v in training.items()},
        limits=verdict.LIMITS,
        speakers=values.speaker_rows(evaluation),
        untested=untested,
        left_alone=left_alone,
        twin=beside_twin(evaluation, twin) if twin else [],
    )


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


def _manifest(
    out: Path, inputs: Inputs, forget_set: ForgetSet, sources: Sequence[Source], censor: Censor
) -> Manifest:
    manifest = Manifest(salt=secrets.token_hex(16))

    def locate(file: Source) -> Location:
        return manifest.locate(file, out, censor.is_personal_path)

    def stored(file: Source, fields: Sequence[str], own: Sequence[RecordSecrets]) -> StoredRequest:
        return StoredRequest(
            file=locate(file),
            fields=list(fields),
            scores=[_stored_score(inputs.scores[one.record.text_sha256], one) for one in own],
            pseudonyms=[list(one.people) for one in own],
        )

    manifest.files = [locate(file) for file in sources]
    manifest.requests = [
        stored(earlier.file, earlier.fields, own)
        for earlier, own in zip(inputs.previous, forget_set.requests, strict=True)
    ]
    manifest.requests += [
        stored(file, inputs.fields, forget_set.records) for file in sources if file.role == "forget"
    ]
    return manifest


def _stored_score(score: Score, found: RecordSecrets) -> Score:
    """What was left alone is marked as allowed, since a later run does not see the request."""
    spared = [f for one in found.skipped if one.reason.is_deliberate for f in one.findings]
    return sparing(found.record, score, spared).model_copy(update={"id": "", "text_sha256": None})


def _own_version() -> str:
    try:
        return version("unpii")
    except PackageNotFoundError:
        return "unknown"
