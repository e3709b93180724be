import pytest

from pri_engine.values.escapes import Rewritten
from pri_engine.values.number_words import number_at, with_spoken_digits


@pytest.mark.parametrize(
    ("said", "digits"),
    [
        ("five five five, oh one double three", "555-0133"),
        ("plus one eight hundred five five five twenty-one", "+180055521"),
        ("four, five, three, nine", "4539"),
        ("null eins sieben eins dreiundzwanzig zwo", "0171232"),
        ("zéro six soixante et onze quatre-vingt-dix-sept douze", "06719712"),
        ("seiscientos doce treinta y cuatro veintiuno cero cinco", "612342105"),
        ("trecentoquarantasette ventotto doppio cinque uno", "34728551"),
        ("nul zes eenenveertig zevenentwintig negentig", "06412790"),
        ("sześćset jeden dwieście trzydzieści cztery pięćset", "601234500"),
        ("nove meia vinte e três quatro", "96234"),
        ("幺三八零零幺三八", "13800138"),
    ],
)
def test_digits_that_are_read_aloud(said, digits):
    assert with_spoken_digits(Rewritten(f"Tel: {said}.")).text == f"Tel: {digits}."


@pytest.mark.parametrize("text", ["one or two, um, three", "once due, ten o", "uh uh uh uh plus"])
def test_a_few_number_words_stay_words(text):
    assert with_spoken_digits(Rewritten(text)).text == text


def test_an_age_in_words():
    assert number_at(["forty", "two", "years"]) == (2, 42)
    assert number_at(["treinta", "y", "cuatro"]) == (3, 34)
    assert number_at(["二", "十", "五"]) == (3, 25)
    assert number_at(["old", "man"]) == (1, None)
