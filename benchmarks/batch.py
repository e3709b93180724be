"""A month of requests: what one batch leaves behind, sends to review, and costs.

python -m benchmarks.batch month [SEED...]   # 101 to 110 are reported; develop on others
python -m benchmarks.batch speed             # 100 requests against one
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import typer
from faker import Faker

from pri_engine.request import select
from pri_engine.request.purge import purge
from pri_engine.values import ValueIndex

Person = dict[str, str]
Row = dict[str, Any]
Template = str | Sequence[str]

_CUSTOMERS, _GIVEN_NAMES, _SURNAMES, _REQUESTS = 60, 12, 10, 8
_ROUNDS = 3
# Each customer has one record of each list. A tuple is a chat.
_FIRST: list[Template] = [
    ("Hi, I'm {name}. My email is {email} and my phone is {phone}.", "Thanks, {given}. {reply}"),
    ("{ask}\n\nRegards,\n{name}\n{email} | {phone}", "Dear {given}, {reply}"),
    ("{ask}", "I'm {agent}. Who is this?", "{name}, {email}, {phone}", "Thank you, {given}."),
]
_SECOND: list[Template] = [
    ("It's {given} again. {ask} Call me on {phone}.", "Of course, {given}. {reply}"),
    ("{ask} My account is under {email}.", "Found it, Mx {surname}. {reply}"),
    ("This is {name}. My friend {friend} recommended you. {ask}", "Welcome, {given}. {reply}"),
    ("{given} here, writing from {email}. {ask}", "Hi {given}, I'm {agent}. {reply}"),
]
_THIRD: list[Template] = [
    "Call note: {name} ({phone}) asked about a refund. {given} will ring back.",
    "{surname}, {given}: parcel returned to sender. Emailed {email}.",
    "Escalated by {agent}. The customer, {name}, was charged twice.",
    "Left a voicemail for Mx {surname} on {phone}.",
]
_ASKS = ["Where is my order?", "I was charged twice.", "The lamp came broken.", "Can I cancel?"]
_REPLIES = ["I will look into it.", "We have sent a new one.", "A refund is on its way."]

app = typer.Typer(add_completion=False)


def customers(seed: int, count: int = _CUSTOMERS) -> tuple[list[Person], list[Row]]:
    """Few given names and surnames go round. A row's id is its customer's number, then its own."""
    fake, chance = Faker(), random.Random(seed)
    fake.seed_instance(seed)
    givens = [fake.unique.first_name() for _ in range(_GIVEN_NAMES * count // _CUSTOMERS)]
    surnames = [fake.unique.last_name() for _ in range(_SURNAMES)]
    people, rows = [], []
    for number, (given, surname) in enumerate(chance.sample([*product(givens, surnames)], count)):
        mailbox = chance.choice([f"{given}.{surname}", f"{given[0]}{surname}", fake.word()])
        person = {
            "name": f"{given} {surname}",
            "email": f"{mailbox.lower()}{number}@example.org",
            "phone": fake.unique.numerify("312-55#-####"),
        }
        people.append(person)
        for kind, templates in enumerate((_FIRST, _SECOND, _THIRD)):
            words = person | {"given": given, "surname": surname}
            words |= {"agent": chance.choice(givens), "friend": chance.choice(givens)}
            words |= {"ask": chance.choice(_ASKS), "reply": chance.choice(_REPLIES)}
            rows.append({"id": f"{number}-{kind}", **_filled(chance.choice(templates), words)})
    chance.shuffle(rows)
    return people, rows


def _filled(template: Template, words: Person) -> Row:
    if isinstance(template, str):
        return {"text": template.format(**words)}
    roles = ("user", "assistant")
    turns = (text.format(**words) for text in template)
    return {"messages": [{"role": roles[at % 2], "content": t} for at, t in enumerate(turns)]}


def _write(folder: Path, people: Sequence[Person], rows: Sequence[Row]) -> list[Path]:
    """Every other request gives no phone number. Returns the requests."""
    (folder / "data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    paths = [folder / f"{number}.yaml" for number in range(len(people))]
    for number, (person, path) in enumerate(zip(people, paths, strict=True)):
        law, known = ("gdpr", "ccpa", "pipl")[number % 3], list(person.items())[: 2 + number % 2]
        lines = "".join(f"    {attribute}: {value}\n" for attribute, value in known)
        head = f"reference: DSR-{number}\nlaw: {law}\nreceived: 2026-01-31\npeople:\n"
        path.write_text(f"{head}  - {lines.lstrip()}")
    return paths


def _ids(path: Path) -> list[str]:
    return [json.loads(line)["id"] for line in path.read_text().splitlines()]


def _is_theirs(id: str) -> bool:
    return int(id.partition("-")[0]) < _REQUESTS


@app.command()
def month(seeds: Annotated[list[int] | None, typer.Argument()] = None) -> None:
    """Selects, decides each review rightly, selects again, purges, and cleans a fresh export."""
    print("seed  review  theirs retained  others erased  people left  readable files  came back")
    for seed in seeds or range(101, 111):
        people, rows = customers(seed)
        with tempfile.TemporaryDirectory() as name:
            figures = _month(Path(name), people[:_REQUESTS], rows)
        print(f"{seed:>4}" + "".join(map("{:>{}}".format, figures, (8, 17, 15, 13, 16, 11))))


def _month(folder: Path, people: Sequence[Person], rows: Sequence[Row]) -> list[int]:
    requests, data, case = _write(folder, people, rows), folder / "data.jsonl", folder / "case"
    select(data, requests, case)
    review = _ids(case / "review.jsonl")
    retained = sum(map(_is_theirs, _ids(case / "retain.jsonl")))
    wrongly_erased = sum(not _is_theirs(id) for id in _ids(case / "forget.jsonl"))
    verdicts = [
        {"record": id, "decision": "forget" if _is_theirs(id) else "retain"} for id in review
    ]
    (folder / "decisions.yaml").write_text(json.dumps({"decisions": verdicts}))
    select(data, requests, case, decisions=folder / "decisions.yaml")
    left = {id.partition("-")[0] for id in _ids(case / "corpus.jsonl") if _is_theirs(id)}
    (folder / "key").write_text("only for this benchmark")
    purge(case, folder / "key")
    select(data, [], folder / "next", previous=[case], key_file=folder / "key")
    values = ValueIndex(((0, *pair) for one in people for pair in one.items()), doubtful=False)
    files = [path for out in (case, folder / "next") for path in out.rglob("*") if path.is_file()]
    readable = sum(bool(values.find(path.read_text(errors="replace"))) for path in files)
    came_back = sum(map(_is_theirs, _ids(folder / "next/corpus.jsonl")))
    return [len(review), retained, wrongly_erased, len(left), readable, came_back]


def _cpu_seconds(folder: Path, requests: Sequence[Path]) -> float:
    flags = [word for path in requests for word in ("--request", str(path))]
    with tempfile.TemporaryDirectory() as out:
        command = ["select", str(folder / "data.jsonl"), *flags, "--out", out]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            [sys.executable, "-m", "pri_engine", *command], check=True, capture_output=True
        )
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


@app.command()
def speed(count: int = _CUSTOMERS) -> None:
    """CPU time of the whole command, the least of several rounds. `count` is of customers."""
    people, rows = customers(1, count)
    with tempfile.TemporaryDirectory() as name:
        requests = _write(Path(name), [*people, *customers(2)[0]][:100], rows)
        rounds = [
            [_cpu_seconds(Path(name), requests[:n]) for n in (1, 100)] for _ in range(_ROUNDS)
        ]
    one, many = map(min, zip(*rounds, strict=True))
    print(f"{len(rows):,} records: {many:.2f} s against {one:.2f} s, {many / one:.2f} times")


if __name__ == "__main__":
    app()
