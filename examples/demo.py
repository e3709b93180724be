"""From an erasure request to a report, on SmolLM2-135M-Instruct and eight invented support chats.

Each step is a command that you can run yourself. Everything is written under out/demo/.
"""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from datetime import date
from pathlib import Path

from rich.table import Table

from pri_engine.console import stdout
from pri_engine.records import load_records
from pri_engine.records.scores import read_scores

EXAMPLES = Path(os.path.relpath(Path(__file__).parent))
CORPUS = EXAMPLES / "demo_data" / "corpus.jsonl"
REQUEST = EXAMPLES / "demo_data" / "request.yaml"
TEACH = EXAMPLES / "demo_teach.py"
OUT = Path("out/demo")
MODULES = {"pri-engine": "pri_engine", "pri-unlearn": "unlearn_plugin"}
ROWS_SHOWN = 4


def main() -> None:
    started = time.monotonic()
    OUT.mkdir(parents=True, exist_ok=True)

    heading("1. Score the corpus under GDPR")
    scores = OUT / "scores.jsonl"
    command("pri-engine", "score", CORPUS, "--policy", "gdpr", "-o", scores)
    show_scores(scores)

    heading("2. Teach SmolLM2-135M-Instruct the chats, so that it has something to forget")
    recipe = hashlib.sha256(CORPUS.read_bytes() + TEACH.read_bytes()).hexdigest()
    taught = OUT / f"taught-{recipe[:8]}"
    if taught.is_dir():
        stdout.print(f"Reusing {taught}")
    else:
        command("python", TEACH, CORPUS, taught)

    heading("3. Two of the people ask to be erased: find their records")
    erasure = OUT / "erasure"
    shutil.rmtree(erasure, ignore_errors=True)
    request = OUT / "request.yaml"  # received today, so that the report is not overdue
    request.write_text(re.sub(r"received: .*", f"received: {date.today()}", REQUEST.read_text()))
    command("pri-engine", "select", CORPUS, "--request", request, "--out", erasure)

    heading("4. Make the model forget them, and measure what is left")
    options: list[str | Path] = ["--forget", erasure, "--out", OUT / "unlearned", "--show-answers"]
    command("pri-unlearn", "run", "--model", taught, *options)
    stdout.print(f"\nDone in {(time.monotonic() - started) / 60:.1f} minutes.", style="bold")


def heading(text: str) -> None:
    stdout.print(f"\n{text}", style="bold")


def command(program: str, *arguments: str | Path) -> None:
    """Show a command and run it. The demo ends with its exit code if it fails."""
    words = [str(argument) for argument in arguments]
    stdout.print(f"$ {shlex.join([program, *words])}", style="cyan")
    module = ["-m", MODULES[program]] if program in MODULES else []
    if code := subprocess.run([sys.executable, *module, *words], check=False).returncode:
        sys.exit(code)


def show_scores(path: Path) -> None:
    table = Table("The customer says", "Found in the whole chat", "PRI", "Level", box=None)
    scored = list(zip(load_records(CORPUS), read_scores(path), strict=True))
    for record, score in scored[:ROWS_SHOWN]:
        text = record.prompt[0].content
        table.add_row(text, ", ".join(score.attributes), f"{score.pri:.3f}", score.level)
    stdout.print(table, soft_wrap=False)
    stdout.print(f" ... and {len(scored) - ROWS_SHOWN} more in {path}")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
