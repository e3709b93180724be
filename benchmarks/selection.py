"""How well and how fast `select` finds people.

python -m benchmarks.selection cases FILE    # the share of cases that land in the right file
python -m benchmarks.selection speed         # a long record against a short one
"""

import json
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import typer
from faker import Faker

from pri_engine import Engine, InputError, load_policy
from pri_engine.request import select

_PILES = ("forget", "review", "held", "retain")
_ROUNDS = 5

app = typer.Typer(add_completion=False)


def _write(folder: Path, people: Sequence[object], rows: Sequence[object]) -> Callable[[], object]:
    """Returns the run."""
    request = {"reference": "B-1", "law": "gdpr", "received": "2026-01-31", "people": people}
    folder.mkdir(exist_ok=True)
    (folder / "request.yaml").write_text(json.dumps(request, ensure_ascii=False), "utf-8")
    (folder / "data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return partial(select, folder / "data.jsonl", folder / "request.yaml", folder / "out")


def place(person: Mapping[str, object], record: Mapping[str, object]) -> str:
    """The file that a record lands in, or "refused"."""
    with tempfile.TemporaryDirectory() as name:
        try:
            _write(Path(name), [person], [record])()
        except InputError:
            return "refused"
        return next(pile for pile in _PILES if Path(name, f"out/{pile}.jsonl").stat().st_size)


@app.command()
def cases(file: Path) -> None:
    """Each line has id, kind, person, record and goes_to. Refusing counts as retaining."""
    right, total = Counter[str](), Counter[str]()
    for case in map(json.loads, file.read_text("utf-8").splitlines()):
        pile = place(case["person"], case["record"])
        passed = pile.replace("refused", "retain") in case["goes_to"]
        right[case["kind"]] += passed
        total[case["kind"]] += 1
        if not passed:
            print(f"{case['id']}: {pile}, not {' or '.join(case['goes_to'])}")
    for kind, count in total.items():
        print(f"{kind:<16}{right[kind]:>4} of {count}")
    print(f"{'all':<16}{right.total():>4} of {total.total()} ({right.total() / total.total():.1%})")


def _ratio(title: str, small: Callable[[], object], large: Callable[[], object]) -> None:
    """The least CPU time of several rounds, taken in turn."""
    times: list[list[float]] = [[], []]
    for _ in range(_ROUNDS):
        for run, own in zip((small, large), times, strict=True):
            started = time.process_time()
            run()
            own.append(time.process_time() - started)
    low, high = map(min, times)
    print(f"{title}: {high:.2f} s against {low:.2f} s, {high / low:.2f} times")


@app.command()
def speed(lines: int = 1000) -> None:
    """The short record lists `lines` people."""
    fake = Faker()
    fake.seed_instance(0)
    people = [
        {"name": fake.name(), "email": fake.unique.email(), "phone": fake.numerify("312-%##-####")}
        for _ in range(10 * lines)
    ]

    def dense(count: int) -> dict[str, str]:
        """Every other line is the first person's."""
        listed = (people[at if at % 2 else 0] for at in range(count))
        return {"text": "\n".join(", ".join(person.values()) for person in listed)}

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = dense(lines), dense(10 * lines)
        short, long = (_write(folder / f"{at}", people[:1], [row]) for at, row in enumerate(rows))
        _ratio("Selecting a dense record at ten times the length", short, long)
        short, long = (partial(Engine(load_policy("gdpr")).score, row) for row in rows)
        _ratio("Scoring a dense record at ten times the length", short, long)


if __name__ == "__main__":
    app()
