"""How the values of each attribute are compared."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from pri_engine.attributes import Compare, about
from pri_engine.values import dates, forms, name_search, names, numbers, streets
from pri_engine.values.escapes import unescaped
from pri_engine.values.folding import fold, squash
from pri_engine.values.forms import Form


class _Rules(NamedTuple):
    canonical: Callable[[str], str]
    forms: Callable[[str], Iterable[Form]]


def _any_forms(value: str) -> Iterable[Form]:
    """For an attribute with no rules of its own, the value says whether it is a number."""
    letters = squash(value)
    is_number = 3 * sum(map(str.isdigit, letters)) >= len(letters)
    return numbers.number_forms(value) if is_number else [forms.phrase(value)]


_ANY = _Rules(numbers.canonical_number, _any_forms)
_RULES: dict[Compare, _Rules] = {
    "name": _Rules(names.canonical_name, name_search.name_forms),
    "email": _Rules(forms.canonical_email, forms.email_forms),
    "phone": _Rules(numbers.canonical_phone, numbers.phone_forms),
    "street": _Rules(streets.canonical_street, streets.street_forms),
    "region": _Rules(squash, forms.region_forms),
    "age": _Rules(numbers.canonical_age, lambda value: _any_forms(numbers.canonical_age(value))),
    "date": _Rules(
        dates.canonical_date, lambda value: () if dates.read_dates(value) else _any_forms(value)
    ),
    "exact": _Rules(lambda value: "".join(fold(value).split()), numbers.exact_forms),
    "code": _ANY,
    "words": _ANY,
}


def rules_of(attribute: str) -> _Rules:
    return _RULES[about(attribute).compare]


def canonical(attribute: str, value: str) -> str:
    """Equal for two spellings of one value. Takes any attribute's name.

    A phone loses its country, and an address its flat and town. 03/04/1990 is read month
    first, and 03.04.1990 day first.
    """
    return rules_of(attribute).canonical(unescaped(value))
