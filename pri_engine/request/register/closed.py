"""REF.closed.json: what the register keeps of a request after a purge. It names nobody."""

import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from pri_engine.records.stored import read_stored
from pri_engine.request.law import Law, Right
from pri_engine.request.model import BaseRequest

CLOSED = "closed.json"


class ClosedRequest(BaseModel):
    version: Literal[1] = 1
    reference: str
    type: Right
    law: Law
    language: str | None
    received: datetime.date
    extended: datetime.date | None
    answered: datetime.date | None
    withdrawn: datetime.date | None
    closed_because: str | None = Field(description="Without the values that the request gave.")
    letters: list[str] = Field(description="The SHA-256 of each file that was sent.")
    also_in: list[str] = Field(
        default_factory=list, description="Other requests' files that held their values."
    )

    @property
    def request(self) -> BaseRequest:
        known = self.model_dump(include=set(BaseRequest.model_fields))
        return BaseRequest.model_construct(**known, people=[])


def read_closed(path: Path) -> ClosedRequest:
    return read_stored(path, ClosedRequest, "pri-engine request close")
