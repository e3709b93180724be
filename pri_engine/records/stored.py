"""Reads the JSON files that UnPII itself wrote. Errors say what is wrong, never what was there."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pri_engine.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


def read_stored(path: Path, model: type[Model], writer: str) -> Model:
    """`writer` is the command that makes such a file."""
    try:
        return model.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. `{writer}` writes it.") from None
    except ValidationError as error:
        raise InputError(f"{path}: {why_invalid(error, writer)}") from None


def why_invalid(error: ValidationError, writer: str) -> str:
    problem = error.errors()[0]
    if problem["loc"] == ("version",) and isinstance(problem["input"], int):
        return "this version of the format is unknown here; upgrade UnPII to read it"
    where = "".join(f"{part}: " for part in problem["loc"][:1])
    return f"not what `{writer}` writes ({where}{problem['msg']})"
