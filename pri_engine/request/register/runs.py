"""What the desk reads of a folder that `pri-unlearn run` or `verify` wrote."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from pri_engine.records.stored import read_stored
from pri_engine.request.selection import Selection

METRICS_FILE = "metrics.json"
MANIFEST_FILE = "manifest.json"
REPORT_FILE = "report.html"


class _Request(BaseModel):
    reference: str


class _File(BaseModel):
    role: str
    sha256: str


class Run(BaseModel):
    """A part of metrics.json."""

    version: Literal[1]
    created: datetime
    verdict: str
    headline: str
    open_points: list[str]
    request: _Request | None
    files: list[_File]

    def tested(self, selection: Selection) -> bool:
        """Whether it was given the very records that are now to be forgotten."""
        forget = {one.sha256 for one in selection.outputs if one.path == "forget.jsonl"}
        return any(one.role == "forget" and one.sha256 in forget for one in self.files)


def read_run(metrics: Path) -> Run:
    return read_stored(metrics, Run, "pri-unlearn run")
