"""Remembers where the model found things, so that a repeated run makes no calls."""

import hashlib
import json
import sqlite3
import threading
from pathlib import Path
from typing import Any

from pri_engine.detect.llm.quotes import Located
from pri_engine.errors import InputError

_FILE = "llm-findings-v1.sqlite"


def cache_key(request: dict[str, Any]) -> str:
    """Covers the text, the model, the prompt and the schema."""
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()


class OffsetCache:
    """Holds hashes and offsets, never text. Several workers may share one."""

    def __init__(self, folder: Path) -> None:
        self._path = Path(folder) / _FILE
        self._lock = threading.Lock()
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)  # the hash of a short text can be guessed
        except OSError as error:
            raise self._unusable(error.strerror) from None
        self._database = sqlite3.connect(
            self._path, timeout=60, isolation_level=None, check_same_thread=False
        )
        self._run("CREATE TABLE IF NOT EXISTS findings (key TEXT PRIMARY KEY, offsets TEXT)")

    def get(self, key: str) -> list[Located] | None:
        rows = self._run("SELECT offsets FROM findings WHERE key = ?", key)
        return [Located(*entry) for entry in json.loads(rows[0][0])] if rows else None

    def put(self, key: str, found: list[Located]) -> None:
        self._run("INSERT OR REPLACE INTO findings VALUES (?, ?)", key, json.dumps(found))

    def _run(self, statement: str, *values: str) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._unusable(str(error)) from None

    def _unusable(self, cause: str | None) -> InputError:
        return InputError(
            f"{self._path}: cannot use the LLM cache ({cause}). "
            "Delete it, or choose a folder with --llm-cache."
        )
