"""Raw results: one JSON line for each finished piece of work, which is what makes a run resume."""

import json
from pathlib import Path
from typing import Any

from pri_engine.records.output import whole_file

VERSION = 1
RESULTS = Path(__file__).parent / "results"

Row = dict[str, Any]


class Store:
    def __init__(self, path: Path, *, writes: bool = True) -> None:
        self._path = path
        self._writes = writes
        lines = path.read_text().splitlines() if path.exists() else []
        self.rows: list[Row] = [json.loads(line) for line in lines]

    def find(self, **wanted: Any) -> list[Row]:
        return [row for row in self.rows if all(row.get(k) == v for k, v in wanted.items())]

    def add(self, *rows: Row) -> None:
        self.rows += [{"version": VERSION, **row} for row in rows]
        if self._writes:
            with whole_file(self._path) as stream:
                stream.writelines(json.dumps(row) + "\n" for row in self.rows)
