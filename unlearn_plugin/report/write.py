"""Writes a run's reports, and the manifest that finds its files again."""

import json
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path

from pri_engine import Score
from pri_engine.records.output import whole_file
from unlearn_plugin.artifacts.hashing import Source, source
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.artifacts.manifest import (
    MANIFEST_FILE,
    METRICS_FILE,
    REPORT_FILE,
    REQUEST_REPORTS,
    Location,
    Manifest,
    StoredRequest,
    remove_results,
)
from unlearn_plugin.data.findings import sparing
from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.secrets import RecordSecrets
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.report.build import ReportBuilder
from unlearn_plugin.report.model import Report, RequestReport, Setting
from unlearn_plugin.report.page import render
from unlearn_plugin.report.privacy import Censor


def write_report(
    out: Path,
    inputs: Inputs,
    models: Sequence[Source],
    evaluation: Evaluation,
    training: Mapping[str, Setting] | None = None,
    served: Mapping[str, Setting] | None = None,
) -> Report:
    """`training` holds settings and figures, and no value."""
    builder = ReportBuilder(inputs, evaluation, models, training or {}, served or {})
    report = builder.whole()
    remove_results(out)
    of_requests = []
    for index, selection in enumerate(inputs.selections if len(inputs.selections) > 1 else ()):
        own, folder = builder.of_request(index, report), f"{REQUEST_REPORTS}/{index + 1}"
        of_requests += _write(own, out / folder)
        reference = builder.censor.text(selection.reference)
        report.requests.append(
            RequestReport(reference=reference, folder=folder, verdict=own.verdict)
        )
    sources = [*models, *inputs.files, *_write(report, out), *of_requests]
    with whole_file(out / MANIFEST_FILE) as stream:
        manifest = _manifest(out, inputs, evaluation.baseline.forget_set, sources, builder.censor)
        print(manifest.model_dump_json(), file=stream)
    return report


def _write(report: Report, folder: Path) -> list[Source]:
    page, stored = render(report), report.model_dump(mode="json")
    with whole_file(folder / METRICS_FILE) as stream:
        print(json.dumps({"version": report.version, **stored}, indent=2), file=stream)
    with whole_file(folder / REPORT_FILE) as stream:
        stream.write(page)
    return [source("metrics", folder / METRICS_FILE), source("report", folder / REPORT_FILE)]


def _manifest(
    out: Path, inputs: Inputs, forget_set: ForgetSet, sources: Sequence[Source], censor: Censor
) -> Manifest:
    manifest = Manifest(salt=secrets.token_hex(16))

    def locate(file: Source) -> Location:
        return manifest.locate(file, out, censor.is_personal_path)

    def stored(
        file: Source | None, fields: Sequence[str], own: Sequence[RecordSecrets]
    ) -> StoredRequest:
        return StoredRequest(
            file=locate(file) if file else None,
            fields=list(fields),
            scores=[_stored_score(one) for one in own],
            pseudonyms=[list(one.people) for one in own],
        )

    manifest.files = [locate(file) for file in sources]
    # A later run may have the key that this one lacked.
    manifest.requests = [stored(earlier.file, earlier.fields, ()) for earlier in inputs.unread]
    manifest.requests += [
        stored(earlier.file, earlier.fields, own)
        for earlier, own in zip(inputs.previous, forget_set.requests, strict=True)
    ]
    forget = next((file for file in sources if file.role == "forget"), None)
    manifest.requests.append(stored(forget, inputs.fields, forget_set.records))
    return manifest


def _stored_score(found: RecordSecrets) -> Score:
    """What was left alone is marked as allowed, since a later run does not see the request."""
    spared = [f for one in found.skipped if one.reason.is_deliberate for f in one.findings]
    assert found.score, "every erased record has one"
    stored = sparing(found.record, found.score, spared)
    return stored.model_copy(update={"id": "", "text_sha256": None})
