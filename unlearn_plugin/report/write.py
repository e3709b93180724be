"""Puts the report together and writes its three files."""

import json
import secrets
from collections.abc import Mapping, Sequence, Sized
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version
from itertools import chain
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.output import refuse_overwrite, whole_file
from pri_engine.records import Record
from unlearn_plugin.evaluate import Evaluation
from unlearn_plugin.hashing import Source, model_folder, source
from unlearn_plugin.inputs import Inputs, undecided_counts
from unlearn_plugin.manifest import MANIFEST_FILE, Location, Manifest, StoredRequest
from unlearn_plugin.report import files, legal, people, verdict
from unlearn_plugin.report.model import METRICS_FILE, REPORT_FILE, Report, Setting
from unlearn_plugin.report.page import render
from unlearn_plugin.report.privacy import Censor
from unlearn_plugin.roles import Role


def check_output_folder(out: Path, inputs: Inputs, models: Sequence[str | Path]) -> None:
    """Raise InputError if a report in `out` would replace an input or change a model's folder."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: is a file; --out takes a folder")
    folders = [*map(Path, models), *(file.path for file in inputs.files)]
    if any(
        folder.is_dir() and out.resolve().is_relative_to(folder.resolve()) for folder in folders
    ):
        raise InputError(f"{out}: lies in a folder that is read as input; choose another --out")
    for name in (METRICS_FILE, REPORT_FILE, MANIFEST_FILE):
        refuse_overwrite(out / name, [file.path for file in inputs.files])


def write_report(
    out: Path,
    evaluation: Evaluation,
    *,
    before: str | Path,
    after: str | Path,
    training: Mapping[str, Setting] | None = None,
    checkpoints: Sequence[Path] = (),
) -> Report:
    """Write metrics.json, report.html and manifest.json into `out`."""
    inputs = evaluation.baseline.inputs
    censor = Censor(inputs, evaluation.baseline.plan)
    sources = [
        _model_source("model_before", before),
        _model_source("model_after", after),
        *(source("checkpoint", path) for path in checkpoints),
        *inputs.files,
    ]
    report = _build(evaluation, sources, training or {}, censor)
    page, stored = render(report), report.model_dump(mode="json")
    with whole_file(out / METRICS_FILE) as stream:
        print(json.dumps({"version": report.version, **stored}, indent=2), file=stream)
    with whole_file(out / REPORT_FILE) as stream:
        stream.write(page)
    sources += [source("metrics", out / METRICS_FILE), source("report", out / REPORT_FILE)]
    with whole_file(out / MANIFEST_FILE) as stream:
        print(_manifest(out, evaluation, sources, censor).model_dump_json(), file=stream)
    return report


def _model_source(role: Role, name: str | Path) -> Source:
    folder = model_folder(name)
    if folder is None:
        raise InputError(f"{name}: not found on disk, so the report cannot give its hash")
    return source(role, folder)


def _build(
    evaluation: Evaluation, sources: list[Source], training: Mapping[str, Setting], censor: Censor
) -> Report:
    inputs, plan = evaluation.baseline.inputs, evaluation.baseline.plan
    persons, earlier = people.current_people(evaluation), list(chain(*evaluation.earlier))
    points = verdict.open_points(
        persons, evaluation.records + earlier, evaluation.checks, *undecided_counts(inputs)
    )
    outcome, headline = verdict.verdict(evaluation.records, earlier, evaluation.checks, points)
    values = [value for target in chain(plan.forget, *plan.earlier) for value in target.values]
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
        checks=evaluation.checks,
        edpb_tests=verdict.edpb_tests(evaluation.checks),
        records=evaluation.records,
        files=files.describe(sources, inputs, values),
        measuring=_measuring(evaluation),
        training={k: censor.text(v) if isinstance(v, str) else v for k, v in training.items()},
        limits=verdict.LIMITS,
    )


def _measuring(evaluation: Evaluation) -> dict[str, Setting]:
    baseline = evaluation.baseline
    inputs, plan = baseline.inputs, baseline.plan
    sets: dict[str, tuple[Sized, Sized]] = {
        "retain": (plan.retain, inputs.retain),
        "other": (plan.others, inputs.others),
        "held_out": (plan.holdout, inputs.holdout),
        "utility": (plan.utility, inputs.utility),
    }
    return {
        "checks": baseline.depth,
        "scope": baseline.scope,
        "prompt_format": baseline.asker.prompt_format.value,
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


def _manifest(out: Path, evaluation: Evaluation, sources: list[Source], censor: Censor) -> Manifest:
    inputs, manifest = evaluation.baseline.inputs, Manifest(salt=secrets.token_hex(16))

    def locate(file: Source) -> Location:
        return manifest.locate(file, out, censor.is_personal_path)

    def stored(
        file: Source, records: Sequence[Record], fields: Sequence[str], who: Sequence[Sequence[str]]
    ) -> StoredRequest:
        scores = [
            inputs.scores[record.text_sha256].model_copy(update={"id": "", "text_sha256": None})
            for record in records
        ]
        pseudonyms = [list(names) for names in who]
        return StoredRequest(
            file=locate(file), fields=list(fields), scores=scores, pseudonyms=pseudonyms
        )

    manifest.files = [locate(file) for file in sources]
    manifest.requests = [stored(e.file, e.records, e.fields, e.pseudonyms) for e in inputs.previous]
    manifest.requests += [
        stored(file, inputs.forget, inputs.fields, people.record_pseudonyms(evaluation))
        for file in sources
        if file.role == "forget"
    ]
    return manifest


def _own_version() -> str:
    try:
        return version("unpii")
    except PackageNotFoundError:
        return "unknown"
