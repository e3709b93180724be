"""How `pri-engine score` scales with workers and with records, as ratios within one run.

python benchmarks/scale.py workers|memory [--records 100000] [--ray]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from pri_engine.records.output import file_sha256
from pri_engine.synth import generate


class Run(NamedTuple):
    seconds: float
    peak_mib: float
    """Of the largest process."""
    sha256: str


def write_corpus(path: Path, records: int) -> Path:
    facts = islice(cycle(generate(min(records, 20_000))), records)
    with path.open("w") as file:
        for number, fact in enumerate(facts):
            row = {"id": f"r{number}", "question": fact.phrasings[0], "answer": fact.answer}
            file.write(json.dumps(row) + "\n")
    return path


def score(corpus: Path, *flags: str) -> Run:
    """Times the whole command, start-up included."""
    out = corpus.with_suffix(".scores")
    command = [sys.executable, "-m", "pri_engine", "score", str(corpus), "-o", str(out), *flags]
    started = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    peak_mib = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(seconds, peak_mib, file_sha256(out))


def show(title: str, run: Run, records: int) -> None:
    rate = records / run.seconds
    print(f"{title:<22}{records:>10,} records {rate:>7,.0f}/s {run.peak_mib:>6.0f} MiB", flush=True)


def compare_workers(folder: Path, records: int, ray: bool) -> None:
    corpus = write_corpus(folder / "corpus.jsonl", records)
    set_ups = {"1 worker": [], "2 workers": ["--workers", "2"]}
    if ray:
        set_ups["Ray, 2 workers"] = ["--ray", "--workers", "2"]
    runs = []
    for title, flags in set_ups.items():
        runs.append(score(corpus, *flags))
        show(title, runs[-1], records)
    print(f"Speed-up of 2 workers: {runs[0].seconds / runs[1].seconds:.2f}x")
    print(f"Same bytes from each: {len({run.sha256 for run in runs}) == 1}")


def compare_sizes(folder: Path, records: int) -> None:
    runs = []
    for size in (records, 10 * records):
        runs.append(score(write_corpus(folder / "corpus.jsonl", size)))
        show("1 worker", runs[-1], size)
    print(f"Peak memory for 10 times the records: {runs[1].peak_mib / runs[0].peak_mib:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["workers", "memory"])
    parser.add_argument("--records", type=int, default=100_000, help="for memory, the smaller size")
    parser.add_argument("--ray", action="store_true", help="also run on a local Ray")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.what == "workers":
            compare_workers(Path(folder), options.records, options.ray)
        else:
            compare_sizes(Path(folder), options.records)


if __name__ == "__main__":
    main()
