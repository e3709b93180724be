import pytest

from pri_engine.attributes import ATTRIBUTES
from pri_engine.detect.lexicon import TAGS, further_languages, phrase_tree, stem
from pri_engine.detect.passage import Passage
from pri_engine.ownership.wording import RELATION

OTHER_KINDS = {"person", "other", "vague", "date", "login", "credentials", "access_code"}
OTHER_KINDS |= {"state_id", "address", "home_address"}


def phrases(node, tokens=()):
    for token, below in node.items():
        if token == TAGS:
            yield tokens, below
        else:
            yield from phrases(below, (*tokens, token))


@pytest.mark.parametrize("code", [None, *further_languages()])
def test_every_tag_names_a_known_attribute(code):
    tags = {tag for _, tags in phrases(phrase_tree(code)) for tag in tags if ":" in tag}
    assert {tag.partition(":")[2] for tag in tags} <= {*ATTRIBUTES, *OTHER_KINDS}


def test_every_listed_phrase_can_be_matched():
    for tokens, tags in phrases(phrase_tree()):
        passage = Passage(" ".join(tokens))
        if not passage.languages:  # the key "partid" is also a Spanish stem
            assert passage.tags_at(0) == tags, tokens


def test_a_longer_phrase_hides_the_phrases_inside_it():
    assert set(Passage("email address").tagged) == {"label:email"}


@pytest.mark.parametrize(
    ("text", "languages"),
    [
        ("My son has a tin of pans in the van.", ()),
        ("Ludwig van Beethoven wrote nine of them.", ()),
        ("Ich habe die Rechnung nie bekommen.", ()),
        ("Vivo sin coche desde hace un año.", ("es",)),
        ('{"id": 4, "created": "today", "cognome": "Rossi"}', ("it",)),
        ("You are a helpful assistant. Je voudrais annuler ma commande.", ("fr",)),
        ("Ik heb een vraag. Nie mam jeszcze faktury.", ("nl", "pl")),
    ],
)
def test_a_languages_lists_apply_only_where_it_is_written(text, languages):
    assert Passage(text).languages == languages


def test_the_texts_own_language_says_what_a_word_means():
    assert "label:national_id" in Passage("What is your SIN?").tagged
    assert "label:national_id" not in Passage("Llegó sin la factura.").tagged


@pytest.mark.parametrize("form", ["cukrzyca", "cukrzycę", "cukrzycą", "cukrzycy", "CUKRZYCE"])
def test_a_phrase_is_found_in_any_inflection_and_without_accents(form):
    assert "term:health" in Passage(f"To jest {form}").tagged


@pytest.mark.parametrize(
    ("code", "forms"),
    [
        ("fr", "musulman musulmane musulmans musulmanes"),
        ("fr", "chrétien chrétienne chretiennes"),
        ("fr", "antillais antillaise antillaises"),
        ("es", "musulmán musulmana musulmanes"),
        ("it", "diabetico diabetica diabetiche diabetici"),
        ("pt", "chinês chinesa chineses"),
        ("nl", "marokkaans marokkaanse"),
        ("pl", "katolicki katolicka katolickiej katolickiego"),
    ],
)
def test_the_forms_of_a_word_share_a_stem(code, forms):
    assert len({stem(code, form) for form in forms.split()}) == 1


def test_words_that_only_start_alike_keep_apart():
    assert stem("fr", "grossesse") != stem("fr", "grosses")


@pytest.mark.parametrize("text", ["my granny", "ma belle-sœur", "meine Schwägerin", "我的男朋友"])
def test_detection_and_ownership_know_the_same_relatives(text):
    assert "relative" in Passage(text).tagged
    assert RELATION.fullmatch(text)
