"""What a letter or an access copy says, in one language: lang/<code>/reply.toml."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

from babel import Locale
from babel.dates import format_date
from babel.lists import format_list
from babel.numbers import format_decimal

from pri_engine import lang
from pri_engine.attributes import about
from pri_engine.errors import InputError
from pri_engine.request.law import CITATIONS, Law
from pri_engine.request.model import BaseRequest

DEFAULT_LANGUAGE = "en"
_TOPIC = "reply"
_PROVISION_PART = re.compile(r"\d+|\b[a-z]\b")


def languages() -> dict[str, str]:
    """Those that a reply can be written in: each one's English name, by its code."""
    return {code: lang.tables("language")[code]["name"] for code in lang.tables(_TOPIC)}


def reply_language(code: str | None) -> str:
    return code if code and code in languages() else DEFAULT_LANGUAGE


def check_language(code: str) -> None:
    if code not in languages():
        raise InputError(f"no reply can be written in '{code}'; use {', '.join(languages())}")


@dataclass(frozen=True)
class ReplyWording:
    code: str = DEFAULT_LANGUAGE

    @classmethod
    def of(cls, request: BaseRequest) -> "ReplyWording":
        check_language(request.language or DEFAULT_LANGUAGE)
        return cls(request.language or DEFAULT_LANGUAGE)

    def __call__(self, key: str, count: int = 0, /, **values: object) -> str:
        """The sentence `table.name`. It may have a form for each of the language's plurals."""
        text = self.entry(key)
        if isinstance(text, dict):
            text = text.get(self._locale.plural_form(count), text["other"])
        records = "" if key == "words.records" else self("words.records", count)
        return str(text).format(
            n=format_decimal(count, locale=self._locale), records=records, **values
        )

    def entry(self, key: str) -> Any:
        """None if the language has no such."""
        table, _, name = key.partition(".")
        found = lang.tables(_TOPIC)[self.code].get(table, {})
        return found.get(name) if name else found

    def day(self, day: date) -> str:
        return format_date(day, "long", self._locale)

    def listed(self, items: list[str]) -> str:
        return format_list(items, locale=self._locale)

    def title(self, attribute: str) -> str:
        return str(self.entry(f"attributes.{attribute}") or about(attribute).title)

    def right(self, request: BaseRequest) -> str:
        """The citation, with the law's name as this language has it."""
        citation = CITATIONS[request.type][request.law]
        for english, own in self.entry("citations").items():
            citation = citation.replace(english, own)
        return citation

    def exemptions(self, law: Law) -> dict[str, str]:
        """The provisions that let a record be kept, each with the purpose that it allows."""
        return dict(self.entry(f"exemptions.{law}"))

    def purpose(self, request: BaseRequest, exemption: str) -> str:
        """Empty for a provision that is not listed. Only those of an erasure are."""
        listed = self.exemptions(request.law) if request.type == "erasure" else {}
        return next((why for one, why in listed.items() if _same_provision(one, exemption)), "")

    @property
    def _locale(self) -> Locale:
        return Locale.parse(self.entry("words.locale"))


def _same_provision(one: str, other: str) -> bool:
    """As "Art. 17(3)(b)" and "Art. 17 Abs. 3 lit. b DSGVO" are."""
    return _PROVISION_PART.findall(one.lower()) == _PROVISION_PART.findall(other.lower())
