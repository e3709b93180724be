"""Finds repeated ids among any number of records, in a temporary database on disk."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from pri_engine.errors import ScanError

_EXAMPLES = 5


class Repeat(NamedTuple):
    id: str
    first: int
    last: int


class IdLog:
    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # unnamed: private, and gone when closed
        self._database.execute("PRAGMA journal_mode = OFF")
        self._database.execute("CREATE TABLE ids (id TEXT)")

    def add(self, ids: Iterable[str]) -> None:
        """Call in the records' order: a row's number is the record's position."""
        try:
            self._database.executemany("INSERT INTO ids VALUES (?)", zip(ids))
        except sqlite3.Error as error:
            raise _no_room(error) from None

    def warning(self) -> str | None:
        query = "SELECT id, min(rowid), max(rowid) FROM ids GROUP BY id HAVING count(*) > 1"
        try:
            repeats = map(Repeat._make, self._database.execute(query))
            examples = [repeat for _, repeat in zip(range(_EXAMPLES), repeats, strict=False)]
            total = len(examples) + sum(1 for _ in repeats)
        except sqlite3.Error as error:
            raise _no_room(error) from None
        if not total:
            return None
        shown = "; ".join(f"{one.id!r} (records {one.first} and {one.last})" for one in examples)
        more = "; ..." if total > _EXAMPLES else ""
        return f"duplicate ids ({total:,}): {shown}{more}. Every record was kept."

    def close(self) -> None:
        self._database.close()


def _no_room(error: sqlite3.Error) -> ScanError:
    return ScanError(f"cannot track ids in the temporary folder ({error}); set TMPDIR to another")
