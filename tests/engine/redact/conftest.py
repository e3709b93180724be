import json

import pytest


@pytest.fixture
def redact(cli, tmp_path):
    """Takes rows or JSON lines, and gives the rows that come out."""

    def run(rows, *flags, code=0):
        source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
        lines = [row if isinstance(row, str) else json.dumps(row) for row in rows]
        source.write_text("".join(line + "\n" for line in lines), "utf-8")
        ran = cli("redact", source, "-o", out, *flags)
        assert ran.code == code, ran.err
        run.err, run.text = ran.err, out.read_text("utf-8")
        return [json.loads(line) for line in run.text.splitlines()]

    return run


@pytest.fixture(autouse=True)
def _no_key(monkeypatch):
    monkeypatch.delenv("UNPII_REDACT_KEY", raising=False)
