"""Opens the desk on invented data in out/desk. Delete that folder to start afresh.

Arguments are passed on to `pri-engine desk`, such as --no-browser.
"""

import re
import shutil
import sys
from datetime import date
from pathlib import Path

from pri_engine.cli import app
from pri_engine.console import run
from pri_engine.request import CorpusSource, Register, Workspace, search_of

SAMPLES = Path(__file__).parent / "desk_data"
FOLDER = Path("out/desk")
# The sample requests are dated as if this were today.
WRITTEN_ON = date(2026, 3, 1)
LEFT_UNSEARCHED = "DSR-0145"


def lay_out(folder: Path) -> None:
    shutil.copytree(SAMPLES, folder)
    shift = date.today() - WRITTEN_ON
    for path in folder.glob("requests/*.yaml"):
        moved = re.sub(
            r"\d{4}-\d\d-\d\d",
            lambda day: str(date.fromisoformat(day[0]) + shift),
            path.read_text("utf-8"),
        )
        path.write_text(moved, "utf-8")
    for matter in Register(Workspace(folder, CorpusSource([str(folder / "corpus.jsonl")]))).matters:
        if not matter.request.answered and matter.request.reference != LEFT_UNSEARCHED:
            search_of(matter)()


if __name__ == "__main__":
    if not FOLDER.exists():
        lay_out(FOLDER.resolve())
    print(f"To try a new request, paste {FOLDER / 'letter.txt'}.", file=sys.stderr)
    run(app, ["desk", str(FOLDER), "--corpus", str(FOLDER / "corpus.jsonl"), *sys.argv[1:]])
