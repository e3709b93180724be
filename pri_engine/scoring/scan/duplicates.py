"""Finds repeated ids among any number of records, in a temporary database on disk."""

import sqlite3
from collections.abc import Iterable

from pri_engine.errors import ScanError
from pri_engine.records.shapes import TELLING_ID

_EXAMPLES = 5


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
        query = (
            "SELECT id, min(rowid), max(rowid), count(*) OVER () FROM ids "
            f"GROUP BY id HAVING count(*) > 1 LIMIT {_EXAMPLES}"
        )
        try:
            examples = self._database.execute(query).fetchall()
        except sqlite3.Error as error:
            raise _no_room(error) from None
        if not examples:
            return None
        shown = "; ".join(
            f"{'one' if TELLING_ID.search(id) else repr(id)} (records {first} and {last})"
            for id, first, last, _ in examples
        )
        more = "; ..." if (total := examples[0][-1]) > _EXAMPLES else ""
        return f"duplicate ids ({total:,}): {shown}{more}. Every record was kept."

    def close(self) -> None:
        self._database.close()


def _no_room(error: sqlite3.Error) -> ScanError:
    return ScanError(f"cannot track ids in the temporary folder ({error}); set TMPDIR to another")
