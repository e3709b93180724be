import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import validate

from pri_engine.policy import PRESETS, load_policy


@pytest.mark.parametrize("preset", PRESETS)
def test_a_new_policy_is_valid_and_passes_its_tests(cli, write, preset):
    assert cli("policy", "init", "--extends", preset).code == 0
    assert cli("policy", "validate", "--strict", "policy.test.yaml").code == 0
    assert cli("policy", "test").code == 0
    assert load_policy("policy.yaml").attributes == load_policy(preset).attributes


def test_the_commented_examples_work_once_uncommented(cli, write):
    cli("policy", "init", "acme", "--extends", "gdpr")
    for path in (Path("acme.yaml"), Path("acme.test.yaml")):
        head, mark, body = path.read_text().partition("version: 1")
        path.write_text(head + mark + re.sub(r"(?m)^( *)# ", r"\1", body))
    assert cli("policy", "validate", "--strict", "acme.yaml").code == 0
    assert cli("policy", "test", "acme.yaml").out == "acme: 3 passed, 0 failed\n"
    records = write("data.jsonl", '{"text": "Badge EMP-123456, or call 202-555-0100."}')
    score = json.loads(cli("score", records, "--policy", "acme.yaml").out)
    assert score["attributes"] == ["employee_id"]


def test_each_file_points_the_editor_at_a_schema_beside_it(cli, write):
    cli("policy", "init", "legal/acme.yaml")
    for path in (Path("legal/acme.yaml"), Path("legal/acme.test.yaml")):
        schema = path.with_name(re.search(r"\$schema=(\S+)", path.read_text())[1])
        validate(yaml.safe_load(path.read_text()), json.loads(schema.read_text()))


def test_a_parent_file_is_named_from_the_new_policys_folder(cli, write):
    cli("policy", "init", "team/a.yaml", "--extends", write("our #1.yaml", "lambda: 0.03"))
    assert load_policy("team/a.yaml").lambda_ == 0.03


@pytest.mark.parametrize("existing", ["policy.yaml", "policy.test.yaml"])
def test_nothing_is_overwritten(cli, write, existing):
    write(existing, "mine")
    assert cli("policy", "init").code == 2
    assert {path.name: path.read_text() for path in Path().iterdir()} == {existing: "mine"}
