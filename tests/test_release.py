"""What a release promises: a wheel that works alone, its names, and old files that open."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

import pri_engine
import unlearn_plugin
from pri_engine.records.stored import read_stored
from pri_engine.request.load import load_request
from pri_engine.request.selection import Selection
from unlearn_plugin.artifacts.manifest import Manifest
from unlearn_plugin.report.model import Report

ROOT = Path(__file__).parents[1]
# One folder for each release. Add to these files; never regenerate them.
STORED = ROOT / "tests/released/v1"
RELEASES = ["v1", "v2"]
# Fails at any import of a model library or any use of the network.
ISOLATED = """
import sys

def no_network(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        sys.exit("went online")

sys.addaudithook(no_network)
sys.modules.update(dict.fromkeys(["torch", "transformers", "trl", "peft", "openai", "ray"]))
import pri_engine.cli
assert "unpacked" in pri_engine.__file__
pri_engine.cli.main()
"""


def test_the_wheel_scores_offline_without_torch_or_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "unpacked")
    ran = subprocess.run(
        [sys.executable, "-c", ISOLATED, "score", "-", "--policy", "gdpr"],
        input=json.dumps({"text": "Maya Okafor, maya@example.org, has asthma."}),
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path / "unpacked")},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout)["attributes"] == ["email", "health", "name"]


def test_every_released_name_is_still_there():
    released = "Engine Finding InputError LLMSettings ScanError Score load_policy read_scores"
    for package, names in [(pri_engine, released.split()), (unlearn_plugin, ["PRICallback"])]:
        assert set(names) <= set(package.__all__)
        assert all(getattr(package, name) for name in package.__all__)


@pytest.mark.parametrize("release", RELEASES)
def test_a_stored_policy_and_its_tests_give_the_same_results(cli, release):
    assert cli("policy", "test", STORED.with_name(release) / "acme.yaml").code == 0


@pytest.mark.parametrize("release", RELEASES)
def test_stored_scores_open_whole(cli, tmp_path, release):
    scores = STORED.with_name(release) / "scores.jsonl"
    lines = scores.read_text().splitlines()
    for line, score in zip(lines, pri_engine.read_scores(scores), strict=True):
        assert score.model_dump(mode="json", exclude_unset=True) == json.loads(line)
    report = ["report", scores, "--policy", scores.with_name("acme.yaml")]
    assert cli(*report, "-o", tmp_path / "report.html").code == 0


def test_a_stored_request_opens_whole():
    request = load_request(STORED / "request.yaml")
    assert list(request.people[0].identifiers) == ["name", "phone", "email"]
    assert (request.holds[0].attributes, request.decisions[0].record) == (["bank_account"], "4")


@pytest.mark.parametrize(
    ("name", "model"),
    [("selection.json", Selection), ("manifest.json", Manifest), ("metrics.json", Report)],
)
def test_the_stored_files_of_a_run_open_whole(name, model):
    stored = json.loads((STORED / name).read_text())
    opened = read_stored(STORED / name, model, "a run")
    assert opened.model_dump(mode="json", exclude_unset=True) == stored
