import pytest

from pri_engine.policy import load_policy


@pytest.fixture
def policy_from(tmp_path):
    """Writes a policy file and loads it."""

    def load(text, name="policy.yaml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return load_policy(path)

    return load
