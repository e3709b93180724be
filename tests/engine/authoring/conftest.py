import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file into an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def run(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return run
