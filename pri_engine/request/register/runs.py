"""What the desk reads of a folder that `pri-unlearn run` or `verify` wrote."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from pri_engine.records.stored import read_stored
from pri_engine.request.register.files import remembered
from pri_engine.request.selection import Selection

METRICS_FILE = "metrics.json"
MANIFEST_FILE = "manifest.json"
REPORT_FILE = "report.html"
# A report of the first release does not say which command wrote it. Only `verify` runs these.
_FULL_CHECKS = ("relearning", "quantised")


class _Reference(BaseModel):
    reference: str
    folder: str = ""


class _File(BaseModel):
    role: str
    sha256: str


class _CheckStatus(BaseModel):
    name: str
    status: str


class ReportedCaveat(BaseModel):
    """Something that qualifies a verdict. With its `code`, a letter can translate it."""

    code: str = ""
    count: int | None = None
    of: int | None = None
    text: str


class RunReport(BaseModel):
    """A part of metrics.json."""

    version: Literal[1]
    created: datetime
    verdict: str
    headline: str
    open_points: list[str]
    caveats: list[ReportedCaveat] = []
    full: bool | None = None
    checks: list[_CheckStatus] = []
    request: _Reference | None
    requests: list[_Reference] = []
    files: list[_File]


@dataclass(frozen=True)
class Run:
    """One request's part of a run."""

    folder: Path
    page: Path
    report: RunReport

    @property
    def has_failed(self) -> bool:
        """For this request, or as a whole."""
        is_unfit = any(one.code == "run_failed" for one in self.report.caveats)
        return is_unfit or self.report.verdict in ("leaks", "failed")

    @property
    def is_verified(self) -> bool:
        if self.report.full is not None:
            return self.report.full
        return any(c.name in _FULL_CHECKS and c.status != "not run" for c in self.report.checks)

    @property
    def caveats(self) -> list[ReportedCaveat]:
        report = self.report
        coded = {one.text for one in report.caveats}
        plain = (text for text in report.open_points if text not in coded)
        return [*report.caveats, *(ReportedCaveat(text=text) for text in plain)]

    def tested(self, selection: Selection) -> bool:
        """Whether it was given the very records that are now to be forgotten."""
        forget = selection.output("forget.jsonl")
        given = {one.sha256 for one in self.report.files if one.role == "forget"}
        return forget is not None and forget.sha256 in given


def read_runs(metrics: Path) -> dict[str, Run]:
    """By reference. A batch's run has a report for each request."""
    folder, whole = metrics.parent, remembered(_read, metrics)
    places = [folder / one.folder for one in whole.requests] or [folder]
    reports = {place: remembered(_read, place / METRICS_FILE) for place in places}
    return {
        report.request.reference: Run(folder, place / REPORT_FILE, report)
        for place, report in reports.items()
        if report.request
    }


def _read(metrics: Path) -> RunReport:
    return read_stored(metrics, RunReport, "pri-unlearn run")
