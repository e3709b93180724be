"""What a release promises: a wheel that works alone, a fixed surface, and old files that open."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

import pri_engine
import unlearn_plugin

ROOT = Path(__file__).parents[1]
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
