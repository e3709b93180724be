import json

import pytest


@pytest.fixture
def select_with(cli, tmp_path):
    """Runs `select` into tmp_path/out."""

    def select(request, corpus, *flags):
        (tmp_path / "data.jsonl").write_text("\n".join(map(json.dumps, corpus)))
        (tmp_path / "r.yaml").write_text(request)
        where = ["--request", tmp_path / "r.yaml", "--out", tmp_path / "out"]
        return cli("select", tmp_path / "data.jsonl", *where, *flags)

    return select
