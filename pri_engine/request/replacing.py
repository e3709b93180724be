"""A folder belongs to one request. Selecting again replaces only that request's files."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.records.output import Inputs, file_sha256, refuse_overwrite, whole_binary_file
from pri_engine.request.cases import request_of
from pri_engine.request.model import BaseRequest
from pri_engine.request.selection import SELECTION_FILE, Selection, read_selection
from pri_engine.values import canonical


def selection_to_replace(
    folder: Path, request: BaseRequest, own_attributes: Sequence[str]
) -> Selection | None:
    """Raises InputError if the folder holds another request's work."""
    if folder.is_file():
        raise InputError(f"{folder}: is a file; name a folder to write")
    if not (folder / SELECTION_FILE).exists():
        return None
    old = read_selection(folder)
    if old.reference != request.reference:
        raise InputError(f"{folder}: holds the request {old.reference}; choose another --out")
    if old.type != request.type and any(person.forget for person in old.people):
        raise InputError(
            f"{folder}: holds the records to erase under {old.reference}; "
            "give the access request its own reference, and choose another --out"
        )
    before = None
    with suppress(InputError):
        before = request_of(folder, old, own_attributes)
    found_any = any(person.forget for person in old.people)
    if before and found_any and _values(before).isdisjoint(_values(request)):
        raise InputError(
            f"{folder}: holds other people's records under the reference {old.reference}; "
            "give this request its own reference, and choose another --out"
        )
    return old


def _values(request: BaseRequest) -> set[str]:
    return {
        canonical(attribute, value)
        for person in request.people
        for attribute, values in person.identifiers.items()
        for value in values
    }


def remove_outputs(folder: Path, old: Selection | None, inputs: Inputs) -> None:
    """A corpus in another format, left from the last run, would still hold what is now erased."""
    inputs = list(inputs)
    for output in old.outputs if old else ():
        path = folder / output.path
        is_ours = path.is_file() and path.resolve().is_relative_to(folder.resolve())
        if is_ours and file_sha256(path) == output.sha256:
            with suppress(InputError):
                refuse_overwrite(path, inputs)
                path.unlink()


def keep_request(request: Path, content: bytes, copy: Path) -> None:
    """The folder must know its people after the request file has been edited for the next."""
    if not (copy.exists() and copy.samefile(request)):
        with whole_binary_file(copy) as stream:
            stream.write(content)
