"""People's state numbers that python-stdnum can check, found without their label.

Under a label, any plausible code counts: see formats.py.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pri_engine.detect.base import CERTAIN, LIKELY, Hit
from pri_engine.detect.labels import number_cues
from pri_engine.detect.passage import Passage
from pri_engine.detect.recognizers.base import Recognizer
from pri_engine.detect.recognizers.formats import stdnum

_CUE_REACH = 80  # characters


class Scheme(NamedTuple):
    module: str
    """Of python-stdnum."""
    pattern: str
    cue: str = ""
    """For a form that other numbers share: words of which one must come shortly before it."""
    attribute: str = "national_id"


_FOURS = r"\d{4}[ -]?\d{4}[ -]?\d{4}"
_THREES = r"\d{3}[ -]?\d{3}[ -]?\d{3}"
SCHEMES = (
    Scheme("be.nn", r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d"),
    Scheme("ch.ssn", r"756\.\d{4}\.\d{4}\.\d\d"),
    Scheme("cl.rut", r"\d\d?\.\d{3}\.\d{3}-[\dkK]"),
    Scheme("cz.rc", r"\d{6}/\d{4}"),
    Scheme("es.dni", r"\d{8}-?[A-Z]"),
    Scheme("es.nie", r"[XYZ]-?\d{7}-?[A-Z]"),
    Scheme("fi.hetu", r"\d{6}[-+A]\d{3}[\dA-Y]"),
    Scheme("fr.nir", r"[12](?: ?\d\d){2} ?\d[\dAB](?: ?\d{3}){2} ?\d\d"),
    Scheme("kr.rrn", r"\d{6}-[1-8]\d{6}"),
    Scheme("mx.curp", r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d"),
    Scheme("my.nric", r"\d{6}-\d\d-\d{4}"),
    Scheme("pk.cnic", r"\d{5}-\d{7}-\d"),
    Scheme("se.personnummer", r"(?:19|20)?\d{6}[-+]\d{4}"),
    Scheme("th.pin", r"\d-\d{4}-\d{5}-\d\d-\d"),
    Scheme("in_.aadhaar", r"[2-9]\d{3} \d{4} \d{4}"),
    Scheme("in_.aadhaar", _FOURS, "india|kyc|uid|आधार"),
    Scheme("in_.epic", r"[A-Z]{3}\d{7}", "india|voter|epic"),
    Scheme("jp.in_", _FOURS, "japan|my ?number|番号"),
    Scheme("kr.rrn", r"\d{6} ?[1-8]\d{6}", "korea|주민|번호"),
    Scheme("ca.sin", _THREES, r"canad|\bcra\b|\bt4\b|\bnas\b"),
    Scheme("bg.egn", r"\d{10}", "bulgaria"),
    Scheme("dk.cpr", r"\d{6}-?\d{4}", "danish|denmark"),
    Scheme("ec.ci", r"\d{9}-?\d", "ecuador"),
    Scheme("ee.ik", r"\d{11}", "estonia"),
    Scheme("gr.amka", r"\d{11}", "greek|greece"),
    Scheme("hr.oib", r"\d{11}", "croatia"),
    Scheme("id.nik", r"\d{16}", "indonesia"),
    Scheme("ie.pps", r"\d{7}[A-W][ABHW]?", "irish|ireland"),
    Scheme("il.idnr", r"\d{8}-?\d", "israel"),
    Scheme("is_.kennitala", r"\d{6}-?\d{4}", "iceland"),
    Scheme("lt.asmens", r"\d{11}", "lithuania"),
    Scheme("nl.bsn", r"\d{9}|\d{4}\.\d\d\.\d{3}", "dutch|netherlands"),
    Scheme("no.fodselsnummer", r"\d{6} ?\d{5}", "norw"),
    Scheme("pl.pesel", r"\d{11}", "polish|poland"),
    Scheme("ro.cnp", r"\d{13}", "romania"),
    Scheme("si.emso", r"\d{13}", "slovenia"),
    Scheme("tr.tckimlik", r"\d{11}", "turk|türk"),
    Scheme("za.idnr", r"\d{6} ?\d{4} ?\d\d ?\d", r"south africa|\bsa id"),
    Scheme("ar.cuit", r"2[0347]-\d{8}-\d", attribute="tax_id"),
    Scheme("br.cpf", r"\d{3}\.\d{3}\.\d{3}-\d\d", attribute="tax_id"),
    Scheme("in_.pan", r"[A-Z]{3}P[A-Z]\d{4}[A-Z]", attribute="tax_id"),
    Scheme("it.codicefiscale", r"[A-Z]{6}\d\d[A-EHLMPR-T]\d\d[A-Z]\d{3}[A-Z]", attribute="tax_id"),
    Scheme("mx.rfc", r"[A-Z]{4}\d{6}[A-Z\d]{3}", "mexic|méxic|rfc", "tax_id"),
    Scheme("au.tfn", _THREES, r"australia|\bato\b", "tax_id"),
    Scheme("nz.ird", r"\d{2,3}-?\d{3}-?\d{3}", "zealand", "tax_id"),
)
# Digits in groups, or a code with capitals in it.
_CANDIDATE = re.compile(
    r"(?<![0-9A-Za-z])(?<![0-9A-Za-z][-./])(?:[A-Z]{1,6}-?)?\d[0-9A-Z]{0,20}+"
    r"(?:[-./+ ]\d[0-9A-Z]{0,12}+){0,6}+(?:-[A-Zk])?(?![0-9A-Za-z@])"
)
_SHORTEST = 8  # characters


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(scheme.pattern) for scheme in SCHEMES]


class NationalNumberRecognizer(Recognizer):
    fewest_digits = 4

    def find(self, passage: Passage) -> Iterator[Hit]:
        for match in _CANDIDATE.finditer(passage.text):
            if len(match[0]) < _SHORTEST:
                continue
            for scheme, pattern in zip(SCHEMES, _patterns(), strict=True):
                if pattern.fullmatch(match[0]) and (sure := _confidence(passage, scheme, match)):
                    yield Hit(scheme.attribute, *match.span(), sure)


def _confidence(passage: Passage, scheme: Scheme, match: re.Match[str]) -> float:
    before = passage.lower[max(match.start() - _CUE_REACH, 0) : match.start()]
    if not re.search(scheme.cue, before) or not stdnum(scheme.module)(match[0]):
        return 0.0
    cues = number_cues(passage, *match.span())
    if scheme.attribute in cues.direct or (scheme.cue and "my number" in before):
        return CERTAIN
    is_called_otherwise = cues.adjacent and passage.word(passage.tokens_in(*match.span())[0] - 1)
    return 0.0 if is_called_otherwise and is_called_otherwise != "id" else LIKELY
