"""How `pri-engine score` scales with workers and with records, as ratios within one run.

python benchmarks/scale.py [--records 100000] [--ray]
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

from pri_engine.output import file_sha256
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=100_000, help="the smaller size")
    parser.add_argument("--ray", action="store_true", help="also run on a local Ray")
    options = parser.parse_args()
    records = options.records
    with tempfile.TemporaryDirectory() as folder:
        small = write_corpus(Path(folder, "small.jsonl"), records)
        show("1 worker", one := score(small), records)
        show("2 workers", two := score(small, "--workers", "2"), records)
        runs = [one, two]
        if options.ray:
            runs.append(score(small, "--ray", "--workers", "2"))
            show("Ray, 2 workers", runs[-1], records)
        large = write_corpus(Path(folder, "large.jsonl"), 10 * records)
        show("2 workers", tenfold := score(large, "--workers", "2"), 10 * records)
    print(f"Speed-up of 2 workers:          {one.seconds / two.seconds:.2f}x")
    print(f"Time for 10 times the records:  {tenfold.seconds / two.seconds:.2f}x")
    print(f"Peak memory for the same:       {tenfold.peak_mib / two.peak_mib:.2f}x")
    print(f"Same bytes from every executor: {len({run.sha256 for run in runs}) == 1}")


if __name__ == "__main__":
    main()
