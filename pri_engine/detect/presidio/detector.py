"""A company's own Presidio AnalyzerEngine, as a detector that feeds a score."""

import copy
import logging
import re
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import TYPE_CHECKING, Self

from pri_engine.attributes import ATTRIBUTES
from pri_engine.detect.base import DetectorWarning
from pri_engine.detect.presidio.entities import STOCK_ENTITIES, STOCK_QUALIFIERS
from pri_engine.errors import InputError, ScanError
from pri_engine.records.scores import Finding

if TYPE_CHECKING:
    from presidio_analyzer import AnalyzerEngine

    from pri_engine.detect.presidio.analyzer import Configuration


class PresidioDetector:
    """Runs `analyzer` on each field, in `language` or else in each that it supports.

    An entity type counts as the attribute that `entities` gives it, or else as the attribute of
    its own name (EMPLOYEE_ID as employee_id), or else as a stock type does. None leaves it out.
    """

    name = "presidio"

    def __init__(
        self,
        analyzer: "AnalyzerEngine",
        entities: Mapping[str, str | None] | None = None,
        *,
        language: str | None = None,
    ) -> None:
        if not hasattr(analyzer, "registry") or not hasattr(analyzer, "analyze"):
            raise InputError("PresidioDetector takes a presidio_analyzer.AnalyzerEngine")
        self._analyzer = analyzer
        self._entities = dict(entities or {})
        self._attributes: Collection[str] = ATTRIBUTES
        self._configuration: Configuration | None = None
        served = {recognizer.supported_language for recognizer in analyzer.registry.recognizers}
        wanted = [language] if language else analyzer.supported_languages
        self._languages = [code for code in wanted if code in served]
        if not self._languages:
            raise InputError(f"Presidio has no recognizer for the language {' or '.join(wanted)}")

    @classmethod
    def from_yaml(
        cls, *paths: str | PathLike[str], entities: Mapping[str, str | None] | None = None
    ) -> Self:
        """From Presidio's own files for recognizers, an analyzer or an NLP engine."""
        from pri_engine.detect.presidio.analyzer import read_configuration

        configuration = read_configuration(paths)
        detector = cls(configuration.analyzer(), entities)
        detector._configuration = configuration
        return detector

    def __getstate__(self) -> dict[str, object]:
        # A worker rebuilds from the settings where there are any, since a model is large.
        return vars(self) | ({"_analyzer": None} if self._configuration else {})

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        if self._configuration and self._analyzer is None:
            self._analyzer = self._configuration.analyzer()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    @property
    def fingerprint(self) -> list[object]:
        """Differs if the files or the entity types do."""
        return [self._configuration and self._configuration.sha256, self._entities]

    def for_attributes(self, attributes: Collection[str]) -> Self:
        """A copy for a policy that defines these. Warns of entity types that it cannot score."""
        types = {t for code in self._languages for t in self._analyzer.get_supported_entities(code)}
        for entity, attribute in self._entities.items():
            if attribute is not None and attribute not in attributes:
                raise InputError(
                    f"Presidio's {entity} is mapped to {attribute!r}, which the policy does not "
                    "define. Choose one of its attributes, or add this one under 'attributes:'."
                )
        bound = copy.copy(self)
        bound._attributes = frozenset(attributes)
        if unknown := sorted(self._entities.keys() - types):
            _warn(f"no Presidio recognizer gives these entity types: {', '.join(unknown)}")
        if lost := sorted(t for t in types - self._entities.keys() if not bound._attribute_of(t)):
            _warn(
                f"these Presidio entity types map to no attribute and are not scored: "
                f"{', '.join(lost)}. Map one with --presidio-entity {lost[0]}=ATTRIBUTE, "
                "or with `entities` in Python."
            )
        return bound

    def detect(self, batch: Sequence[Mapping[str, str]]) -> list[list[Finding] | ScanError]:
        with _timeouts_raised():
            return [
                [found for field, text in fields.items() for found in self._findings(field, text)]
                for fields in batch
            ]

    def _attribute_of(self, entity: str) -> str | None:
        if entity in self._entities:
            return self._entities[entity]
        return entity.lower() if entity.lower() in self._attributes else STOCK_ENTITIES.get(entity)

    def _findings(self, field: str, text: str) -> list[Finding]:
        # A lone surrogate would stop a tokenizer; "?" keeps the offsets.
        text = text.encode(errors="replace").decode()
        context = re.findall(r"[^\W\d_]+", field)
        results = [
            result
            for language in self._languages
            for result in self._analyzer.analyze(text, language=language, context=context)
        ]
        surest = {
            (result.start, result.end, attribute): result
            for result in sorted(results, key=lambda result: result.score)
            if (attribute := self._attribute_of(result.entity_type)) and result.start < result.end
        }
        return [
            Finding(
                attribute=attribute,
                field=field,
                start=start,
                end=end,
                confidence=min(round(float(result.score), 2), 1),
                detector=self.name,
                recognizer=result.recognition_metadata.get("recognizer_name"),
                qualifiers=STOCK_QUALIFIERS.get(result.entity_type, []),
            )
            for (start, end, attribute), result in sorted(surest.items())
        ]


def _warn(message: str) -> None:
    warnings.warn(message, DetectorWarning, stacklevel=1)


@contextmanager
def _timeouts_raised() -> Iterator[None]:
    """Presidio only logs a pattern that timed out, which would read as "nothing found"."""

    def stop_at_timeout(record: logging.LogRecord) -> bool:
        if record.exc_info and record.exc_info[0] is TimeoutError:
            raise ScanError("a Presidio pattern took too long; simplify it")
        return True

    logger = logging.getLogger("presidio-analyzer")
    logger.addFilter(stop_at_timeout)
    try:
        yield
    finally:
        logger.removeFilter(stop_at_timeout)
