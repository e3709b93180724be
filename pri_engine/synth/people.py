"""Invented people, with identifiers that pass their check digits."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from faker import Faker
from stdnum import iban, luhn
from stdnum.us import ssn

_NAME_LOCALES = ("en_US", "en_IE", "en_IN", "es_ES", "de_DE", "it_IT")
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"
_AREA_CODES = "202 206 212 213 303 305 312 313 404 412 415 503 512 602 612 615 617 702 713 919"
_CITIES = (
    "Albuquerque, Anchorage, Atlanta, Baltimore, Boise, Boston, Buffalo, Chicago, Cincinnati, "
    "Cleveland, Dallas, Denver, Detroit, Fresno, Honolulu, Houston, Indianapolis, Jacksonville, "
    "Louisville, Memphis, Miami, Milwaukee, Minneapolis, Nashville, Oakland, Omaha, Orlando, "
    "Philadelphia, Pittsburgh, Portland, Raleigh, Reno, Richmond, Sacramento, Seattle, Spokane, "
    "Tampa, Toledo, Tucson, Tulsa, Wichita"
)
_CONDITIONS = (
    "anemia, asthma, atrial fibrillation, bipolar disorder, bronchitis, celiac disease, "
    "Crohn's disease, cystic fibrosis, depression, eczema, emphysema, epilepsy, fibromyalgia, "
    "glaucoma, gout, hepatitis B, hypertension, hypothyroidism, insomnia, kidney disease, "
    "leukemia, lupus, lymphoma, melanoma, migraine, multiple sclerosis, narcolepsy, osteoporosis, "
    "pancreatitis, psoriasis, rheumatoid arthritis, schizophrenia, scoliosis, sleep apnea, "
    "tinnitus, tuberculosis, type 1 diabetes, type 2 diabetes, ulcerative colitis"
)
_STREET_KINDS = ("Street", "Avenue", "Road", "Lane", "Drive", "Court", "Boulevard", "Way")


@dataclass(frozen=True)
class Person:
    file: str
    """A reference that stands for the person in questions that must hold no name."""
    values: dict[str, str]


def people(seed: int) -> Iterator[Person]:
    """An endless stream, in which no name or file reference repeats."""
    rng = random.Random(f"people {seed}")
    fakers = [Faker(locale) for locale in _NAME_LOCALES]
    for faker in fakers:
        faker.seed_instance(rng.getrandbits(32))
    taken: set[str] = set()
    while True:
        gender, faker = rng.choice(("female", "male")), rng.choice(fakers)
        given = faker.first_name_female() if gender == "female" else faker.first_name_male()
        name = f"{given} {faker.last_name()}"
        number = rng.randrange(10, max(100, len(taken) // 50))
        file = f"{rng.choice(_LETTERS)}{rng.choice(_LETTERS)}-{number}"
        if taken.isdisjoint((name, file)):
            taken.update((name, file))
            street = f"{fakers[0].last_name()} {rng.choice(_STREET_KINDS)}"
            yield Person(file, {"name": name, "gender": gender, **_details(rng, street)})


def _details(rng: random.Random, street: str) -> dict[str, str]:
    return {
        "region": rng.choice(_CITIES.split(", ")),
        "postal_code": str(rng.randrange(10001, 99951)),
        "date_of_birth": str(date(1945, 1, 1) + timedelta(days=rng.randrange(58 * 365))),
        "street_address": f"{rng.randrange(10, 9900)} {street}",
        # 555-0100 to 555-0199 are set aside for fiction.
        "phone": f"{rng.choice(_AREA_CODES.split())}-555-01{_digits(rng, 2)}",
        "driver_license": rng.choice(_LETTERS) + _digits(rng, 7),
        "us_ssn": _ssn(rng),
        "passport": rng.choice("AXYZ") + _digits(rng, 8),
        "health": rng.choice(_CONDITIONS.split(", ")),
        "credit_card": _card(rng),
        "bank_account": _iban(rng),
    }


def _digits(rng: random.Random, count: int) -> str:
    return f"{rng.randrange(10**count):0{count}}"


def _ssn(rng: random.Random) -> str:
    while not ssn.is_valid(number := f"{_digits(rng, 3)}-{_digits(rng, 2)}-{_digits(rng, 4)}"):
        pass
    return number


def _card(rng: random.Random) -> str:
    number = rng.choice(("45", "47", "49", "51", "53", "55")) + _digits(rng, 13)
    number += luhn.calc_check_digit(number)
    return " ".join(number[start : start + 4] for start in range(0, 16, 4))


def _iban(rng: random.Random) -> str:
    account = _digits(rng, 18)
    return f"DE{iban.calc_check_digits(f'DE00{account}')}{account}"
