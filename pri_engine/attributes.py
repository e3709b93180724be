"""The attributes that detectors, policies and scores share: one row each.

A policy says how much an attribute matters. Its row says what kind of value it is.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Literal

Identifies = Literal["person", "household", "moment", "group"]
Compare = Literal[
    "name", "email", "phone", "street", "region", "age", "date", "exact", "code", "words"
]
Maker = Literal[
    "name", "email", "handle", "birth_date", "age", "street", "region", "coordinates", "phone",
    "ip", "card", "ssn", "secret", "identifier",
]  # fmt: skip


@dataclass(frozen=True, slots=True)
class AttributeInfo:
    """The defaults describe a number that is issued to one person."""

    name: str
    label: str
    """In an English sentence, as in "What is her phone number?"."""
    heading: str = ""
    """Where the name, with a capital letter, would not do as a title."""
    identifies: Identifies = "person"
    """Whom a value points to. A person has many values of a "moment", one after another."""
    form: Literal["number", "code", "date", "words"] = "number"
    """A number is mostly digits and needs a label or a checksum. A code has a syntax."""
    compare: Compare = "code"
    """Which spellings are one value. `values/` has the rules of each."""
    surrogate: Maker | None = "identifier"
    """How a value is made up, by `surrogates/`. With None it can only be masked."""
    chance: float = 0.0
    """How often a stranger would guess the value, by our own judgement."""
    is_contact: bool = False
    """A way to reach someone. People often give other people's, with no word to say so."""
    is_confidential: bool = False
    """Enables fraud, so an access copy may name it without showing it (11 CCR 7024(d))."""
    is_dense: bool = False
    """With one digit changed, it is someone else's value and not a slip."""
    piece_of: tuple[str, ...] = ()
    """The attributes within whose values a detector may find this one alone."""
    qualifiers: tuple[str, ...] = ()
    """Value-free facts on a finding, so that a policy's conditions never need the text again."""

    @property
    def title(self) -> str:
        return self.heading or self.name.replace("_", " ").capitalize()

    @property
    def is_descriptive(self) -> bool:
        """Describes many people. It can cast doubt on a name, but never find a record."""
        return self.identifies == "group"

    @property
    def is_trait(self) -> bool:
        """So common that the same value elsewhere says nothing. A full birth date is not."""
        return self.is_descriptive and self.form != "date"

    @property
    def is_locality(self) -> bool:
        return self.is_descriptive and "street_address" in self.piece_of


def _trait(name: str, label: str, chance: float) -> AttributeInfo:
    return AttributeInfo(
        name, label, "", "group", form="words", compare="words", surrogate=None, chance=chance
    )


_CHILD = ("under_14", "under_16")
IMPLIED_QUALIFIERS: Final = {"under_14": ("under_16",)}
_ADDRESS = ("street_address",)
_Row = AttributeInfo

# The order settles ties between findings, and is that of every table that a user sees.
# fmt: off
_ROWS: Final = (
    _Row("name", "name", form="words", compare="name", surrogate="name",
         piece_of=("name", *_ADDRESS)),
    _trait("gender", "gender", 1.0),  # a given name usually gives it away
    _Row("date_of_birth", "date of birth", identifies="group", form="date", compare="date",
         surrogate="birth_date", is_dense=True, qualifiers=_CHILD),
    _Row("age", "age", identifies="group", form="words", compare="age", surrogate="age",
         chance=0.02, qualifiers=_CHILD),
    _Row("postal_code", "postal code", identifies="group", surrogate="secret", piece_of=_ADDRESS),
    _Row("region", "place of residence", identifies="group", form="words", compare="region",
         surrogate="region", chance=0.02, piece_of=("region", *_ADDRESS)),
    _Row("street_address", "address", identifies="household", form="words", compare="street",
         surrogate="street", piece_of=_ADDRESS),
    _Row("phone", "phone number", compare="phone", surrogate="phone", is_contact=True),
    _Row("email", "email address", form="code", compare="email", surrogate="email",
         is_contact=True),
    _Row("ip_address", "IP address", "IP address", identifies="moment", compare="exact",
         surrogate="ip", is_dense=True),
    _Row("us_ssn", "Social Security number", "Social Security number", surrogate="ssn",
         is_confidential=True),
    _Row("passport", "passport number", is_confidential=True),
    _Row("driver_license", "driver's license number", is_confidential=True),
    _Row("national_id", "ID number", "National ID", is_confidential=True,
         qualifiers=("state_id",)),
    _Row("tax_id", "tax number", "Tax ID", is_confidential=True),
    _Row("credit_card", "card number", surrogate="card", is_confidential=True,
         qualifiers=("with_access_code",)),
    _Row("bank_account", "bank account number", is_confidential=True,
         qualifiers=("with_access_code",)),
    _trait("health", "medical condition", 0.03),
    _trait("religion", "religion", 0.2),
    _trait("ethnicity", "ethnicity", 0.2),
    _trait("political_opinion", "political view", 0.2),
    _trait("sexual_orientation", "sexual orientation", 0.25),
    _trait("union_membership", "trade union", 0.1),
    _trait("criminal_record", "criminal record", 0.05),
    _trait("immigration_status", "immigration status", 0.2),
    _Row("biometric", "biometric data", form="words", compare="words", surrogate=None,
         is_confidential=True),
    _trait("genetic", "genetic result", 0.03),
    _Row("precise_location", "exact location", identifies="moment", form="code", compare="exact",
         surrogate="coordinates", is_dense=True),
    _Row("credential", "password", "Password or key", identifies="moment", form="code",
         compare="exact", surrogate="secret", is_confidential=True, qualifiers=("with_login",)),
    _Row("medical_record_number", "medical record number", is_confidential=True),
    _Row("insurance_id", "insurance number", "Insurance ID", is_confidential=True,
         qualifiers=("health_insurer",)),
    _Row("vehicle_id", "vehicle number", "Vehicle ID", identifies="household"),
    _Row("device_id", "device ID", "Device ID", identifies="household"),
    _Row("online_handle", "user name", form="code", surrogate="handle", is_contact=True),
)
# fmt: on
_BY_NAME: Final = {row.name: row for row in _ROWS}

ATTRIBUTES: Final = tuple(_BY_NAME)
# A stored policy that was written before these were built in may use their names in its own sense.
LATER_ATTRIBUTES: Final = ATTRIBUTES[ATTRIBUTES.index("medical_record_number") :]


def about(attribute: str) -> AttributeInfo:
    """An attribute's row. One that a policy defines counts as a number issued to one person."""
    return _BY_NAME.get(attribute) or AttributeInfo(attribute, attribute.replace("_", " "))


def qualified_terms() -> list[str]:
    """Such as `age:under_14`."""
    return [f"{row.name}:{qualifier}" for row in _ROWS for qualifier in row.qualifiers]


def attributes_where(test: Callable[[AttributeInfo], object]) -> frozenset[str]:
    """The built-in attributes whose rows pass the test."""
    return frozenset(row.name for row in _ROWS if test(row))
