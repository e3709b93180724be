"""The words that surrogates are made of, where other people's records give too few."""

import calendar
import random
from functools import cache

from faker.providers.lorem import en_US as english
from faker.providers.lorem import zh_CN as chinese_text
from faker.providers.person import en_US as american
from faker.providers.person import zh_CN as chinese_people

ENGLISH_MONTHS = tuple(calendar.month_name[1:])
FORMAT_WORDS = {
    "street_address": frozenset(
        "street st road rd avenue ave lane ln drive dr court ct place pl boulevard blvd way close "
        "apartment apt flat suite unit th nd strasse str weg platz".split()
    ),
    "phone": frozenset({"x", "ext"}),
    "age": frozenset("year years old yo aged jahre alt 岁".split()),
    "name": frozenset("mr mrs ms miss dr prof s herr frau".split()),
}
_CHOICES = {
    "gender": "female, male",
    "sexual_orientation": "gay, lesbian, bisexual, straight, asexual",
    "political_opinion": "conservative, liberal, socialist, green, libertarian",
    "religion": "Buddhist, Catholic, Hindu, Jewish, Muslim, Protestant, Sikh, atheist",
    "ethnicity": "Arab, Asian, Black, Hispanic, Kurdish, Roma, Tamil, white",
    "immigration_status": "citizen, permanent resident, refugee, asylum seeker, student visa",
    "union_membership": "union member, shop steward, works council member",
    "criminal_record": "theft, fraud, assault, burglary, drunk driving, arson, forgery",
    "genetic": "BRCA1, BRCA2, APOE4, HLA-B27, factor V Leiden, Lynch syndrome",
    "health": "acne, angina, anxiety, arthritis, asthma, autism, bronchitis, cancer, cataracts, "
    "dementia, depression, diabetes, dyslexia, eczema, epilepsy, gallstones, glaucoma, gout, "
    "hay fever, hepatitis, hernia, hypertension, influenza, insomnia, lupus, malaria, measles, "
    "migraine, osteoporosis, pneumonia, psoriasis, sciatica, shingles, sinusitis, stroke, "
    "tinnitus, tonsillitis, ulcers, varicose veins, vertigo",
    "region": "Adelaide, Amsterdam, Athens, Austin, Belfast, Bergen, Bologna, Boston, Bremen, "
    "Bristol, Calgary, Cardiff, Chennai, Chicago, Cork, Dallas, Denver, Dresden, Durban, Geneva, "
    "Ghent, Glasgow, Graz, Hamburg, Houston, Krakow, Lagos, Leeds, Lyon, Madrid, Miami, Munich, "
    "Nairobi, Osaka, Ottawa, Perth, Phoenix, Porto, Seattle, Turin",
}


def choices(attribute: str) -> list[str]:
    return _CHOICES[attribute].split(", ")


@cache
def given_names() -> list[str]:
    return sorted(american.Provider.first_names)


@cache
def family_names() -> list[str]:
    return sorted(american.Provider.last_names)


@cache
def common_words() -> list[str]:
    return sorted(word for word in english.Provider.word_list if len(word) > 3)


def chinese(attribute: str, length: int, rng: random.Random) -> str:
    if attribute == "name":
        family, given = chinese_people.Provider.last_names, chinese_people.Provider.first_names
        return rng.choice(sorted(family)) + rng.choice(sorted(given))
    return "".join(rng.choices(chinese_text.Provider.word_list, k=length))[:length]
