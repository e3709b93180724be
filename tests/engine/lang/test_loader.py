import re

import pytest

from pri_engine import lang


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for code, pets in (
        ("aa", "# Pets.\n[pet furry]\nbig| cat|dog\n[pet]\neel"),
        ("bb", "[pet]\nç."),
    ):
        (tmp_path / code).mkdir()
        (tmp_path / code / "language.toml").write_text("")
        (tmp_path / code / "pets.txt").write_text(pets, encoding="utf-8")
    (tmp_path / "bb" / "sounds.toml").write_text("cat = 'miau'")
    monkeypatch.setattr(lang, "FOLDER", tmp_path)
    monkeypatch.setattr(lang, "codes", lang.codes.__wrapped__)


def test_a_topic_is_read_in_every_language_or_in_one(folder):
    assert lang.words("pets", "furry") == {"cat", "dog", "big cat", "big dog"}
    assert lang.words("pets", "pet") - lang.words("pets", "furry") == {"eel", "ç."}
    assert lang.words("pets", "pet", code="bb") == {"ç."}
    assert lang.tables("sounds") == {"bb": {"cat": "miau"}}


def test_a_pattern_matches_the_longest_entry_and_nothing_else(folder):
    assert re.findall(lang.pattern("pets", "pet"), "a big\ncat, ça, ç.") == ["big\ncat", "ç."]
    assert not re.search(lang.pattern("pets", "furry", code="bb"), "cat")


def test_a_misspelt_topic_or_tag_is_an_error_and_no_empty_list(folder):
    with pytest.raises(LookupError, match=r"pest\.txt"):
        lang.words("pest", "pet")
    with pytest.raises(LookupError, match="fury"):
        lang.words("pets", "fury")
