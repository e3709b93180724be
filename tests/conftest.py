import gc
import os
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

# The suite needs no network, and must not pass thanks to one.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ.setdefault("OMP_NUM_THREADS", "1")
# With torch or spaCy loaded, a full collection is slow, so they are made rare.
gc.set_threshold(50_000)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs pri-engine in this process, through the same error handling as the real command."""

    def run(*arguments):
        from pri_engine.cli import main

        monkeypatch.setattr(sys, "argv", ["pri-engine", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(autouse=True)
def _private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
