"""What every route shares: the desk, and the ways to answer."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from pri_engine.desk.jobs import Jobs
from pri_engine.request.register.listing import Register
from pri_engine.request.register.matter import Matter
from pri_engine.request.register.workspace import Source, Workspace
from pri_engine.scoring.report.page import page_environment

Answer = dict[str, str]
"""To a form: a `location` to go to, or `html` to show."""

templates = page_environment(Path(__file__).parent / "templates")
templates.filters["day"] = lambda day: f"{day.day} {day:%b %Y}"
templates.filters["counted"] = lambda n, noun: f"{n:,} {noun}{'s' * (n != 1)}"


@dataclass(frozen=True)
class Desk:
    root: Path
    source: Source
    jobs: Jobs = field(default_factory=Jobs)

    def workspace(self) -> Workspace:
        return Workspace(self.root, self.source)

    def register(self) -> Register:
        return Register(self.workspace())

    def page(self, name: str, status: int = 200, /, **values: Any) -> HTMLResponse:
        return HTMLResponse(self.html(name, **values), status)

    def html(self, name: str, /, **values: Any) -> str:
        return templates.get_template(f"{name}.html").render(
            desk=self, today=date.today(), **values
        )

    def short(self, message: str) -> str:
        """Paths are shown from the desk's folder."""
        return message.replace(f"{self.root}/", "").replace(f"{self.root}\\", "")


def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


TheDesk = Annotated[Desk, Depends(_desk)]


def _matter(desk: TheDesk, key: str) -> Matter:
    return desk.register()[key]


TheMatter = Annotated[Matter, Depends(_matter)]
