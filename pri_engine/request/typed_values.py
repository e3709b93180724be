"""The values in one line of a request, as people type them. No message repeats a value."""

import re
from collections.abc import Callable, Iterator
from ipaddress import ip_address
from typing import NamedTuple
from unicodedata import normalize

import regex

from pri_engine.attributes import ATTRIBUTES, attributes_where
from pri_engine.request.wording import OTHER_TITLE, folded, word
from pri_engine.values import fold, squash, words
from pri_engine.values.dates import read_dates
from pri_engine.values.escapes import unescaped
from pri_engine.values.names import generation, is_unspaced, read_name
from pri_engine.values.numbers import read_phone

DESCRIPTIVE = attributes_where(lambda row: row.is_descriptive)

_PLACEHOLDERS = frozenset(" ".join(words(one)) for one in folded("placeholder"))
_FILLER = regex.compile(rf"{word('placeholder_start')} \w+|x{{2,}}(?: x+)*|0{{3,}}(?: 0+)*")
_NOTHING = folded("nothing")  # a true answer for a religion, but not for a passport
_NOTE = re.compile(r"[(\[（][^()\[\]（）]*[^\W\d][^()\[\]（）]*[)\]）]")
_OR = rf"\s+(?:{word('and', 'or')}|&|/)\s+|[;；|、\n]"
_TWO_PEOPLE = regex.compile(rf"\s(?:{word('and')}|&)\s")
_LIST = regex.compile(rf"{_OR}|[,，]")
_ADDRESS = re.compile(r"[\w.%+'-]+@[\w-]+(?:\.[\w-]+)+")
_SPELLED_AT = re.compile(
    r"\s*(?:@|[\[({]at[\])}])\s*|\sat\s(?=[\w-]+(?:\.[\w-]+)++(?!@))", re.IGNORECASE
)
_SPELLED_DOT = re.compile(r"\s*[\[({]dot[\])}]\s*|\sdot\s", re.IGNORECASE)
_PHONE = re.compile(r"[+(]{0,2}\d[\d\s()./-]*(?:(?:x|ext\w*\.?|#)\s*\d{1,6})?")
_AFTER_A_PHONE = re.compile(r"\n|(?<=\d{3}) ?\([^()]*\)(?! ?\d)")  # such as hours: (9-5)
_PHONES_APART = re.compile(r"\s*/\s*(?=[+(]*(?:\d[\s().-]*){7})")
_PHONE_DIGITS = range(6, 16)
_MASKED = regex.compile(rf"(?i)[*•]|xxx|{word('masked')}|\de\+\d")
_LABEL = regex.compile(
    # The letters after GB82 are a part of the IBAN.
    rf"(?<!\S)(?<!\b[a-z]{{2}}\d\d )(?:[A-Z]?[a-z]{{3,}}|(?i:{word('number_label')}))(?:[.:#\s]+|$)"
)
_AFTER_CAPITALS = re.compile(r"(?:[A-Z]{2,4} )+((?=\D*\d)[\w-]{7,})")
_EXPIRY = re.compile(r"(?:\d\d?[/.]){1,2}(?:20)?\d\d|20\d\d(?:-\d\d){0,2}")
_BIRTH_NAME = regex.compile(
    rf"[,\s]*\(?{word('former_name')}:?\s+([^()]+)\)?"
    rf"|[,\s]*\((?i:{word('former_name')}):? ([^()]+)\)"
)
_AFTER_A_DASH = re.compile(r"\s+[-–—]\s+[a-z].*")
_GENERATIONS = {"jnr": "Jr.", "snr": "Sr."}
_NICKNAME = re.compile(r"""\s["“'‘(]([^"”'’()]+)["”'’)](?=\s|$)""")


class Unreadable(ValueError):
    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause, self.fix = cause, fix


class Value(NamedTuple):
    """One thing to search for."""

    attribute: str
    text: str
    understood: str
    """What it was taken for, in words that do not give it away."""


def read_values(attribute: str, typed: str) -> list[Value]:
    """Raises Unreadable for a placeholder, and for what is no value of that attribute."""
    bare = " ".join(words(_NOTE.sub("", typed)) or words(typed))
    is_filler = bare in _PLACEHOLDERS or _FILLER.fullmatch(bare)
    if is_filler or (bare in _NOTHING and attribute not in DESCRIPTIVE):
        raise Unreadable(f"this {attribute} is a placeholder", "give a value, or remove the line")
    if attribute in _READERS:
        values = list(_READERS[attribute](unescaped(typed).strip()))
    elif attribute in DESCRIPTIVE or attribute in _AS_TYPED:
        values = [Value(attribute, typed, "as typed")]
    else:
        values = list(_identifiers(attribute, typed))
    if not values:
        raise Unreadable(
            f"this holds only a note, and no {attribute}", "give a value, or remove it"
        )
    return values


def _emails(typed: str) -> Iterator[Value]:
    typed = _SPELLED_AT.sub("@", _SPELLED_DOT.sub(".", normalize("NFKC", typed)))
    addresses = _ADDRESS.findall(typed)
    if not addresses or len(addresses) < typed.count("@"):
        raise Unreadable("this is not an email address", "write each as name@example.org")
    return (Value("email", one.strip("'."), "an address") for one in dict.fromkeys(addresses))


def _phones(typed: str) -> Iterator[Value]:
    numbers = []
    for found in _PHONE.findall(_AFTER_A_PHONE.sub(";", _NOTE.sub(";", fold(typed)))):
        first, *others = _PHONES_APART.split(found)
        # The slash in 030/1234567 only ends an area code.
        for number in [first, *others] if len(squash(first)) >= 7 else [found]:
            numbers += _side_by_side(number)
    numbers = [one for one in numbers if len(squash(one)) > 2]  # "after 5pm"
    phones = [read_phone(number) for number in numbers]
    if (
        not phones
        or _MASKED.search(typed)
        or any(len(p.national) not in _PHONE_DIGITS for p in phones)
    ):
        fix = "write each in full, as +1 312 555 0172, with a comma between two"
        raise Unreadable("this is not a whole phone number", fix)
    for number, phone in zip(numbers, phones, strict=True):
        country = f"in +{phone.country}" if phone.country else "in any country"
        yield Value("phone", number.rstrip(" (-/."), f"{len(phone.national)} digits, {country}")


def _side_by_side(number: str) -> list[str]:
    """Two numbers of one length with only a space between them, or else the one."""
    digits = len(squash(number))
    for space in re.finditer(" ", number) if digits >= _PHONE_DIGITS.stop else ():
        if 2 * len(squash(number[: space.start()])) == digits:
            return [number[: space.start()], number[space.end() :]]
    return [number]


def _birth_dates(typed: str) -> Iterator[Value]:
    if not (readings := read_dates(typed)):
        raise Unreadable("this is not a whole date", "write it as YYYY-MM-DD, or remove the line")
    either = ", with day and month in either order" * (len(readings) > 1)
    yield Value("date_of_birth", typed, f"a date{either}")


def _names(typed: str) -> Iterator[Value]:
    if "@" in typed:
        yield from _emails(typed)
        typed = re.sub(r"[<(\[]?\S+@\S+", "", typed).strip(' ",')
    if _TWO_PEOPLE.search(typed):
        raise Unreadable("this names two people", "give each their own entry under 'people:'")
    former = ["".join(name).strip(" ,") for name in _BIRTH_NAME.findall(typed)]
    for one in _listed_names(_BIRTH_NAME.sub("", typed)):
        aliases = [alias for alias in _NICKNAME.findall(one) if not alias.islower()]
        plain = _bare_name(_AFTER_A_DASH.sub("", _NOTE.sub("", _NICKNAME.sub("", one))).strip())
        name = read_name(plain)
        if not any(map(str.isalpha, "".join(name.words))):
            raise Unreadable("this is not a name", "write it in letters, as given name and surname")
        family = " ".join(name.family)
        yield _name(plain, "a name")
        for alias in aliases:
            if " " not in alias and one.endswith(f"({alias})") and alias.isascii():
                yield _name(f"{name.given} {alias}", "another surname")
            else:
                whole = " " in alias or not alias.isascii()
                yield _name(alias if whole else f"{alias} {family}", "another name")
        for other in former:
            whole = len(read_name(other).parts) > 1 and " " in other
            yield _name(other if whole else f"{name.given} {other}", "a former name")


def _bare_name(typed: str) -> str:
    """Without titles and letters such as PhD. Jr. stays, as it tells a son from his father."""
    from nameparser import Role, parse

    name = OTHER_TITLE.sub("", typed)
    may_have_titles = is_unspaced(name) or len(name.split()) > 2
    for token in reversed(parse(name).tokens) if may_have_titles else ():
        if token.span and token.role in (Role.TITLE, Role.SUFFIX):
            (start, end), suffix = token.span, squash(token.text)
            if not (token.role is Role.SUFFIX and generation(suffix)):
                name = name[:start] + _GENERATIONS.get(suffix, "") + name[end:]
    name = " ".join(name.strip(" ,").split())
    first, _, rest = name.partition(" ")
    if len(first) > 2 and first.isalpha() and first.isupper() and rest.istitle():
        return f"{first}, {rest}"  # MARSH Helen
    return name if is_unspaced(name) or " " in name else typed


def _listed_names(typed: str) -> Iterator[str]:
    for name in filter(str.strip, regex.split(_OR, typed)):
        # A comma also stands inside "García López, María José", whose halves share no word.
        halves = [set(words(half)) for half in name.split(",")]
        are_names = min(map(len, halves)) > 1 and set.intersection(*halves)
        yield from name.split(",") if are_names else [name]


def _name(text: str, what: str) -> Value:
    count = len(read_name(text).words)
    return Value("name", text.strip(), f"{what}, {count} word{'s' * (count != 1)}")


def _handles(typed: str) -> Iterator[Value]:
    for one in filter(str.strip, _LIST.split(_NOTE.sub("", typed))):
        handle = one.strip().partition("?")[0].rstrip("/").rpartition("/")[2].lstrip("@")
        handle = handle.rpartition(": ")[2].rpartition(" @")[2].lstrip("@")  # "Instagram: kite7x"
        if " " in handle:
            raise Unreadable(
                "this is not a user name", "give the name alone, or its profile's link"
            )
        yield Value("online_handle", handle, f"{len(handle)} characters")


def _ip_addresses(typed: str) -> Iterator[Value]:
    for one in filter(str.strip, _LIST.split(_NOTE.sub("", typed))):
        try:
            version = ip_address(one.strip()).version
        except ValueError:
            raise Unreadable("this is not an IP address", "write each as 203.0.113.7") from None
        yield Value("ip_address", one.strip(), f"an IPv{version} address")


def _identifiers(attribute: str, typed: str) -> Iterator[Value]:
    """A company's own may be letters alone. An official number has a digit."""
    is_official = attribute in ATTRIBUTES
    for one in filter(squash, _LIST.split(_NOTE.sub("", typed) or typed)):
        if is_official and (_MASKED.search(one) or not re.search(r"\d|[A-Z]{7}", one)):
            raise Unreadable(f"this is not a whole {attribute}", "give it in full, or remove it")
        for text in _between_labels(one) if is_official else [one.strip()]:
            yield Value(attribute, text, f"{len(squash(text))} letters and digits")


def _between_labels(typed: str) -> list[str]:
    """The number in "Visa 4539 1870 2645 1135 exp 09/28"."""
    parts = [part.strip() for part in _LABEL.split(typed) if squash(part)]
    numbers = [one for one in parts if len(squash(one)) > 4 and not _EXPIRY.fullmatch(one)]
    # The capitals in "CA DL D1234567" may be a label, or a part of the number.
    numbers += [bare[1] for one in numbers if (bare := _AFTER_CAPITALS.fullmatch(one))]
    return numbers or [" ".join(parts) or typed]


_AS_TYPED = ("street_address", "precise_location", "credential", "biometric")
_READERS: dict[str, Callable[[str], Iterator[Value]]] = {
    "name": _names,
    "email": _emails,
    "phone": _phones,
    "date_of_birth": _birth_dates,
    "online_handle": _handles,
    "ip_address": _ip_addresses,
}
