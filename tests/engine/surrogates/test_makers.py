import re
from ipaddress import ip_address, ip_network

import phonenumbers
import pytest
from faker.providers.person import (
    de_DE,
    en_US,
    es_ES,
    fr_FR,
    it_IT,
    ja_JP,
    nl_NL,
    pt_BR,
    ru_RU,
    zh_CN,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import iban, luhn
from stdnum.cn import ric
from stdnum.es import dni
from stdnum.fr import nir
from stdnum.it import codicefiscale
from stdnum.pl import pesel
from stdnum.us import ssn

from pri_engine import lang
from pri_engine.attributes import ATTRIBUTES
from pri_engine.surrogates import surrogate
from pri_engine.surrogates.languages import is_female
from pri_engine.values import canonical

KEYS = [bytes([n]) for n in range(1, 11)]


def made(attribute, value):
    values = [surrogate(attribute, value, key)(value) for key in KEYS]
    assert value not in values
    assert len(set(values)) > 1
    return values


def is_phone(text):
    return phonenumbers.is_valid_number(phonenumbers.parse(text))


def shaped(pattern):
    return re.compile(pattern).fullmatch


@pytest.mark.parametrize(
    ("attribute", "value", "is_right"),
    [
        ("credit_card", "4539 1488 0343 6467", lambda new: luhn.is_valid(new.replace(" ", ""))),
        ("credit_card", "4539 1488 0343 6467", shaped(r"45\d\d( \d{4}){3}")),
        ("bank_account", "DE89 3704 0044 0532 0130 00", iban.is_valid),
        ("bank_account", "GB29NWBK60161331926819", iban.is_valid),
        ("us_ssn", "536-22-1487", ssn.is_valid),
        ("national_id", "110101199003074514", ric.is_valid),
        ("national_id", "12345678Z", dni.is_valid),
        ("phone", "+1 (312) 867-0172", shaped(r"\+1 \(312\) 555-\d{4}")),
        ("phone", "+44 7400 123456", is_phone),
        ("phone", "+86 138 1234 5678", is_phone),
        ("email", "m.okafor84@mail.test", shaped(r"[a-z]\.[a-z]+\d\d@example\.(com|org|net)")),
        ("online_handle", "https://site.test/okafor", shaped(r"https://site\.test/[a-z]+")),
        ("ip_address", "8.8.4.4", lambda new: ip_address(new) in ip_network("198.18.0.0/15")),
        ("ip_address", "2a00::1", lambda new: ip_address(new) in ip_network("2001:db8::/32")),
        ("device_id", "00:1A:2B:3C:4D:5E", shaped(r"([\dA-F]{2}:){5}[\dA-F]{2}")),
        ("employee_id", "EMP-104233", shaped(r"EMP-\d{6}")),
        ("credential", "Tiger#lily9", shaped(r"[A-Z][a-z]{4}#[a-z]{4}\d")),
        ("date_of_birth", "1984-03-25", shaped(r"198\d-[01]\d-[012]\d")),
        ("date_of_birth", "March 3rd, 1984", shaped(r"[A-Z][a-z]+ \d+(st|nd|rd|th), 198\d")),
        ("date_of_birth", "25 janvier 1984", shaped(r"\d\d (?!january)[a-zéû]+ 198\d")),
        ("date_of_birth", "1984年3月25日", shaped(r"198\d年\d+月\d+日")),
        ("date_of_birth", "25 kwietnia 1984", shaped(r"\d\d \w+(a|ego) 198\d")),
        ("date_of_birth", "1er août 1984", shaped(r"\d+ (?!août)\w+ 198\d")),
        ("date_of_birth", "the twentieth of May 1984", shaped(r"the \d\d of \w+ 198\d")),
        ("date_of_birth", "一九八四年五月二十一日", shaped(r"198\d年\d+月\d+日")),
        ("national_id", "44051401359", pesel.is_valid),
        ("national_id", "2 95 10 99 126 111 93", nir.is_valid),
        (
            "tax_id",
            "RCCMNL83S18D969H",
            lambda new: codicefiscale.is_valid(new) and "RCC" not in new,
        ),
        (
            "street_address",
            "17 bis, impasse des Glycines",
            shaped(r"\d\d bis, impasse des (?!Gly)\w+"),
        ),
        ("street_address", "Van Ostadestraat 112", shaped(r"Van (?!Ostade)\w+straat \d{3}")),
        ("street_address", "12 Spring Street", shaped(r"\d\d \w+(?<!ring) Street")),
        ("age", "16", lambda new: int(new) < 18),
        ("street_address", "4821 Larkmoor Drive", shaped(r"\d{4} (?!Lark)[A-Z]\w+ Drive")),
        ("street_address", "Lindenstraße 15", shaped(r"(?!Lindens)\w+straße \d\d")),
        ("street_address", "建国路88号", shaped(r"(?!建国)\w+路\d\d号")),
        ("region", "Nantes", lang.words("surrogates", "town", code="fr").__contains__),
        ("phone", "020 7946 0321", shaped(r"020 7(?!555)\d{3} \d{4}")),
        ("region", "TX", shaped("[A-Z]{2}")),
        ("precise_location", "41.8781, -87.6298", shaped(r"[1-5]\d\.\d{4}, -[1-5]\d\.\d{4}")),
    ],
)
def test_a_surrogate_has_the_format_of_its_value(attribute, value, is_right):
    assert all(map(is_right, made(attribute, value)))


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("Maya Okafor", en_US),
        ("Emily Reyes", en_US),
        ("Sabine Krüger", de_DE),
        ("Anna Schmidt", de_DE),
        ("Lucía García", es_ES),
        ("Élodie Lefèvre", fr_FR),
        ("Giulia Esposito", it_IT),
        ("Sanne Dijkstra", nl_NL),
        ("Beatriz Gonçalves", pt_BR),
        ("Ольга Иванова", ru_RU),
    ],
)
def test_a_name_keeps_its_language_and_gender(name, language):
    for first, last in map(str.split, made("name", name)):
        assert first in language.Provider.first_names_female
        assert last in language.Provider.last_names


def test_a_name_without_spaces_keeps_its_language():
    assert all(len(n) == 3 and n[0] in zh_CN.Provider.last_names for n in made("name", "王小明"))
    assert all(n.split()[0] in ja_JP.Provider.last_names for n in made("name", "佐藤 花子"))


@pytest.mark.parametrize(
    ("attribute", "one", "other"),
    [
        ("name", "Maya Okafor", "OKAFOR, Maya"),
        ("email", "mo@mail.test", "MO@Mail.test"),
        ("phone", "+1 312 555 0172", "(312) 555-0172"),
        ("bank_account", "DE89 3704 0044 0532 0130 00", "DE89370400440532013000"),
        ("date_of_birth", "1984-03-12", "12 March 1984"),
        ("date_of_birth", "25.03.1984", "19840325"),
        ("street_address", "4821 Larkmoor Drive", "4821 LARKMOOR DR"),
    ],
)
def test_two_spellings_in_two_records_get_one_surrogate(attribute, one, other):
    first, second = (canonical(attribute, made(attribute, value)[0]) for value in (one, other))
    assert first == second


def test_a_diagnosis_has_none():
    assert surrogate("health", "lupus", b"key") is None


ODD_TEXT = st.text("aZ 019-/.,@:'ßİ张김ー٣²é\u0301\n", min_size=1, max_size=20)


@settings(max_examples=400)
@given(st.sampled_from(ATTRIBUTES), ODD_TEXT, ODD_TEXT)
def test_whatever_a_detector_marks_gets_a_surrogate_or_none(attribute, value, spelling):
    speller = surrogate(attribute, value, b"key")
    assert speller is None or isinstance(speller(value) + speller(spelling), str)


def test_a_given_name_that_no_list_has_is_a_woman_s_by_its_ending():
    names = ("zorvanna", "зорвания", "zorvan")
    assert [is_female(name, "en_US") for name in names] == [True, True, False]
