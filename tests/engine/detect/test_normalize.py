import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pri_engine.detect.normalize import normalized
from pri_engine.detect.passage import Passage

SENTENCE = "Zoë Müller's SSN is 536-22-1487 and her phone is (312) 555-0172."
DISGUISES = {
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "zero-width spaces": "\u200b".join,
    "soft hyphens": lambda text: text.replace("l", "l\u00ad", 1),
    "en dashes": lambda text: text.replace("-", "–"),
    "curly apostrophes": lambda text: text.replace("'", "’"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "full width": lambda text: text.translate({c: c + 0xFEE0 for c in range(0x21, 0x7F)}),
    "terminal colours": lambda text: text.replace("ü", "\x1b[1;31mü\x1b[0m").replace(
        "22", "\x1b[1m22"
    ),
    "JSON escapes": lambda text: text.replace("ë", "\\u00eb").replace("ü", "\\u00fc"),
}


@pytest.mark.parametrize("disguise", DISGUISES.values(), ids=DISGUISES)
def test_a_disguise_hides_nothing_and_offsets_point_into_the_original(found, disguise):
    values = {"name": "Zoë Müller", "us_ssn": "536-22-1487", "phone": "(312) 555-0172"}
    assert set(found("İ😀\r\n" + disguise(SENTENCE))) == {
        (attribute, disguise(value)) for attribute, value in values.items()
    }


@given(st.text(st.characters() | st.sampled_from("İ\\nu0130e\u0301\u200b\r\nﬁ")))
def test_every_character_maps_back_in_order(text):
    plain = normalized(text)
    spans = [plain.original_span(i, i + 1) for i in range(len(plain.text))]
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert len(Passage(text).lower) == len(plain.text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\x00", "\x00"),
        ("\x1b[1;31m", "\x1b[0m"),
        ("\x1b[2K", "\x1b[K"),
        (r"\u001b[32m", r"\u001b[0m"),
        (r"\033[32m", r"\033[0m"),
    ],
)
def test_terminal_codes_and_control_characters_hide_no_value(found, before, after):
    values = {"passport": "X4821907", "name": "Maya Okafor", "password": "Tulip82x"}
    text = "\n".join(f"{key}:{before}{value}{after}" for key, value in values.items())
    assert {value for _, value in found(text)} == set(values.values())
