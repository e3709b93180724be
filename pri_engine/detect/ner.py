"""The `--ner` detector: a larger model's entities, as our attributes."""

import warnings
from collections.abc import Iterator, Mapping, Sequence

from pri_engine.attributes import ATTRIBUTES
from pri_engine.detect.base import DetectorWarning, Hit
from pri_engine.detect.document import Document
from pri_engine.detect.merge import resolve_overlaps
from pri_engine.detect.ner_models import Entity, load_model, plain_label
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.addresses import address_coverage
from pri_engine.detect.recognizers.localities import is_country
from pri_engine.errors import InputError, ScanError
from pri_engine.records.scores import Finding

_LABELS_BY_ATTRIBUTE = {
    "name": "PER PERSON PERS FIRSTNAME LASTNAME GIVENNAME SURNAME MIDDLENAME FULLNAME "
    "PATIENT STAFF DOCTOR HCW PRIVATEPERSON",
    "region": "LOC LOCATION GPE CITY STATE COUNTY",
    "street_address": "ADDRESS STREET PRIVATEADDRESS",
    "postal_code": "ZIP ZIPCODE POSTCODE",
    "phone": "PHONENUMBER TELEPHONENUM PRIVATEPHONE",
    "email": "EMAILADDRESS PRIVATEEMAIL",
    "date_of_birth": "DOB",
    "gender": "SEX",
    "us_ssn": "SSN",
    "national_id": "IDCARDNUM SOCIALNUM",
    "tax_id": "TAXNUM",
    "driver_license": "DRIVERLICENSENUM",
    "credit_card": "CREDITCARDNUMBER",
    "bank_account": "IBAN ACCOUNTNUM ACCOUNTNUMBER",
    "credential": "PASSWORD SECRET",
    "medical_record_number": "MEDICALRECORD MRN",
    "online_handle": "USERNAME",
}
_LABELS = {
    label: attribute
    for attribute in ATTRIBUTES
    for label in (plain_label(attribute), *_LABELS_BY_ATTRIBUTE.get(attribute, "").split())
}
_LEAST_CONFIDENCE = 0.6
_HOME_REACH = 8  # tokens


class NerDetector:
    """A place counts only where the sentence gives it as someone's home."""

    name = "ner"

    def __init__(self, model: str) -> None:
        self._model = load_model(model)
        labels = self._model.labels - {"O"}
        unmapped = sorted(label for label in labels if plain_label(label) not in _LABELS)
        if len(unmapped) == len(labels):
            raise InputError(
                f"--ner {model}: this model labels no people or places; "
                "choose a named-entity model such as dslim/bert-base-NER"
            )
        if unmapped:
            message = f"--ner {model}: these labels map to no attribute and are not scored: "
            warnings.warn(message + ", ".join(unmapped), DetectorWarning, stacklevel=1)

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
        attribute = _LABELS.get(plain_label(label))
        if attribute is None or confidence < _LEAST_CONFIDENCE:
            continue
        for tokens in _lines(passage, passage.tokens_in(start, end)):
            span = passage.span(tokens.start, tokens.stop)
            if attribute in ("name", "region") and address_coverage(passage).touches(*span):
                continue
            if attribute != "region" or _is_a_home(passage, tokens):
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
    is_home = any("home" in term.tags for term in passage.terms_in(first, place.start))
    return is_home and not is_country(passage, place.start, place.stop)
