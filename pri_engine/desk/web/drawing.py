"""What every route shares: the desk, and the ways to answer."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Body, Depends, Request
from fastapi.responses import HTMLResponse, Response

from pri_engine.desk.jobs import Jobs
from pri_engine.errors import InputError
from pri_engine.request.register.listing import Register
from pri_engine.request.register.matter import Matter
from pri_engine.request.register.steps import PendingSearch
from pri_engine.request.register.workspace import CorpusSource, Workspace
from pri_engine.scoring.report.page import page_environment

Answer = dict[str, str]
"""To a form: a `location` to go to, or `html` to show."""

Text = Annotated[str, Body(embed=True)]

# A report is a file that anyone may have changed, so it gets no script and no origin.
_SANDBOX = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; "
    "img-src data:; frame-ancestors 'none'"
}

templates = page_environment(Path(__file__).parent / "templates")
templates.filters["day"] = lambda day: f"{day.day} {day:%b %Y}"
templates.filters["counted"] = lambda n, noun: f"{n:,} {noun}{'s' * (n != 1)}"


@dataclass(frozen=True)
class Desk:
    root: Path
    source: CorpusSource
    jobs: Jobs = field(default_factory=Jobs)

    def workspace(self) -> Workspace:
        return Workspace(self.root, self.source)

    def register(self) -> Register:
        return Register(self.workspace())

    def search(self, work: PendingSearch) -> None:
        if any(self.jobs.is_running(job_of(folder)) for folder in work.replaces):
            raise InputError("One of these requests is being searched for. Wait until that ends.")
        self.jobs.start(job_of(work.folder), work, self.register().corpus_size())

    def page(self, name: str, status: int = 200, /, **values: Any) -> HTMLResponse:
        return HTMLResponse(self.html(name, **values), status)

    def html(self, name: str, /, **values: Any) -> str:
        return templates.get_template(f"{name}.html").render(
            desk=self, today=date.today(), **values
        )

    def short(self, message: str) -> str:
        """Paths are shown from the desk's folder."""
        return message.replace(f"{self.root}/", "").replace(f"{self.root}\\", "")


def job_of(case: Path) -> str:
    return f"search:{case.name}"


def link(matter: Matter, page: str = "") -> str:
    return f"/requests/{quote(matter.key)}{page}"


def stored_page(path: Path) -> Response:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file")
    return Response(path.read_bytes(), headers=_SANDBOX, media_type="text/html")


templates.globals |= {"link": link, "job_of": job_of}


def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]


def _matter(desk: TheDesk, key: str) -> Matter:
    return desk.register()[key]


TheMatter = Annotated[Matter, Depends(_matter)]
