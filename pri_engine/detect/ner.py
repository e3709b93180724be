"""The `--ner` detector: a model's entities, held to the same definitions as the recognizers'."""

from collections.abc import Iterator, Mapping, Sequence

from pri_engine.detect.base import Hit
from pri_engine.detect.document import Document
from pri_engine.detect.merge import resolve_overlaps
from pri_engine.detect.ner_models import Entity, load_model
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.addresses import address_coverage
from pri_engine.detect.recognizers.localities import is_country
from pri_engine.detect.recognizers.names import could_be_a_name
from pri_engine.detect.recognizers.people import person_before
from pri_engine.errors import InputError, ScanError
from pri_engine.scores import Finding

_LABELS = {
    **dict.fromkeys(("PER", "PERSON", "PERS", "NAME", "FIRSTNAME", "LASTNAME"), "name"),
    **dict.fromkeys(("GIVENNAME", "SURNAME", "MIDDLENAME"), "name"),
    **dict.fromkeys(("LOC", "LOCATION", "GPE", "CITY", "STATE"), "region"),
}
_LEAST_CONFIDENCE = 0.6
_HOME_REACH = 8  # tokens


class NerDetector:
    """Names, and places that the sentence gives as someone's home."""

    name = "ner"

    def __init__(self, model: str) -> None:
        self._model = load_model(model)
        if _LABELS.keys().isdisjoint(self._model.labels):
            raise InputError(
                f"--ner {model}: this model labels no people or places; "
                "choose a named-entity model such as dslim/distilbert-NER"
            )

    def detect(self, batch: Sequence[Mapping[str, str]]) -> list[list[Finding] | ScanError]:
        documents = [Document(fields) for fields in batch]
        passages = [Passage(document.text) for document in documents]
        # Lone surrogates would stop a tokenizer; "?" keeps the offsets.
        texts = [p.text.encode(errors="replace").decode().replace("\f", "\n") for p in passages]
        return [
            document.findings(resolve_overlaps(_hits(passage, entities)), self.name)
            for document, passage, entities in zip(
                documents, passages, self._model.entities(texts), strict=True
            )
        ]


def _hits(passage: Passage, entities: Sequence[Entity]) -> Iterator[Hit]:
    for label, start, end, confidence in entities:
        attribute = _LABELS.get(label)
        if attribute is None or confidence < _LEAST_CONFIDENCE:
            continue
        for tokens in _lines(passage, passage.tokens_in(start, end)):
            span = passage.span(tokens.start, tokens.stop)
            counts = could_be_a_name if attribute == "name" else _is_a_home
            if counts(passage, tokens) and not address_coverage(passage).touches(*span):
                yield Hit(attribute, *passage.source.original_span(*span), round(confidence, 2))


def _lines(passage: Passage, tokens: range) -> Iterator[range]:
    """A model does not see line breaks, and may run two names, or two fields, together."""
    first = tokens.start
    for index in tokens[1:]:
        if "\n" in passage.gaps[index] or "\f" in passage.gaps[index]:
            yield range(first, index)
            first = index
    if tokens:
        yield range(first, tokens.stop)


def _is_a_home(passage: Passage, place: range) -> bool:
    first = max(passage.sentence(place.start).start, place.start - _HOME_REACH)
    return (
        any("home" in term.tags for term in passage.terms_in(first, place.start))
        and person_before(passage, place.start, 2 * _HOME_REACH, loosely=True) is not None
        and not is_country(passage, place.start, place.stop)
    )
