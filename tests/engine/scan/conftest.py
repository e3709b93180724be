import json

import pytest

from pri_engine.synth import generate


@pytest.fixture(scope="session")
def lines():
    """Records without ids, so that a wrong position shows in the scores."""
    facts = generate(1000, seed=5)
    rows = ({"question": fact.phrasings[0], "answer": fact.answer} for fact in facts)
    return [json.dumps(row) + "\n" for row in rows]


@pytest.fixture
def corpus(tmp_path, lines):
    path = tmp_path / "corpus.jsonl"
    path.write_text("".join(lines))
    return path
