"""Builds an AnalyzerEngine from Presidio's own YAML.

Presidio's loader falls back to its defaults when a file is unreadable, and downloads what it
lacks. Here the first is an error, and the second does not happen.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import spacy
import yaml
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.context_aware_enhancers import LemmaContextAwareEnhancer
from presidio_analyzer.input_validation import ConfigurationValidator
from presidio_analyzer.nlp_engine import NlpEngine, NlpEngineProvider, SpacyNlpEngine
from presidio_analyzer.predefined_recognizers import EmailRecognizer, SpacyRecognizer
from presidio_analyzer.recognizer_registry import RecognizerRegistryProvider
from pydantic import ValidationError
from spacy.language import Language
from spacy.tokens import Doc

from pri_engine.detect.presidio.stock import keep_offline
from pri_engine.errors import FileError, InputError

Settings = dict[str, Any]

_ANALYZER_KEYS = {"recognizer_registry", "nlp_configuration", "default_score_threshold"}


@dataclass(frozen=True)
class Configuration:
    """Some files, merged into the form of one analyzer file."""

    settings: Settings
    files: str

    @property
    def sha256(self) -> str:
        return hashlib.sha256(json.dumps(self.settings, default=str).encode()).hexdigest()

    def analyzer(self) -> AnalyzerEngine:
        try:
            return _analyzer(self.settings)
        except Exception as error:
            raise FileError(self.files, f"Presidio cannot use this: {_cause(error)}") from None


def read_configuration(paths: Sequence[str | PathLike[str]]) -> Configuration:
    settings: Settings = {}
    for path in paths:
        part = _as_analyzer_file(path)
        if registry := part.get("recognizer_registry"):
            earlier = settings.get("recognizer_registry", {})
            recognizers = [*earlier.get("recognizers", []), *registry["recognizers"]]
            part["recognizer_registry"] = earlier | registry | {"recognizers": recognizers}
        settings |= part
    return Configuration(settings, ", ".join(map(str, paths)))


def _as_analyzer_file(path: str | PathLike[str]) -> Settings:
    try:
        content = yaml.safe_load(Path(path).read_bytes())
    except OSError as error:
        raise FileError(path, error.strerror or "cannot be read") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise FileError(path, f"is not valid YAML: {error.problem}", line) from None
    except yaml.YAMLError:
        raise FileError(path, "is not text in UTF-8 or UTF-16; save it as UTF-8") from None
    keys = content.keys() if isinstance(content, dict) else set()
    if "nlp_engine_name" in keys:
        return {"nlp_configuration": content}
    if "recognizers" in keys:
        content = {"recognizer_registry": content}
    elif not keys & {*_ANALYZER_KEYS, "supported_languages"}:
        raise FileError(
            path,
            "is not a Presidio file: it has no 'recognizers:', 'recognizer_registry:', "
            "'nlp_configuration:' or 'supported_languages:'",
        )
    registry = content.get("recognizer_registry", {"recognizers": [None]})
    listed = registry.get("recognizers") if isinstance(registry, dict) else None
    if not listed or not isinstance(listed, list):
        raise FileError(path, "'recognizers:' must list at least one recognizer")
    return dict(content)


def _analyzer(settings: Settings) -> AnalyzerEngine:
    registry_settings = settings.get("recognizer_registry", {})
    languages = (
        settings.get("supported_languages")
        or registry_settings.get("supported_languages")
        or _languages_of(registry_settings.get("recognizers", ()))
    )
    ConfigurationValidator.validate_analyzer_configuration(settings)
    model = _nlp_engine(settings["nlp_configuration"]) if "nlp_configuration" in settings else None
    registry = RecognizerRegistryProvider(
        registry_configuration=registry_settings | {"supported_languages": languages},
        nlp_engine=model,
    ).create_recognizer_registry()
    if not model:
        registry.recognizers = [
            r for r in registry.recognizers if not isinstance(r, SpacyRecognizer)
        ]
    if not registry.recognizers:  # an AnalyzerEngine would fill it with the stock ones
        raise InputError(f"no recognizer is enabled for the language {' or '.join(languages)}")
    for recognizer in registry.recognizers:
        if type(recognizer) is EmailRecognizer:
            keep_offline(recognizer)
    return AnalyzerEngine(
        registry=registry,
        nlp_engine=model or tokenizing_engine(languages),
        supported_languages=languages,
        default_score_threshold=settings.get("default_score_threshold", 0),
        context_aware_enhancer=LemmaContextAwareEnhancer(**enhancer)
        if (enhancer := settings.get("context_aware_enhancer"))
        else None,
    )


def _languages_of(recognizers: Iterable[Settings | str]) -> list[str]:
    """The languages that recognizers name for themselves, or else English."""
    named = {
        language["language"] if isinstance(language, dict) else language
        for recognizer in recognizers
        if isinstance(recognizer, dict)
        for language in recognizer.get("supported_languages")
        or [recognizer.get("supported_language", "en")]
    }
    return sorted(named) or ["en"]


def _nlp_engine(settings: Settings) -> NlpEngine:
    for model in settings.get("models", ()):
        name = model.get("model_name")
        if isinstance(name, dict):
            name = name.get("spacy")
        elif settings.get("nlp_engine_name") not in ("spacy", "slim"):
            continue
        if name and not spacy.util.is_package(name) and not Path(name).exists():
            raise InputError(f"{name} is not installed; run `python -m spacy download {name}`")
    return NlpEngineProvider(nlp_configuration=settings).create_engine()


def _cause(error: BaseException) -> str:
    if isinstance(error.__cause__, ValidationError):
        error = error.__cause__
    if isinstance(error, ValidationError):  # its full text quotes the input, such as a deny list
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg']}".lstrip(": ")
    return str(error).strip().partition("\n")[0] or type(error).__name__


@Language.component("unpii_lower_case_lemmas")  # type: ignore[untyped-decorator]
def _lower_case_lemmas(doc: Doc) -> Doc:
    for token in doc:
        token.lemma_ = token.lower_
    return doc


def tokenizing_engine(languages: Iterable[str]) -> NlpEngine:
    """An NLP engine without a model: just enough for recognizers' context words."""
    engine = SpacyNlpEngine()
    engine.nlp = {}  # being loaded, it never downloads a model
    for code in languages:
        # spaCy's own Japanese and Korean tokenizers need further packages.
        engine.nlp[code] = spacy.blank(code if code in ("en", "de", "zh") else "xx")
        engine.nlp[code].add_pipe("unpii_lower_case_lemmas")
    return engine
