"""People's state numbers that Presidio or python-stdnum can check, found without their label.

Under a label, any plausible code counts: see formats.py.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pri_engine import lang
from pri_engine.detect.base import CERTAIN, LIKELY, Hit
from pri_engine.detect.labels import number_cues
from pri_engine.detect.lexicon import cue_pattern, cues
from pri_engine.detect.passage import Passage, longest_number
from pri_engine.detect.presidio.stock import recognized_by
from pri_engine.detect.recognizers.formats import spellings
from pri_engine.detect.recognizers.number_checks import stdnum

_CUE_REACH = 80  # characters


class Scheme(NamedTuple):
    checker: str
    """One of Presidio's recognizers, or else a module of python-stdnum."""
    shape: str
    country: str = ""
    """For a shape that other numbers share: the country that the text must point to."""
    attribute: str = "national_id"

    def recognizer_of(self, value: str) -> str:
        if "." in self.checker:
            return f"stdnum:{self.checker}" if stdnum(self.checker)(value) else ""
        return recognized_by([self.checker], *spellings(value))


_FOURS = r"\d{4}[ -]?\d{4}[ -]?\d{4}"
_THREES = r"\d{3}[ -]?\d{3}[ -]?\d{3}"
SCHEMES = (
    Scheme("EsNif", r"[\d.]{8,10}-?[A-Z]"),
    Scheme("EsNie", r"[XYZ][\d-]{7,9}[A-Z]"),
    Scheme("FiPersonalIdentityCode", r"\d{6}[-+A-Y]\w{4}"),
    Scheme("SePersonnummer", r"\d{6,8}[-+]\d{4}"),
    Scheme("KrRrn", r"\d{6}-\d{7}"),
    Scheme("KrFrn", r"\d{6}-\d{7}"),
    Scheme("ThTnin", r"\d-\d{4}-\d{5}-\d\d-\d"),
    Scheme("InAadhaar", r"\d{4} \d{4} \d{4}"),
    Scheme("InAadhaar", _FOURS, "in"),
    Scheme("InVoter", r"[A-Z]{3}\d{7}", "in"),
    Scheme("KrRrn", r"\d{6} ?\d{7}", "kr"),
    Scheme("KrFrn", r"\d{6} ?\d{7}", "kr"),
    Scheme("CaSin", _THREES, "ca"),
    Scheme("Nhs", r"\d{3}[ -]?\d{3}[ -]?\d{4}", "gb"),
    Scheme("NgNin", r"\d{11}", "ng"),
    Scheme("PlPesel", r"\d{11}", "pl"),
    Scheme("SePersonnummer", r"\d{10,12}", "se"),
    Scheme("SgFin", r"[STFGM]\d{7}[A-Z]", "sg"),
    Scheme("ThTnin", r"\d{13}", "th"),
    Scheme("TrNationalId", r"\d{11}", "tr"),
    Scheme("ZaIdNumber", r"\d{6} ?\d{4} ?\d\d ?\d", "za"),
    Scheme("InPan", r"[A-Z]{3}P[A-Z]\d{4}[A-Z]", attribute="tax_id"),
    Scheme("ItFiscalCode", r"[A-Z]{6}\w{9}[A-Z]", attribute="tax_id"),
    Scheme("AuTfn", _THREES, "au", "tax_id"),
    # Those that Presidio lacks.
    Scheme("be.nn", r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d"),
    Scheme("be.nn", r"\d{6}[ -]?\d{3}[ -]?\d\d", "be"),
    Scheme("ch.ssn", r"756\.\d{4}\.\d{4}\.\d\d"),
    Scheme("cl.rut", r"\d\d?\.\d{3}\.\d{3}-[\dK]"),
    Scheme("cz.rc", r"\d{6}/\d{4}"),
    Scheme("fr.nir", r"[12](?:[ .]?\d\d){2}[ .]?\d[\dAB](?:[ .]?\d{3}){2}[ .]?\d\d"),
    Scheme("mx.curp", r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"),
    Scheme("my.nric", r"\d{6}-\d\d-\d{4}"),
    Scheme("pk.cnic", r"\d{5}-\d{7}-\d"),
    Scheme("pt.cc", r"\d{8} ?\d ?[A-Z]{2}\d"),
    Scheme("jp.in_", _FOURS, "jp"),
    Scheme("bg.egn", r"\d{10}", "bg"),
    Scheme("dk.cpr", r"\d{6}-?\d{4}", "dk"),
    Scheme("ec.ci", r"\d{9}-?\d", "ec"),
    Scheme("ee.ik", r"\d{11}", "ee"),
    Scheme("gr.amka", r"\d{11}", "gr"),
    Scheme("hr.oib", r"\d{11}", "hr"),
    Scheme("id.nik", r"\d{16}", "id"),
    Scheme("ie.pps", r"\d{7}[A-W][ABHW]?", "ie"),
    Scheme("il.idnr", r"\d{8}-?\d", "il"),
    Scheme("is_.kennitala", r"\d{6}-?\d{4}", "is"),
    Scheme("lt.asmens", r"\d{11}", "lt"),
    Scheme("nl.bsn", r"\d{9}|\d{4}\.\d\d\.\d{3}", "nl"),
    Scheme("no.fodselsnummer", r"\d{6} ?\d{5}", "no"),
    Scheme("ro.cnp", r"\d{13}", "ro"),
    Scheme("si.emso", r"\d{13}", "si"),
    Scheme("ar.cuit", r"2[0347]-\d{8}-\d", attribute="tax_id"),
    Scheme("br.cpf", r"\d{3}\.\d{3}\.\d{3}-\d\d", attribute="tax_id"),
    Scheme("br.cpf", r"\d{9}-?\d\d", "br", "tax_id"),
    Scheme("mx.rfc", r"[A-Z]{4}\d{6}[A-Z\d]{3}", "mx", "tax_id"),
    Scheme("nz.ird", r"\d{2,3}-?\d{3}-?\d{3}", "nz", "tax_id"),
)
# Digits in groups, or a code with letters in it.
_CANDIDATE = re.compile(
    r"(?<![0-9A-Za-z])(?<![0-9A-Za-z][-./])(?:[A-Za-z]{1,8}|[A-Z]{1,6}-)?\d[0-9A-Za-z]{0,20}+"
    r"(?:[-./+ ]\d[0-9A-Z]{0,12}+){0,6}+(?:-[A-Za-z]| Z[A-Z]\d)?(?![0-9A-Za-z@])"
)
_SHORTEST = 8  # characters
_FEWEST_DIGITS = 4  # close together
_ANY_SHAPE = re.compile("|".join(dict.fromkeys(scheme.shape for scheme in SCHEMES)))
_OWN_NAME = re.compile(cue_pattern("scheme_name"))
_ANY_ID = cues("any_id")


@cache
def _country_words(country: str) -> re.Pattern[str]:
    """Each starts a word, and one of three letters is a whole word."""
    listed = sorted(lang.words("countries", country))
    edged = (rf"\b{w}\b" if len(w) <= 3 else rf"\b{w}" for w in listed if w < "\u0900")
    return re.compile("|".join([*edged, *(w for w in listed if w >= "\u0900")]))


def find_national_numbers(passage: Passage) -> Iterator[Hit]:
    if longest_number(passage) < _FEWEST_DIGITS:
        return
    for match in _CANDIDATE.finditer(passage.text):
        value = match[0].upper()
        if len(value) < _SHORTEST or not _ANY_SHAPE.fullmatch(value):
            continue
        for scheme in SCHEMES:
            if re.fullmatch(scheme.shape, value) and (hit := _judge(passage, scheme, match)):
                yield hit


def _judge(passage: Passage, scheme: Scheme, match: re.Match[str]) -> Hit | None:
    before = passage.lower[max(match.start() - _CUE_REACH, 0) : match.start()]
    labels = number_cues(passage, *match.span())
    is_labelled = scheme.attribute in labels.direct
    if scheme.country and not _points_to(passage, before, scheme.country):
        return None
    if not (recognizer := scheme.recognizer_of(match[0].upper())):
        return None
    if is_labelled or (scheme.country and _OWN_NAME.search(before)):
        return Hit(scheme.attribute, *match.span(), CERTAIN, (), recognizer)
    label = labels.adjacent and passage.word(passage.tokens_in(*match.span())[0] - 1)
    if label and label not in _ANY_ID and scheme.attribute not in labels.around:
        return None  # it is called something else
    return Hit(scheme.attribute, *match.span(), LIKELY, (), recognizer)


def _points_to(passage: Passage, before: str, country: str) -> bool:
    """By the country's name or the scheme's, or by the language of the text."""
    settings = lang.tables("language")
    return bool(_country_words(country).search(before)) or any(
        country in settings[code].get("number_countries", ()) for code in passage.languages
    )
