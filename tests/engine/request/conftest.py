import hashlib
import json
from datetime import date
from functools import cache
from pathlib import Path

import pytest

from pri_engine import Engine, load_policy
from pri_engine.records import to_record
from pri_engine.request.known import KnownValue
from pri_engine.request.matching.evidence import Evidence
from pri_engine.request.matching.matcher import Matcher
from pri_engine.request.matching.profile import Profile

MAYA = {
    "name": ["Maya Okafor"],
    "email": ["maya.okafor@example.org"],
    "phone": ["+1 312 555 0172"],
    "credit_card": ["4539 1870 2645 1135"],
    "us_ssn": ["536-22-1487"],
    "date_of_birth": ["1984-09-23"],
    "street_address": ["4821 Larkmoor Drive, Dayton, OH"],
    "gender": ["female"],
}


@pytest.fixture(scope="session")
def verdict():
    """Where the search alone puts one record."""
    engine = Engine(load_policy("gdpr"))

    def verdict(row, person=MAYA):
        values = [KnownValue(person=1, attribute=a, text=t) for a in person for t in person[a]]
        record, matcher = to_record(row), Matcher({1: Profile(values, date(2026, 1, 31))})
        match = matcher.weigh(Evidence(record, engine.score(record), engine)).matches.get(1)
        return match.verdict if match else "retain"

    return verdict


_stretched_once = cache(hashlib.scrypt)


@pytest.fixture
def office(cli, tmp_path, monkeypatch):
    """Files and commands, by names relative to a fresh folder."""
    monkeypatch.setattr(hashlib, "scrypt", _stretched_once)
    monkeypatch.chdir(tmp_path)
    Path("key").write_text("correct horse battery staple")
    return Office(cli)


class Office:
    def __init__(self, cli):
        self.run = lambda command, *more: cli(*command.split(), *more)

    def corpus(self, name, *rows):
        rows = ({"text": row} if isinstance(row, str) else row for row in rows)
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))

    def request(self, reference, person, **more):
        request = {"reference": reference, "law": "gdpr", "received": "2026-01-31"}
        Path(f"{reference}.yaml").write_text(json.dumps(request | {"people": [person]} | more))

    def ok(self, command, *more):
        ran = self.run(command, *more)
        assert ran.code == 0, ran.err
        return ran

    def rows(self, path):
        return [json.loads(line) for line in Path(path).read_text().splitlines()]

    def piles(self, case="case"):
        """The ids in each file that has any."""
        names = ("forget", "review", "held", "erased_before", "retain")
        paths = (Path(case, f"{name}.jsonl") for name in names)
        ids = {p.stem: "".join(row["id"] for row in self.rows(p)) for p in paths if p.exists()}
        return {pile: own for pile, own in ids.items() if own}

    def holding(self, word, folder):
        """The files in which a word can be read."""
        files = (path for path in Path(folder).rglob("*") if path.is_file())
        return sorted(str(path) for path in files if word.encode() in path.read_bytes().lower())


@pytest.fixture
def select_with(cli, tmp_path):
    """Runs `select` into tmp_path/out."""

    def select(request, corpus, *flags):
        (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, corpus)))
        (tmp_path / "r.yaml").write_text(request)
        where = ["--request", tmp_path / "r.yaml", "--out", tmp_path / "out"]
        return cli("select", tmp_path / "data.jsonl", *where, *flags)

    return select
