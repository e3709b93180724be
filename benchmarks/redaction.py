"""The time of `pri-engine redact` against that of `pri-engine score`, on the same corpus.

python -m benchmarks.redaction [FILE] [--records 10000] [--rounds 3]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.scale import write_corpus

_COMMANDS = ("score", *(f"redact --with {method}" for method in ("label", "mask", "surrogate")))


def _cpu_seconds(command: str, corpus: Path, out: Path) -> float:
    """Of the whole command, start-up included."""
    line = [sys.executable, "-m", "pri_engine", *command.split(), str(corpus), "-o", str(out)]
    with subprocess.Popen(line, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(line)}")
    return usage.ru_utime + usage.ru_stime


def main(
    file: Annotated[Path | None, typer.Argument()] = None, records: int = 10_000, rounds: int = 3
) -> None:
    """Without a file, on `synth` records: short ones, each of which holds personal data."""
    with tempfile.TemporaryDirectory() as folder:
        corpus, out = file or write_corpus(Path(folder, "in.jsonl"), records), Path(folder, "out")
        times = [[_cpu_seconds(one, corpus, out) for one in _COMMANDS] for _ in range(rounds)]
    best = [min(own) for own in zip(*times, strict=True)]
    for command, seconds in zip(_COMMANDS, best, strict=True):
        print(f"{command:<26}{seconds:>7.1f} s {seconds / best[0]:>6.2f} times")


if __name__ == "__main__":
    typer.run(main)
