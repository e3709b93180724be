"""access.html: the copy of their data that a person is sent."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from pri_engine.records.output import whole_file
from pri_engine.request.access.disclosure import disclose
from pri_engine.request.deadlines import right_of
from pri_engine.request.model import BaseRequest
from pri_engine.request.piles import Piles
from pri_engine.request.selection import AppliedHold
from pri_engine.scoring.engine import Engine
from pri_engine.scoring.report.page import page_environment


def access_page_name(person: int) -> str:
    """Each person of a request gets their own page, with the others masked."""
    return "access.html" if person == 1 else f"access-{person}.html"


def write_access_pages(
    folder: Path, request: BaseRequest, piles: Piles, holds: Sequence[AppliedHold], engine: Engine
) -> list[Path]:
    template = page_environment(Path(__file__).parent / "templates").get_template("access.html")
    paths = []
    for number, (person, found) in enumerate(zip(request.people, piles.people, strict=True), 1):
        records = [record for record, people in piles.disclosed if number in people]
        page = template.render(
            request=request,
            right=right_of(request),
            today=date.today(),
            name=next(iter(person.identifiers.get("name", ())), None),
            copy=disclose(records, person, request.law, request.mask, engine),
            found=found,
            exemptions=list(dict.fromkeys(hold.exemption for hold in holds if hold.records)),
        )
        paths.append(folder / access_page_name(number))
        with whole_file(paths[-1]) as stream:
            stream.write(page)
    return paths
