"""The templates' slots that Faker and the word lists fill."""

import random
from collections.abc import Callable, Iterator

from faker import Faker

from pri_engine.detect.lexicon import HAN, derived, further_languages, listed_phrases, words
from pri_engine.detect.tagger.features import TRAITS
from tools.tagger.examples import WORDS
from tools.tagger.word_vectors import chinese_dictionary

Filler = Callable[[], str]

_LOCALES = (
    "en_US en_US en_US en_GB en_IE en_IN en_NZ en_NG de_DE de_DE de_AT fr_FR es_ES es_MX it_IT "
    "pt_BR nl_NL pl_PL cs_CZ sl_SI hr_HR hu_HU ro_RO sv_SE no_NO da_DK fi_FI is_IS et_EE lt_LT "
    "tr_TR id_ID sw vi_VN zu_ZA yo_NG en_PK"
).split()
_LONG_CODES = ("??-#####", "?#######", "??##?#?##")
_SHORT_CODES = ("??-##", "??-##", "?-##", "???-##", "?-###", "??##", "?##", "???-####", "??_##")
_OTHER_SCRIPTS = ("ru_RU", "el_GR")


def fillers(rng: random.Random) -> dict[str, Filler]:
    """A slot of one language is named with its code and a dot, such as "fr.faker_city"."""
    locales = {*_LOCALES, *_OTHER_SCRIPTS, "zh_CN", "ja_JP"}.union(*WORDS["locales"].values())
    fakers = {code: Faker(code, use_weighting=False) for code in locales}
    for faker in fakers.values():
        faker.random = rng  # type: ignore[attr-defined]
    english, german, chinese = fakers["en_US"], fakers["de_DE"], fakers["zh_CN"]

    def anywhere() -> Faker:
        return fakers[rng.choice(_OTHER_SCRIPTS if rng.random() < 0.01 else _LOCALES)]

    def one_of(choices: frozenset[str] | list[str], change: Callable[[str], str] = str) -> Filler:
        ordered = sorted(filter(None, choices))
        return lambda: change(rng.choice(ordered))

    def any_of(choices: list[Filler]) -> Filler:
        return lambda: rng.choice(choices)()

    def chinese_words(*kinds: str, lengths: range, fewest: int = 0) -> Filler:
        entries = chinese_dictionary().items()
        return one_of(
            [
                w
                for w, e in entries
                if e.word_class in kinds and len(w) in lengths and e.uses > fewest
            ]
        )

    def spliced(names: frozenset[str]) -> Filler:
        """A name that no list knows, as so many real ones are."""
        listed = one_of([name for name in names if name.isascii() and len(name) > 4])
        return lambda: (listed()[: rng.randint(3, 5)] + listed()[-rng.randint(2, 4) :]).title()

    names = derived("given_names") | derived("family_names")
    common_words = derived("english_frequent") - words("never_name", "pronoun")
    made = {
        "faker_given": lambda: anywhere().first_name(),
        "faker_family": lambda: anywhere().last_name(),
        "faker_full": lambda: f"{(faker := anywhere()).first_name()} {faker.last_name()}",
        "romanized": fakers["ja_JP"].romanized_name,
        "pinyin": chinese.romanized_name,
        "listed_given": one_of(derived("given_names"), str.title),
        "listed_family": one_of(derived("family_names"), str.title),
        "popular_given": one_of(derived("popular_given_names"), str.title),
        "popular_family": one_of(derived("popular_family_names"), str.title),
        "unlisted_given": spliced(derived("given_names")),
        "unlisted_family": spliced(derived("family_names")),
        "no_name": one_of(derived("english_words") - derived("english_frequent") - names),
        "colour": english.color_name,
        "initial": lambda: rng.choice("ABCDEFGHJKLMNPRSTW"),
        "word": one_of([word for word in common_words if len(word) > 3]),
        "rare_word": one_of(derived("english_words") - derived("english_frequent")),
        "common_word": english.word,
        "de_word": german.word,
        "brand": one_of(words("brand"), str.title),
        "listed_company": one_of(list(listed_phrases("company")), str.title),
        "faker_company": lambda: anywhere().company(),
        "catch_phrase": english.catch_phrase,
        "faker_job": lambda: english.job().split(",")[0].split("/")[0].lower(),
        "de_job": german.job,
        "zh_job": lambda: chinese.job().split("/")[0],
        "major_place": one_of(derived("major_places") - derived("countries"), str.title),
        "listed_place": one_of(derived("places") - derived("countries"), str.title),
        "faker_city": lambda: anywhere().city(),
        "us_city": english.city,
        "us_state": english.state,
        "state_code": english.state_abbr,
        "de_city": german.city_name,
        "country": lambda: english.country().split(" (")[0],
        "de_country": german.country,
        "zh_country": chinese.country,
        "zh_city": chinese.city_name,
        "zh_province": chinese.province,
        "zh_district": chinese.district,
        "zh_listed_place": one_of(derived("chinese_places")),
        "zh_company": chinese.company,
        "zh_surname": one_of(words("common_surname", "rare_surname")),
        "zh_name_character": one_of(words("name_character")),
        "zh_faker_name": chinese.name,
        "zh_listed_name": chinese_words("nr", "nrfg", lengths=range(3, 4)),
        "zh_transcribed": chinese_words("nrt", lengths=range(2, 5)),
        "zh_noun": chinese_words("n", "vn", lengths=range(2, 4), fewest=200),
        "street": lambda: anywhere().street_address().replace("\n", ", "),
        "us_street": english.street_address,
        "de_street": german.street_address,
        "zip": english.postcode,
        "phone": lambda: anywhere().phone_number(),
        "zh_phone": chinese.phone_number,
        "email": english.email,
        "user_name": english.user_name,
        "url": english.url,
        "ssn": english.ssn,
        "iban": german.iban,
        "card": english.credit_card_number,
        "date": lambda: english.date(rng.choice(["%Y-%m-%d", "%B %d, %Y", "%d.%m.%Y", "%m/%d/%Y"])),
        "year": lambda: str(rng.randint(1950, 2026)),
        "digits": lambda: str(rng.randint(100, 10 ** rng.randint(3, 10))),
        "code": lambda: english.bothify(rng.choice(_LONG_CODES)).upper(),
        "short_code": lambda: english.bothify(rng.choice(_SHORT_CODES)).upper(),
        "small": lambda: str(rng.randint(2, 17)),
        "adult": lambda: str(rng.randint(18, 92)),
        "nationality": one_of([p for p in listed_phrases("nationality") if p.isascii()], str.title),
    }
    for code, own in WORDS["locales"].items():
        for slot, method in (("given", "first_name"), ("family", "last_name"), ("city", "city")):
            made[f"{code}.faker_{slot}"] = any_of([getattr(fakers[one], method) for one in own])
    return made | {name: one_of(phrases) for name, phrases in _listed() if phrases}


def _listed() -> Iterator[tuple[str, list[str]]]:
    """Slots such as term_health, zh_fact_religion and fr.lead_health."""
    for role in ("term", "weak", "fact", "label", "lead"):
        for trait in TRAITS:
            phrases = list(listed_phrases(f"{role}:{trait}"))
            chinese = [p for p in phrases if HAN[0] <= max(p) <= HAN[-1]]
            yield f"zh_{role}_{trait}", chinese
            yield f"{role}_{trait}", [p for p in phrases if p not in chinese]
            for code in further_languages():
                yield f"{code}.{role}_{trait}", list(listed_phrases(f"{role}:{trait}", code))
