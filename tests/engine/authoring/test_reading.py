import json
import subprocess
import sys

import pytest

OWN = """extends: gdpr
attributes:
  phone:
    factors: {linkability: 0.5}
    cite: '[bold]Memo 7[/bold]'
allow:
  - {value: +1 202 555 0100, reason: Switchboard, expires: 2099-01-01}
"""


def test_show_gives_each_value_with_its_origin(cli, write):
    shown = json.loads(cli("policy", "show", write("own.yaml", OWN), "--json").out)
    rows = {row["attribute"]: row for row in shown["attributes"]}
    assert shown["files"] == ["own.yaml", "preset gdpr.yaml", "preset base.yaml"]
    assert rows["phone"]["factors"]["linkability"] == {"value": 0.5, "source": "own.yaml:4"}
    assert (rows["health"]["citation"], rows["health"]["pri"]) == ("GDPR Art. 9(1)", 0.7)


def test_the_table_marks_origins_and_prints_policy_text_as_it_is(cli, write):
    table = cli("policy", "show", write("own.yaml", OWN)).out
    phone = next(line for line in table.splitlines() if line.startswith("phone"))
    assert "[bold]Memo 7[/bold] a" in phone
    assert "0.95 c  0.50 a  0.70 c" in phone


@pytest.mark.parametrize("command", ["show own.yaml", "diff gdpr own.yaml"])
@pytest.mark.parametrize("options", [[], ["--json"]])
def test_allowed_values_are_named_by_their_reason_only(cli, write, command, options):
    write("own.yaml", OWN)
    out = cli("policy", *command.split(), *options).out
    assert ("Switchboard" in out, "555 0100" in out) == (True, False)


def test_compare_lists_only_real_differences(cli):
    result = json.loads(cli("policy", "compare", "gdpr", "ccpa", "pipl", "--json").out)
    assert [t["sensitive"] for t in result["differing"]["us_ssn"]] == [False, True, True]
    assert [bool(t["conditions"]) for t in result["differing"]["credential"]] == [False, True, True]
    assert {"name", "health"} <= set(result["alike"])
    assert result["shared_rules"] == ["singles_out"]


def test_calc_takes_qualifiers(cli):
    result = json.loads(cli("calc", "name", "age:under_14", "--policy", "ccpa", "--json").out)
    assert (result["pri"], result["level"], result["rules"][0]) == (0.8, "high", "child_under_16")
    assert result["formula_pri"] == pytest.approx(0.3544, abs=0.0001)  # both at compliancy 1


@pytest.mark.parametrize(
    ("typed", "meant"), [("ssn", "us_ssn"), ("helth", "health"), ("age:under14", "under_14")]
)
def test_calc_suggests_the_nearest_name(cli, typed, meant):
    ran = cli("calc", typed)
    assert (ran.code, f"did you mean '{meant}'?" in ran.err) == (2, True)


def test_commands_that_do_not_detect_do_not_import_presidio(write):
    stamp = {"name": "gdpr", "sha256": ""}
    write("s.jsonl", json.dumps({"id": "1", "text_sha256": "", "pri": 0, "policy": stamp}))
    script = """
import sys
from pri_engine.cli import app
for command in sys.argv[1:]:
    assert not app(command.split(), standalone_mode=False), command
assert not {"presidio_analyzer", "spacy", "torch"} & set(sys.modules)
"""
    commands = ["init", "validate", "test", "show gdpr", "compare gdpr ccpa", "diff gdpr ccpa"]
    commands = [*(f"policy {command}" for command in commands), "calc name", "report s.jsonl"]
    ran = subprocess.run([sys.executable, "-c", script, *commands], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
