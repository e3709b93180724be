"""What each release stored still opens, and serves as --previous."""

import json
from pathlib import Path

import pytest

from pri_engine import InputError
from pri_engine.records import load_records
from pri_engine.records.stored import read_stored
from pri_engine.request.access.knowledge import ModelKnowledge
from unlearn_plugin.artifacts.inputs import load_inputs
from unlearn_plugin.artifacts.manifest import Manifest
from unlearn_plugin.commands.verify import Measuring, verify_models
from unlearn_plugin.report.audit_model import Audit, AuditedRecord
from unlearn_plugin.report.model import Report

RELEASED = Path(__file__).parents[2] / "released"
MODELS = RELEASED / "v1/models"


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("v1/run/metrics.json", Report),
        ("v1/run/manifest.json", Manifest),
        ("v1/audit/audit.json", Audit),
        ("v2/run/metrics.json", Report),
        ("v2/run/manifest.json", Manifest),
        ("v2/knowledge.json", ModelKnowledge),
    ],
)
def test_a_stored_file_opens_whole(name, model):
    opened = read_stored(RELEASED / name, model, "a run")
    stored = json.loads((RELEASED / name).read_text())
    assert opened.model_dump(mode="json", exclude_unset=True) == stored


def test_a_stored_audit_gives_its_records_to_forget():
    lines = (RELEASED / "v1/audit/records.jsonl").read_text().splitlines()
    assert [AuditedRecord.model_validate_json(line).memorised for line in lines] == [True] * 8
    assert len(load_inputs(RELEASED / "v1/audit").forget) == 8
    later = load_inputs(MODELS / "retain.jsonl", previous=[RELEASED / "v1/audit"])
    assert len(later.earlier_records) == 8


def test_a_stored_run_hands_on_its_people_and_its_wear(tmp_path):
    staying = load_records(MODELS / "retain.jsonl")
    inputs = load_inputs(staying[:1], retain=staying[1:], previous=[RELEASED / "v1/run"])
    model = str(MODELS / "after")
    report = verify_models(model, model, inputs, tmp_path, Measuring("core"))
    assert [person.outcome for person in report.earlier_people] == ["clear"] * 8
    stored = json.loads((RELEASED / "v1/run/metrics.json").read_text())
    assert (report.wear.runs, report.wear.kept) == (
        2,
        {"retain": stored["kept_in_retain"]["share"]},
    )

    with pytest.raises(InputError, match="its forget set was never a file"):
        load_inputs(staying[1:], previous=[tmp_path])
