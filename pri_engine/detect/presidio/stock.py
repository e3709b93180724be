"""Presidio's own recognizers, as the default scan runs them.

Each is handed only the stretches of text that could be its format. Running them all over every
record would take many times as long as the rest of the scan, and their patterns need a word
boundary, which a value lacks beside Chinese or where a PDF has lost a space.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any

import tldextract

from pri_engine.detect.presidio.without_models import import_presidio

ANY_COUNTRY = "ZZ"
"""The phone region that takes every number with a country code."""

_PHONE = "Phone/"
_bundled_suffixes = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)


class _NoContext:
    """Stands in for the NLP engine and the context enhancer. Labels are read in labels.py."""

    def is_loaded(self) -> bool:
        return True

    def process_text(self, text: str, language: str) -> None:
        return None

    def enhance_using_context(self, raw_results: list[Any], **_: object) -> list[Any]:
        return raw_results


def phones(*regions: str) -> tuple[str, ...]:
    """The names of the phone recognizers for these countries."""
    return tuple(_PHONE + region for region in regions)


def is_for_phones(name: str) -> bool:
    return name.startswith(_PHONE)


def keep_offline(email_recognizer: Any) -> None:
    """Its own check would fetch the list of public suffixes."""
    email_recognizer.validate_result = lambda address: bool(_bundled_suffixes(address).fqdn)


@cache
def analyzer(name: str) -> Any:
    """An AnalyzerEngine with one recognizer: "UsSsn" stands for Presidio's UsSsnRecognizer."""
    presidio = import_presidio()
    stock = presidio.predefined_recognizers
    if is_for_phones(name):
        region = name.removeprefix(_PHONE)
        # A country code says enough, so there the number need only have a possible length.
        leniency = 0 if region == ANY_COUNTRY else 1
        recognizer = stock.PhoneRecognizer(supported_regions=[region], leniency=leniency)
    else:
        recognizer = getattr(stock, f"{name}Recognizer")()
    if name == "Email":
        keep_offline(recognizer)
    languages = [recognizer.supported_language]
    return presidio.AnalyzerEngine(
        registry=presidio.RecognizerRegistry([recognizer], supported_languages=languages),
        nlp_engine=_NoContext(),
        supported_languages=languages,
        context_aware_enhancer=_NoContext(),
    )


def recognized_by(names: Iterable[str], *spellings: str) -> str:
    """The first of these recognizers to take a whole spelling of a value, as a finding names it."""
    for name in names:
        engine = analyzer(name)
        (recognizer,) = engine.registry.recognizers
        for value in dict.fromkeys(spellings):
            results = engine.analyze(
                value, recognizer.supported_language, recognizer.supported_entities
            )
            if any(result.end - result.start == len(value) for result in results):
                return f"presidio:{recognizer.name}"
    return ""
