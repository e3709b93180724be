"""What is known of a request's people: in plain text, or as the keyed hashes of hashes.json."""

import datetime
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from pri_engine.attributes import about
from pri_engine.request.fingerprint import text_part
from pri_engine.request.model import BaseRequest, Hold
from pri_engine.request.selection import Destination
from pri_engine.values import Occurrence, ValueIndex, squash
from pri_engine.values.dates import read_dates
from pri_engine.values.hashed import HashedIndex, fingerprints
from pri_engine.values.names import read_name

K = TypeVar("K", bound=Hashable)
Digest = Callable[[str], str]

# Facts that cast doubt on a namesake. They are hashed with the value that they come from.
BIRTH_YEAR, GIVEN_NAME = "birth year {}", "given name {}"


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class KnownValue(_Frozen):
    """A name or an identifier of one person."""

    person: int = Field(description="Counted from 1.")
    attribute: str
    text: str = Field(default="", repr=False, description="Empty once it is hashed.")
    hashes: tuple[str, ...] = Field(default=(), description="HMAC-SHA-256 of each canonical form.")
    source: Literal["given", "found", "staff"] = Field(
        default="given",
        description="By the request, found in their records, or found only in the staff's words.",
    )

    def hashed(self, digest: Digest) -> "KnownValue":
        if self.hashes:
            return self
        forms = fingerprints(self.attribute, self.text)
        if self.attribute == "date_of_birth":
            forms |= {BIRTH_YEAR.format(date.year % 100) for date in read_dates(self.text)}
        elif self.attribute == "name":
            forms.add(GIVEN_NAME.format(squash(read_name(self.text).given)))
        return self.model_copy(update={"text": "", "hashes": tuple(sorted(map(digest, forms)))})


class KnownRecord(_Frozen):
    """Where a record was put for one request."""

    text: str = Field(description="The first part of its fingerprint.")
    row: str | None = Field(default=None, description="Its whole fingerprint.")
    id: str | None = Field(default=None, description="For a decision without the whole one.")
    pile: Destination
    exemption: str | None = None
    is_hashed: bool = False

    @classmethod
    def of(
        cls, mark: str, pile: Destination, exemption: str | None, id: str | None = None
    ) -> "KnownRecord":
        """`mark` is a fingerprint, or its first part."""
        row = mark if mark != text_part(mark) else None
        return cls(text=text_part(mark), row=row, id=id, pile=pile, exemption=exemption)

    def hashed(self, digest: Digest) -> "KnownRecord":
        if self.is_hashed:
            return self
        row = self.row and digest(self.row)
        return self.model_copy(
            update={"text": digest(self.text), "row": row, "id": None, "is_hashed": True}
        )


class KnownRequest(_Frozen):
    """All that a later search needs of a request."""

    reference: str
    received: datetime.date | None = Field(
        default=None, description="Null where a later case only adds decisions."
    )
    values: list[KnownValue] = Field(default_factory=list)
    holds: list[Hold] = Field(default_factory=list)
    records: list[KnownRecord] = Field(default_factory=list, description="The newest first.")

    def hashed(self, digest: Digest) -> "KnownRequest":
        kept = (value for value in self.values if not about(value.attribute).is_trait)
        values = dict.fromkeys(value.hashed(digest) for value in kept)
        records = dict.fromkeys(record.hashed(digest) for record in self.records)
        return self.model_copy(update={"values": list(values), "records": list(records)})


class HashesFile(BaseModel):
    """hashes.json: what keeps a purged case's people out of later exports."""

    version: Literal[1] = 1
    requests: list[KnownRequest]


def given_values(request: BaseRequest) -> list[KnownValue]:
    return [
        KnownValue(person=number, attribute=attribute, text=text)
        for number, person in enumerate(request.people, 1)
        for attribute, text in person.pairs
    ]


class Lookup(Generic[K]):
    """A `ValueIndex` that finds hashed values too. Of those it finds no parts."""

    def __init__(
        self,
        values: Iterable[tuple[K, KnownValue]],
        digest: Digest | None,
        *,
        doubtful: bool = True,
        likely: bool = False,
    ) -> None:
        plain: list[tuple[K, str, str]] = []
        hashed: list[tuple[K, str, str]] = []
        for key, value in values:
            if not about(value.attribute).is_descriptive:
                plain += [(key, value.attribute, value.text)] if value.text else []
                hashed += ((key, value.attribute, one) for one in value.hashes)
        self._plain = ValueIndex(plain, doubtful=doubtful, likely=likely) if plain else None
        self._hashed = HashedIndex(hashed, digest) if hashed and digest else None
        self._is_lenient = doubtful or likely

    def find(self, text: str) -> list[Occurrence[K]]:
        found = self._plain.find(text) if self._plain else []
        if self._hashed:
            found += (one for one in self._hashed.find(text) if one.certain or self._is_lenient)
            found.sort(key=lambda one: (one.start, -one.end))
        return found

    def masked(self, text: str, mask: str = "erased") -> str:
        kept: list[str] = []
        done = 0
        for start, end in sorted(piece for one in self.find(text) for piece in one.pieces):
            if start >= done:
                kept += text[done:start], mask
            done = max(done, end)
        return "".join([*kept, text[done:]])


def lookup_of(request: BaseRequest) -> Lookup[int]:
    """Finds a request's people, each under their number."""
    return Lookup(((value.person, value) for value in given_values(request)), None)
