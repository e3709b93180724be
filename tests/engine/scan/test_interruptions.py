import os
import resource
import signal
import subprocess
import sys
import time

import psutil
import pytest

COMMAND = [sys.executable, "-m", "pri_engine", "score"]


@pytest.fixture
def long_scan(tmp_path, lines):
    """Starts a real scan with two workers, and returns it once scores are being written."""
    (tmp_path / "long.jsonl").write_text("".join(lines) * 200)
    process = subprocess.Popen(
        [*COMMAND, "long.jsonl", "-o", "out.jsonl", "--workers", "2"],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    partial = tmp_path / "out.jsonl.partial"
    while not (partial.exists() and partial.stat().st_size):
        assert process.poll() is None
        time.sleep(0.02)
    with process:
        yield process
        process.kill()


def test_workers_give_the_same_bytes(cli, corpus):
    with corpus.open("a") as file:
        file.write('{broken\n{"text": "last", "notes": "x"}\n')
    assert cli("score", corpus, "--workers", 3) == cli("score", corpus)


@pytest.mark.parametrize("victim", ["terminal", "worker", "parent"])
def test_a_stopped_scan_ends_cleanly_and_leaves_no_half_output(long_scan, tmp_path, victim):
    if victim == "terminal":
        os.killpg(long_scan.pid, signal.SIGINT)
    elif victim == "worker":
        psutil.Process(long_scan.pid).children()[0].kill()
    else:
        long_scan.kill()
    errors = long_scan.communicate(timeout=120)[1]  # ends only when every worker has let go
    assert long_scan.returncode == {"terminal": 130, "worker": 2, "parent": -9}[victim]
    assert "Traceback" not in errors
    assert ("--resume" in errors) == (victim != "parent")
    assert not (tmp_path / "out.jsonl").exists()


def test_a_second_scan_cannot_write_the_same_file(long_scan, cli, corpus, tmp_path):
    assert "another scan" in cli("score", corpus, "-o", tmp_path / "out.jsonl").err


def test_a_full_disk_ends_cleanly_and_resume_gives_the_same_bytes(cli, corpus, tmp_path):
    corpus.write_text('{"text": "a", "notes": "b"}\n{broken\n' + corpus.read_text())
    out = tmp_path / "out.jsonl"
    full = subprocess.run(
        [*COMMAND, corpus, "-o", out],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_001, 100_001)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert (full.returncode, "Traceback" in full.stderr, out.exists()) == (2, False, False)
    assert "out.jsonl.partial: File too large" in full.stderr
    assert "policy changed" in cli("score", corpus, "-o", out, "--resume", "--policy", "pipl").err

    partial = tmp_path / "out.jsonl.partial"
    partial.write_bytes(partial.read_bytes().replace(b'"id":"1"', b'"id":"kept"'))
    resumed, unbroken = cli("score", corpus, "-o", out, "--resume"), cli("score", corpus)
    assert out.read_text() == unbroken.out.replace('"id":"1"', '"id":"kept"')
    assert (resumed.code, resumed.err) == (2, unbroken.err)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus.jsonl", "out.jsonl"]


def test_a_closed_pipe_ends_quietly(corpus):
    with subprocess.Popen(
        [*COMMAND, corpus], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as scan:
        scan.stdout.readline()
        scan.stdout.close()
        assert scan.stderr.read() == b"Scoring...\n"
    assert scan.returncode == 141


def test_scores_appended_to_their_own_input_are_refused(corpus):
    with corpus.open("a") as output:
        ran = subprocess.run([*COMMAND, corpus], stdout=output, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, "also an input" in ran.stderr) == (2, True)
