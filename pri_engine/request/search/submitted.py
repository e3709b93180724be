"""The requests of one case, each as it stood when the search began."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.request.known import KnownRequest, KnownValue
from pri_engine.request.load import PlacedValue, is_yaml, read_request_file
from pri_engine.request.model import BaseRequest
from pri_engine.request.selection import REQUEST_COPY, HashedFile

Paths = str | PathLike[str] | Sequence[str | PathLike[str]]


@dataclass(frozen=True)
class Submitted:
    path: Path
    content: bytes
    request: BaseRequest
    values: list[PlacedValue]
    copy: str
    """Where the case folder keeps it."""

    @property
    def hashed(self) -> HashedFile:
        sha256 = hashlib.sha256(self.content).hexdigest()
        return HashedFile(path=os.path.abspath(self.path), sha256=sha256)

    @property
    def known(self) -> KnownRequest:
        """With its values in the order of `values`."""
        values = [
            KnownValue(person=person, attribute=attribute, text=text)
            for person, _, (attribute, text, _) in self.values
        ]
        request = self.request
        return KnownRequest(reference=request.reference, received=request.received, values=values)


def read_requests(
    paths: Paths, own_attributes: Sequence[str], keep_withdrawn: bool
) -> list[Submitted]:
    """A folder stands for its YAML files."""
    files = list(_files([paths] if isinstance(paths, str | PathLike) else paths))
    batch: dict[str, Submitted] = {}
    for number, path in enumerate(files, 1):
        # Counsel may decide more while the search runs, and the case must not claim that.
        content = path.read_bytes() if path.is_file() else b""
        request, values = read_request_file(path, own_attributes)
        if path.read_bytes() != content:
            raise InputError(f"{path}: changed while it was being read; run this again")
        _check(path, request, is_alone=len(files) == 1)
        if request.withdrawn and not keep_withdrawn:
            raise InputError(f"{path}: this request was withdrawn; leave it out")
        if other := batch.get(request.reference.casefold()):
            raise InputError(
                f"{other.path} and {path} are both {request.reference}; "
                "give each request its own reference, and name it once"
            )
        copy = REQUEST_COPY if len(files) == 1 else f"requests/{number}/{REQUEST_COPY}"
        batch[request.reference.casefold()] = Submitted(path, content, request, values, copy)
    return list(batch.values())


def _files(paths: Sequence[str | PathLike[str]]) -> Iterator[Path]:
    for path in map(Path, paths):
        inside = sorted(one for one in path.glob("[!.]*") if is_yaml(one.name))
        if path.is_dir() and not inside:
            raise InputError(f"{path}: holds no .yaml file")
        yield from inside or [path]


def _check(path: Path, request: BaseRequest, is_alone: bool) -> None:
    if request.type not in ("erasure", "access"):
        raise InputError(f"{path}: a request for {request.type} needs no search; leave it out")
    if request.type == "access" and not is_alone:
        raise InputError(f"{path}: asks for access, which is a case of its own; select it alone")


def continued(batch: Sequence[Submitted], earlier: Sequence[KnownRequest]) -> list[KnownRequest]:
    """A request that is given again takes over its holds and its undecided records."""
    received = {one.request.reference: one.request.received for one in batch}
    result = []
    for one in earlier:
        if one.reference in received and received[one.reference] != one.received:
            raise InputError(f"{one.reference} is an earlier request's reference; choose another")
        if one.reference in received:
            settled = [record for record in one.records if record.pile in ("forget", "retain")]
            one = one.model_copy(update={"values": [], "holds": [], "records": settled})
        result.append(one)
    return result
