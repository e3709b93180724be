import gzip
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from pri_engine.scoring.ray_data import _plan


def descendants(pid):
    """Each process under `pid`, with its command line."""
    for process in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            yield process, " ".join(process.cmdline())


def test_ray_gives_the_same_bytes_though_a_worker_is_killed(cli, tmp_path, lines):
    shards = tmp_path / "shards"
    shards.mkdir()
    (shards / "0.jsonl").write_text("".join(lines) * 6 + "{broken\n")
    (shards / "1.jsonl").write_text("")
    (shards / "2.jsonl.gz").write_bytes(gzip.compress("".join(reversed(lines)).encode() * 6))
    out = tmp_path / "out.jsonl"
    command = [
        sys.executable,
        "-m",
        "pri_engine",
        "score",
        shards,
        "-o",
        out,
        "--ray",
        "--workers=2",
    ]
    killed, seen = None, set()
    with subprocess.Popen(command) as scan:
        while killed is None and scan.poll() is None:
            time.sleep(0.1)
            running = dict(descendants(scan.pid))
            seen.update(running.values())
            # A worker's title ends in the method's name only while it is scoring.
            killed = next((p for p, title in running.items() if "_Scorer)).submit" in title), None)
        assert killed
        killed.kill()
        assert scan.wait(timeout=400) == 2
    assert out.read_text() == cli("score", shards).out
    assert not any("dashboard.py" in title for title in seen)  # it would query cloud metadata


POISONED_SCAN = """
import os, sys
from pri_engine import Engine, ScanError, load_policy
from pri_engine.scoring.ray_data import on_ray
from pri_engine.scoring.scan.batches import ScanJob

class Crashing:
    name = "crashing"

    def detect(self, batch):
        os._exit(1)

job = ScanJob(Engine(load_policy("gdpr"), detectors=[Crashing()]))
try:
    list(on_ray("local", 1)(job, sys.argv[1:], 0, print))
except ScanError as error:
    print(error)
"""


def test_a_record_that_kills_every_worker_ends_the_scan(tmp_path):
    (tmp_path / "one.jsonl").write_text('{"text": "Hello."}')
    command = [sys.executable, "-c", POISONED_SCAN, tmp_path / "one.jsonl"]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=400)
    assert "Ray stopped the scan with ActorDiedError" in ran.stdout


@pytest.mark.parametrize(
    ("cluster", "workers", "ner", "plan"),
    [
        ({"CPU": 16, "GPU": 2}, None, False, (16, 0)),
        ({"CPU": 16}, None, True, (16, 0)),
        ({"CPU": 16, "GPU": 2}, None, True, (8, 0.25)),
        ({"CPU": 16, "GPU": 2}, 5, True, (5, 0.3333)),
        ({"CPU": 2, "GPU": 4}, None, True, (2, 1)),
    ],
)
def test_scorers_with_a_model_share_the_gpus(cluster, workers, ner, plan):
    assert _plan(cluster, workers, ner) == plan
