import random
import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import iban, luhn

from pri_engine.attributes import ATTRIBUTES
from pri_engine.surrogates import PROSE, PieceKind, Surrogates
from pri_engine.values import canonical

GIVEN = "Maya Emily Sarah Laura Helen Alice Julia Nora Clara Irene".split()
FAMILY = "Okafor Reyes Conti Walsh Adler Novak Berg Haddad Ito Moreau".split()
NAMES = [f"{given} {family}" for given, family in product(GIVEN, FAMILY)][1::3]
_rng = random.Random(0)
PHONES = [f"{_rng.choice(['312', '503'])}-555-{_rng.randrange(10**4):04}" for _ in range(60)]
LETTERS = {PieceKind.FORMAT: "f", PieceKind.RANDOM_DIGIT: "r", PieceKind.OTHER: "o"}

CORPUS = Surrogates({"name": NAMES, "phone": PHONES}, [("name", "Maya Okafor")])
ALONE = Surrogates({})


def kinds(surrogates, attribute, value):
    return "".join(LETTERS[piece.kind] for piece in surrogates.pieces(attribute, value, value))


def test_other_peoples_values_tell_format_from_chance():
    assert kinds(CORPUS, "phone", "312-555-0172") == "ooofffffrrrr"
    assert CORPUS.knows_format("phone", "312-555-0172")
    assert not ALONE.knows_format("phone", "312-555-0172")
    assert kinds(ALONE, "phone", "+1 312 555 0172") == "fffooofooofrrrr"
    assert kinds(ALONE, "street_address", "48 Larkmoor Drive") == "rrfoff"
    assert kinds(ALONE, "email", "kite7@mail.test") == "orffff"


@pytest.mark.parametrize(
    ("attribute", "value", "shape"),
    [
        ("phone", "+44 20 7946 0958", r"\+44 20 7946 \d{4}"),
        ("street_address", "48 Larkmoor Drive", r"[1-9]\d Larkmoor Drive"),
        ("street_address", "Lindenstraße 5", r"(?!Lindens)\w+straße [1-9]"),
        ("email", "maya.okafor84@mail.test", r"maya\.okafor[1-9]\d@mail\.test"),
        ("email", "bluekite@mail.test", r"[a-z]+@mail\.test"),
        ("name", "Dr. Sabine Krüger", r"Dr\. \w+ \w+"),
        ("name", "王小明", r"\w{3}"),
        ("date_of_birth", "March 3rd, 1984", r"[A-Z][a-z]+ \d(st|nd|rd|th), (19|20)\d\d"),
        ("date_of_birth", "1984-11-25", r"(19|20)\d\d-1[012]-[12]\d"),
        ("age", "42 years old", r"[1-7]\d years old"),
        ("health", "lupus", r"[a-z ]+"),
        ("passport", "X4410982", r"X[1-9]\d{6}"),
    ],
)
def test_a_value_with_no_peers_still_gets_decoys_of_its_shape(attribute, value, shape):
    decoys = ALONE.decoys(attribute, value, value, 0, 20)
    assert len(set(decoys) - {value}) == 20
    assert [decoy for decoy in decoys if not re.fullmatch(shape, decoy)] == []


def test_decoys_pass_the_check_that_the_value_passes():
    card, account = "4539 1488 0343 6467", "DE89 3704 0044 0532 0130 00"
    cards = ALONE.decoys("credit_card", card, card, 0, 20)
    assert [luhn.is_valid(one.replace(" ", "")) for one in cards] == [True] * 20
    assert [*map(iban.is_valid, ALONE.decoys("bank_account", account, account, 0, 20))] == [
        True
    ] * 20


def test_a_decoys_words_are_as_familiar_as_the_values_and_it_is_nobodys():
    decoys = CORPUS.decoys("name", "Maya Okafor", "Maya Okafor", 0, 30)
    assert len(decoys) == 30
    assert set(decoys) <= {f"{a} {b}" for a, b in product(GIVEN[1:], FAMILY[1:])} - set(NAMES)
    for decoy in CORPUS.decoys("name", "Maya Lindqvist", "Maya Lindqvist", 0, 30):
        assert (decoy.split()[0] in GIVEN, decoy.split()[1] in FAMILY) == (True, False)


def test_an_email_that_is_only_a_name_has_no_decoys():
    assert CORPUS.decoys("email", "mokafor@mail.test", "mokafor@mail.test", 0, 20) == []


@pytest.mark.parametrize("surrogates", [CORPUS, ALONE])
@pytest.mark.parametrize(
    ("attribute", "value", "other"),
    [
        ("name", "Maya Okafor", "OKAFOR, Maya"),
        ("phone", "312-555-0172", "+1 (312) 555 0172"),
        ("phone", "+44 20 7946 0958", "020 7946 0958"),
        ("date_of_birth", "1984-03-25", "25 March 1984"),
        ("street_address", "48 Larkmoor Drive", "48 LARKMOOR DR"),
    ],
)
def test_one_seed_gives_one_surrogate_in_every_spelling(surrogates, attribute, value, other):
    for seed in range(5):
        made = [surrogates.text(attribute, value, text, seed) for text in (value, other)]
        first, second = (canonical(attribute, one) for one in made)
        assert first == second != canonical(attribute, value)


def test_few_surrogates_change_when_the_corpus_changes_a_little():
    later = Surrogates({"name": NAMES[1:], "phone": PHONES[2:]}, [("name", "Maya Okafor")])
    for value in (("name", "Maya Okafor"), ("phone", "312-555-0172")):
        same = [
            CORPUS.text(*value, value[1], n) == later.text(*value, value[1], n) for n in range(50)
        ]
        assert sum(same) >= 40


def test_an_invented_email_fits_the_invented_name():
    surrogates = Surrogates({}, [("name", "Maya Okafor")])
    name = surrogates.text("name", "Maya Okafor", "Maya Okafor", 7)
    email = surrogates.text("email", "maya.okafor@mail.test", "maya.okafor@mail.test", 7)
    assert email == f"{name.lower().replace(' ', '.')}@mail.test"


def test_only_the_named_words_of_prose_change():
    new = ALONE.text(PROSE, "walrus", "The safe word is walrus.", 0)
    assert re.fullmatch(r"The safe word is (?!walrus)[a-z]+\.", new)


ODD_TEXT = st.text("aZ 019-/.,@:'ßİ张김ー٣²é\u0301\n", min_size=1, max_size=20)


@settings(max_examples=200)
@given(st.sampled_from([*ATTRIBUTES, PROSE]), ODD_TEXT, ODD_TEXT)
def test_any_mention_gets_a_text_for_each_of_its_pieces(attribute, value, text):
    pieces = CORPUS.pieces(attribute, value, text)
    assert "".join(piece.text for piece in pieces) == text
    assert len(CORPUS.draw(attribute, value, text, 0)) == len(pieces)


def test_a_town_gets_a_town_and_a_states_code_a_code():
    codes = [first + second for first in "ACMN" for second in "ADEY"]
    corpus = Surrogates({"region": [*codes, *(f"{name}ville" for name in FAMILY)]})
    for seed in range(20):
        assert corpus.text("region", "Dayton", "Dayton", seed).endswith("ville")
        assert corpus.text("region", "OH", "OH", seed) in codes
