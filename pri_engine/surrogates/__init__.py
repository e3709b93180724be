"""Invented values in the format and language of real ones.

A surrogate depends on the value and the key alone, so that it is the same in every record. The
key cannot be worked out from it, and without the key a guess at the value cannot be checked.
"""

from collections.abc import Callable

from pri_engine.surrogates import codes, dates, names, places
from pri_engine.surrogates.draws import Speller
from pri_engine.values.distinctive import TRAITS

__all__ = ["Speller", "surrogate"]

_MAKERS: dict[str, Callable[[str, bytes], Speller | None]] = {
    "name": names.name,
    "email": names.email,
    "online_handle": names.handle,
    "date_of_birth": dates.birth_date,
    "age": dates.age,
    "street_address": places.street,
    "region": places.region,
    "precise_location": places.coordinates,
    "postal_code": codes.secret,
    "phone": codes.phone,
    "ip_address": codes.ip,
    "credential": codes.secret,
    "credit_card": codes.card,
    "us_ssn": codes.ssn,
}


def surrogate(attribute: str, value: str, key: bytes) -> Speller | None:
    """None for a diagnosis, a faith and the like: another would make the text untrue."""
    if attribute in _MAKERS:
        return _MAKERS[attribute](value, key)
    return None if attribute in (*TRAITS, "biometric") else codes.identifier(value, key)
