"""Runs what the manual shows.

In a `console` block, each `$ pri-engine` line is run, in page order and in one folder. It must exit
with 0, or as a trailing `# exits with N` says. The lines under it must be printed in that order;
`...` stands for any text, and spacing is ignored.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from pri_engine.policy import load_policy
from pri_engine.policy.authoring.case_file import CaseFile
from pri_engine.policy.file import FACTORS, PolicyFile
from pri_engine.request.load import load_request
from pri_engine.yamlfile import load_yaml_model

ROOT = Path(__file__).parents[3]
POLICY_PAGES = ["docs/policy.md", "docs/policy-reference.md"]
COMMAND_PAGES = [
    *POLICY_PAGES,
    "README.md",
    "docs/scoring.md",
    "docs/erasure.md",
    "docs/walkthrough.md",
]
COMMAND_PAGES += ["docs/guard-redact.md"]


def blocks(page, language):
    text = (ROOT / page).read_text("utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert found, f"{page} has no {language} block"
    return found


def commands(page):
    for block in blocks(page, "console"):
        for step in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            if command.startswith("pri-engine "):
                yield command, shown


@pytest.mark.parametrize("page", COMMAND_PAGES)
def test_each_command_does_what_the_page_shows(cli, page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for command, shown in commands(page):
        ran = cli(*shlex.split(command, comments=True)[1:])
        stated = re.search(r"# exits with (\d)", command)
        assert ran.code == (int(stated[1]) if stated else 0), f"{command}\n{ran.err}"
        printed = (" ".join(line.split()) for line in (ran.out + ran.err).splitlines())
        for line in shown:
            pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
            assert any(re.fullmatch(pattern, one) for one in printed), f"{command}\nlacks: {line}"


@pytest.mark.parametrize("page", POLICY_PAGES)
def test_each_yaml_example_loads(page, tmp_path):
    path = tmp_path / "example.yaml"
    for block in blocks(page, "yaml"):
        path.write_text(block, encoding="utf-8")
        if block.startswith("cases:"):
            assert load_yaml_model(path, CaseFile).cases
        else:
            assert load_policy(path).name == "example"


def test_the_reference_names_every_key():
    reference = (ROOT / "docs/policy-reference.md").read_text("utf-8")
    for model in (PolicyFile, CaseFile):
        schema = model.model_json_schema()
        for part in (schema, *schema["$defs"].values()):
            for key in part["properties"].keys() - {*FACTORS, "cases"}:
                assert re.search(f"`{key}[`:]", reference), key


def test_the_examples_of_factors_are_the_presets_values():
    reference, base = (ROOT / "docs/policy-reference.md").read_text("utf-8"), load_policy("base")
    for factor in FACTORS:
        row = re.search(rf"^\| {factor} \|.*?\|(.*)\|$", reference, re.MULTILINE)[1]
        for attribute, value in map(str.split, row.split("|")):
            assert base.attributes[attribute].factors[factor] == float(value)


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(blocks("docs/scoring.md", "python")[0])
    assert 0.5 < float(capsys.readouterr().out.splitlines()[0]) < 1


def test_the_guard_prints_what_the_page_shows(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    example = next(b for b in blocks("docs/guard-redact.md", "python") if "Guard" in b)
    exec(example)
    assert capsys.readouterr().out.splitlines() == re.findall("^# (.*)", example, re.MULTILINE)


def test_the_request_examples_load(tmp_path):
    (tmp_path / "request.yaml").write_text("".join(blocks("docs/erasure.md", "yaml")))
    assert len(load_request(tmp_path / "request.yaml").decisions) == 2


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links_lead_to_files_and_headings(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
        file, _, anchor = target.partition("#")
        path = page.parent / file if file else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], target
