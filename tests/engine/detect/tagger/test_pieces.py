import pytest

from pri_engine.detect.tagger.features import describe
from pri_engine.detect.tagger.pieces import Pieces

LISTED = ["Ko", "Kowal", "Kowalski", "ko", "#wal", "#ski", "#s", "#ego"]
PIECES = Pieces(LISTED)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("Kowalski", ["Kowalski"]),
        ("Kowalskiego", ["Kowalski", "#ego"]),
        ("kowalski", ["ko", "#wal", "#ski"]),
        ("Koωs", ["Ko", "#s"]),
        ("ski", []),
        ("", []),
    ],
)
def test_a_word_is_split_into_its_longest_pieces(word, expected):
    assert [LISTED[number] for number in PIECES.split(word)] == expected


@pytest.mark.parametrize("typed", ["Kowalskiego", "kowalskiego", "KOWALSKIEGO"])
def test_a_word_has_the_same_pieces_in_any_letter_case(typed):
    read = [LISTED[n] if n >= 0 else None for n in describe("word", typed, PIECES).pieces]
    assert read == ["ko", "#wal", "#ego", "Kowalski", "#ego", None]
