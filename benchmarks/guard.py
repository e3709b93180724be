"""How long `Guard` takes over a reply, with one person and with many.

python -m benchmarks.guard [--people 10000] [--prose FILE]
"""

import json
import re
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import typer
from faker import Faker

from pri_engine import Guard
from pri_engine.records import load_records

_REPLY_CHARS = 1000
_REPLIES = 200
_ROUNDS = 7
_PEOPLE_PER_REQUEST = 100
_TOKEN = re.compile(r"\s*\S{1,4}")  # about what a model's tokenizer gives

Person = Mapping[str, str]


def _person(fake: Faker) -> Person:
    born = date(1950, 1, 1) + timedelta(days=fake.random_int(0, 55 * 365))
    return {
        "name": f"{fake.first_name()} {fake.last_name()}",
        "email": fake.unique.email(),
        "phone": fake.numerify("+1 312 %## ####"),
        "date_of_birth": born.isoformat(),
        "street_address": f"{fake.building_number()} {fake.street_name()}",
        "bank_account": fake.iban(),
    }


def _reply(fake: Faker, person: Person) -> str:
    """Prose with one person's name, email and phone, and a number and a date that are nobody's."""
    opening = (
        f"Thank you, {person['name']}. {fake.paragraph()} Order {fake.numerify('%#####')} left on "
        f"{fake.random_int(1, 28)} {fake.month_name()} 2025. {fake.paragraph()} We will write to "
        f"{person['email']} or call {person['phone']}. "
    )
    return (opening + fake.text(2 * _REPLY_CHARS))[:_REPLY_CHARS]


def _guard(people: Sequence[Person]) -> Guard:
    request = {"reference": "B-1", "law": "gdpr", "received": "2026-01-31"}
    with tempfile.TemporaryDirectory() as folder:
        for at in range(0, len(people), _PEOPLE_PER_REQUEST):
            text = json.dumps(request | {"people": people[at : at + _PEOPLE_PER_REQUEST]})
            Path(folder, f"{at}.yaml").write_text(text, encoding="utf-8")
        started = time.process_time()
        guard = Guard(Path(folder).iterdir())
    print(f"Built for {len(people):,} in {time.process_time() - started:.1f} s")
    return guard


def _milliseconds(runs: Sequence[Callable[[str], object]], replies: Sequence[str]) -> list[float]:
    """Each one's mean CPU time for a reply, in the best of several rounds, taken in turn."""
    times: list[list[float]] = [[] for _ in runs]
    for _ in range(_ROUNDS):
        for run, own in zip(runs, times, strict=True):
            started = time.process_time()
            for reply in replies:
                run(reply)
            own.append(1000 * (time.process_time() - started) / len(replies))
    return [min(own) for own in times]


def _streamed(guard: Guard, reply: str) -> list[str]:
    return list(guard.stream(_TOKEN.findall(reply)))


def main(people: int = 10_000, prose: Path | None = None) -> None:
    """Every other reply is about a guarded person, and the rest about strangers.

    `prose` is a corpus to cut more replies from, which hold none of their values.
    """
    fake = Faker()
    fake.seed_instance(0)
    guarded = [_person(fake) for _ in range(people)]
    replies = [_reply(fake, _person(fake) if n % 2 else guarded[0]) for n in range(_REPLIES)]
    guards = [_guard(guarded[:1]), _guard(guarded)]
    kinds = {"Replies": replies}
    if prose:
        text = " ".join(record.answer for record in load_records(prose))
        kinds["Prose"] = re.findall(f"(?s).{{{_REPLY_CHARS}}}", text)[:_REPLIES]
    for kind, texts in kinds.items():
        one, many = _milliseconds([guard.filter for guard in guards], texts)
        print(f"{kind}: {one:.2f} ms with one person, {many:.2f} with all, {many / one:.2f} times")
    one, many = _milliseconds([partial(_streamed, guard) for guard in guards], replies[:10])
    pieces = sum(len(_TOKEN.findall(reply)) for reply in replies[:10]) / 10
    print(f"Streamed: {one / pieces:.2f} ms a piece with one person, {many / pieces:.2f} with all")


if __name__ == "__main__":
    typer.run(main)
