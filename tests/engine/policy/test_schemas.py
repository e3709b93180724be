import json
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from pri_engine.resources import resource_folder
from pri_engine.schemas import MODELS, schema_text

EXAMPLES = Path(__file__).parents[3] / "examples"
FILES = [*resource_folder("policies").glob("*.yaml"), *EXAMPLES.glob("policy/acme*.yaml")]


def validator(name):
    schema = json.loads((resource_folder("schemas") / f"{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def as_an_editor_reads(text):
    return json.loads(json.dumps(yaml.safe_load(text), default=str))


def test_the_stored_schemas_match_the_models():
    stored = {path.name: path.read_text() for path in resource_folder("schemas").glob("*.json")}
    generated = {name: schema_text(name) for name in MODELS}
    assert stored == generated, "run: python -m pri_engine.schemas"


@pytest.mark.parametrize("path", sorted(FILES), ids=lambda path: path.name)
def test_presets_and_examples_fit_their_schemas(path):
    schema = validator("policy-test" if ".test." in path.name else "policy")
    schema.validate(as_an_editor_reads(path.read_text("utf-8")))


@pytest.mark.parametrize(
    "text",
    [
        "lamda: 0.1",
        "attributes: {phone: {factors: {sensitivity: 1.5}}}",
        "attributes: {badge: {factors: {sensitivty: 0.5}}}",
        "attributes: {Badge No: {}}",
        "allow: [{value: x}]",
    ],
)
def test_the_schema_catches_slips_in_the_editor(text):
    assert not validator("policy").is_valid(as_an_editor_reads(text))


def test_real_scores_fit_their_schema(cli, tmp_path):
    (tmp_path / "broken.jsonl").write_text('{"text": \n')
    sources = [EXAMPLES / "records.jsonl", tmp_path / "broken.jsonl"]
    ran = cli("score", *sources, "--policy", EXAMPLES / "policy/acme.yaml")
    scores, schema = [json.loads(line) for line in ran.out.splitlines()], validator("scores")
    for key in ("error", "ignored", "rules"):
        assert any(score.get(key) for score in scores)
    for score in scores:
        schema.validate(score)
    assert not schema.is_valid(scores[0] | {"pri": 1.5})
