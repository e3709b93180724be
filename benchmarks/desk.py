"""How fast the desk's pages answer with a large corpus and many requests.

python -m benchmarks.desk FOLDER [--records 100000] [--requests 500]

One case is really searched. The others are copies of it under other references, with links in
place of the large files. FOLDER is kept, so a second run skips the search.
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import httpx
import psutil  # type: ignore[import-untyped]
import typer
from faker import Faker

from pri_engine.records.output import file_sha256
from pri_engine.request.register.listing import Register
from pri_engine.request.register.review import history_version
from pri_engine.request.register.steps import search_of
from pri_engine.request.register.workspace import CorpusSource, Workspace
from pri_engine.request.selection import MATCHES_FILE, REQUEST_COPY, SELECTION_FILE

_ROUNDS = 9
_DECIDED = 90
_REQUEST = "reference: {}\nlaw: gdpr\nreceived: 2026-01-31\npeople:\n  - name: Maya Okafor\n"
_POLICY = "extends: gdpr\n"


def build(folder: Path, records: int, requests: int) -> None:
    """One record in a thousand names the person, half of them in part."""
    fake = Faker()
    fake.seed_instance(0)
    (folder / "requests").mkdir(parents=True)
    with (folder / "corpus.jsonl").open("w") as corpus:
        for number in range(records):
            name = {0: "Maya Okafor", 1000: "Ms. Okafor"}.get(number % 2000) or fake.name()
            asked = {"role": "user", "content": f"This is {name}. Where is my parcel?"}
            told = {"role": "assistant", "content": "It comes tomorrow."}
            corpus.write(json.dumps({"messages": [asked, told]}) + "\n")
    (folder / "policy.yaml").write_text(_POLICY)
    (folder / "requests/B-0.yaml").write_text(_REQUEST.format("B-0"))
    first = Register(Workspace(folder, CorpusSource([str(folder / "corpus.jsonl")])))["B-0"]
    selection = search_of(first)().selections[0]
    for reference in (f"B-{number}" for number in range(1, requests)):
        request, case = folder / f"requests/{reference}.yaml", folder / "cases" / reference
        case.mkdir()
        for path in (request, case / REQUEST_COPY):
            path.write_text(_REQUEST.format(reference))
        matches = (first.folder / MATCHES_FILE).read_text()
        (case / MATCHES_FILE).write_text(matches.replace('"B-0"', f'"{reference}"'))
        hashed = selection.request.model_copy(update={"sha256": file_sha256(request)})
        copy = selection.model_copy(update={"reference": reference, "request": hashed})
        (case / SELECTION_FILE).write_text(copy.model_dump_json())
        for path in first.folder.iterdir():
            if not (case / path.name).exists():
                (case / path.name).hardlink_to(path)


def timed(server: psutil.Process, call: Callable[[], httpx.Response]) -> tuple[float, float, float]:
    """In milliseconds: the median and the slowest by the clock, and the server's mean CPU time."""
    waits, before = [], sum(server.cpu_times()[:2])
    for _ in range(_ROUNDS):
        waits.append(call().raise_for_status().elapsed.total_seconds() * 1000)
    return median(waits), max(waits), (sum(server.cpu_times()[:2]) - before) * 1000 / _ROUNDS


def measure(folder: Path, client: httpx.Client, server: psutil.Process) -> None:
    (folder / "requests/B-0.yaml").write_text(_REQUEST.format("B-0"))
    matter = Register(Workspace(folder))["B-0"]
    waiting = iter(matter.found)

    def decide() -> httpx.Response:
        record = next(waiting)
        seen = history_version(matter.request, record)
        form = {"record": record.id, "fingerprint": record.fingerprint, "seen": seen}
        return client.post("/requests/B-0/decide", json=form | {"choice": "forget", "by": "B"})

    for _ in range(min(_DECIDED, len(matter.found) - _ROUNDS)):
        decide()
    draft = {"file": "policy.yaml", "text": _POLICY, "sample": "Maya Okafor has diabetes."}
    pages = ["/static/desk.css", "/", "/register.xlsx", "/intake", "/policy"]
    pages += (f"/requests/B-1{page}" for page in ("", "/review", "/reply"))
    calls: dict[str, Callable[[], httpx.Response]] = {
        page: partial(client.get, page) for page in pages
    }
    posts = {
        path: partial(client.post, path, json=draft) for path in ("/edit/check", "/policy/try")
    }
    print(f"{'ms':<28}{'median':>8}{'slowest':>8}{'CPU':>8}{'x a static file':>17}")
    static = 0.0
    for name, call in (calls | posts | {"a decision": decide}).items():
        typical, slowest, cpu = timed(server, call)
        static = static or typical
        print(f"{name:<28}{typical:>8.0f}{slowest:>8.0f}{cpu:>8.0f}{typical / static:>17.0f}")


def main(folder: Path, records: int = 100_000, requests: int = 500) -> None:
    folder = folder.resolve()
    if not folder.exists():
        build(folder, records, requests)
    where = [str(folder), "--corpus", str(folder / "corpus.jsonl"), "--no-browser"]
    command, started = [sys.executable, "-m", "pri_engine", "desk", *where], time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
        try:
            link, server = next(iter(desk.stdout or ())).strip(), psutil.Process(desk.pid)
            cpu = sum(server.cpu_times()[:2])
            print(f"Started in {time.monotonic() - started:.1f} s ({cpu:.1f} s of CPU)")
            with httpx.Client(base_url=link.partition("/?")[0], trust_env=False) as client:
                client.get(link).raise_for_status()
                measure(folder, client, server)
        finally:
            desk.terminate()


if __name__ == "__main__":
    typer.run(main)
