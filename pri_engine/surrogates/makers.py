"""A surrogate depends on the value and the key alone, so that it is the same in every record.

The key cannot be worked out from it, and without the key a guess at the value cannot be checked.
"""

from collections.abc import Callable

from pri_engine.attributes import Maker, about
from pri_engine.surrogates import codes, dates, names, places
from pri_engine.surrogates.draws import Speller

_MAKERS: dict[Maker, Callable[[str, bytes], Speller | None]] = {
    "name": names.name,
    "email": names.email,
    "handle": names.handle,
    "birth_date": dates.birth_date,
    "age": dates.age,
    "street": places.street,
    "region": places.region,
    "coordinates": places.coordinates,
    "phone": codes.phone,
    "ip": codes.ip,
    "card": codes.card,
    "ssn": codes.ssn,
    "secret": codes.secret,
    "identifier": codes.identifier,
}


def surrogate(attribute: str, value: str, key: bytes) -> Speller | None:
    """None for a diagnosis, a faith and the like: another would make the text untrue."""
    maker = about(attribute).surrogate
    return _MAKERS[maker](value, key) if maker else None
