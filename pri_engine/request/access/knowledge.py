"""knowledge.json: what `pri-unlearn audit --request` drew from a model about a request's people."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from pri_engine.records.stored import read_stored

KNOWLEDGE_FILE = "knowledge.json"


class ModelAnswer(BaseModel):
    attribute: str
    value: str = Field(repr=False)
    confirmed: bool = Field(description="It is a value that the request gave.")


class KnownPerson(BaseModel):
    person: int = Field(description="Counted from 1.")
    answers: list[ModelAnswer]


class ModelKnowledge(BaseModel):
    """It holds personal values, and an unconfirmed one may be someone else's."""

    version: Literal[1] = 1
    reference: str
    created: datetime
    request_sha256: str
    asked: int = Field(description="The number of prompts.")
    people: list[KnownPerson]


def read_knowledge(path: Path) -> ModelKnowledge:
    return read_stored(path, ModelKnowledge, "pri-unlearn audit --request")
