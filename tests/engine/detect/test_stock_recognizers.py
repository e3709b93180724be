import pytest
from faker import Faker

from pri_engine.detect.presidio import stock
from pri_engine.detect.recognizers.formats import formats
from pri_engine.detect.recognizers.national_numbers import SCHEMES


@pytest.mark.parametrize(
    ("text", "attribute", "value", "recognizer"),
    [
        ("Pay with {}.", "credit_card", "4111 1111 1111 1111", "presidio:CreditCardRecognizer"),
        ("请用{}付款", "credit_card", "4111111111111111", "presidio:CreditCardRecognizer"),
        ("Send it to {}.", "bank_account", "de89370400440532013000", "presidio:IbanRecognizer"),
        ("It is {}.", "us_ssn", "536-22-1487", "presidio:UsSsnRecognizer"),
        ("Try {} now.", "phone", "+33 6 39 98 41 27", "presidio:PhoneRecognizer"),
        ("Try {} now.", "phone", "0033 6 39 98 41 27", "presidio:PhoneRecognizer"),
        ("Try {} now.", "phone", "(312) 555-0172", "presidio:PhoneRecognizer"),
        ("Write to {}.", "email", "maya@fernpost.net", "presidio:EmailRecognizer"),
        ("Seen at {}.", "ip_address", "203.0.113.54", "presidio:IpRecognizer"),
        ("Seen as {}.", "device_id", "3C:22:FB:91:0A:7E", "presidio:MacAddressRecognizer"),
        ("Use {}.", "national_id", "12345678Z", "presidio:EsNifRecognizer"),
        ("Use {}.", "tax_id", "RSSMRA85T10A562S", "presidio:ItFiscalCodeRecognizer"),
        ("PESEL {}", "national_id", "44051401359", "presidio:PlPeselRecognizer"),
        ("Steuer-ID {}", "tax_id", "86 095 742 719", "presidio:DeTaxIdRecognizer"),
        ("NHS number {}", "national_id", "943 476 5919", "presidio:NhsRecognizer"),
        # What Presidio lacks.
        ("Pay with {}.", "credit_card", "2221 0000 0000 0009", "number_format"),
        ("It is {}.", "us_ssn", "123-45-6789", "number_format"),
        ("Use {}.", "national_id", "1 84 12 76 451 089 46", "stdnum:fr.nir"),
        ("Passport: {}", "passport", "7X-44-ZZ19", "labelled_number"),
        ("Write to {}.", "email", "maya@fernpost.internal", "email"),
        ("Write to {}.", "email", "maya at fernpost dot net", "email"),
        ("Go to {}.", "street_address", "4821 Larkmoor Drive", "address"),
        ("DOB: {}", "date_of_birth", "1984-05-03", "birth_date"),
    ],
)
def test_a_finding_names_its_recognizer(found, text, attribute, value, recognizer):
    assert found(text.format(value))[attribute, value].recognizer == recognizer


def test_presidios_analyzer_decides_on_a_format_that_it_knows(found, monkeypatch):
    monkeypatch.setattr(stock.analyzer("CreditCard"), "analyze", lambda *_: [])
    assert found("Pay with 4111 1111 1111 1111.") == {}


def test_every_recognizer_that_a_table_names_is_in_presidio():
    names = {name for _, form in formats() for name in form.presidio}
    names |= {scheme.checker for scheme in SCHEMES if "." not in scheme.checker}
    for name in names:
        (recognizer,) = stock.analyzer(name).registry.recognizers
        assert recognizer.name == f"{name.partition('/')[0]}Recognizer"


@pytest.mark.parametrize("locale", ["en_GB", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL", "pl_PL"])
def test_cards_and_ibans_of_every_issuer_need_no_label(found, locale):
    faker = Faker(locale)
    faker.seed_instance(0)
    for issuer in ("visa16", "visa19", "mastercard", "amex", "discover", "jcb15", "diners"):
        card, iban = faker.credit_card_number(issuer), faker.iban()
        assert set(found(f"Use {card} or {iban}.")) == {
            ("credit_card", card),
            ("bank_account", iban),
        }
