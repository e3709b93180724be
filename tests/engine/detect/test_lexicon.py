from pri_engine.attributes import ATTRIBUTES
from pri_engine.detect.lexicon import TAGS, phrase_tree
from pri_engine.detect.passage import Passage

OTHER_KINDS = {"person", "other", "vague", "date", "login", "credentials", "access_code"}
OTHER_KINDS |= {"state_id", "address", "home_address"}


def phrases(node, tokens=()):
    for token, below in node.items():
        if token == TAGS:
            yield tokens, below
        else:
            yield from phrases(below, (*tokens, token))


def test_every_tag_names_a_known_attribute():
    tags = {tag for _, tags in phrases(phrase_tree()) for tag in tags if ":" in tag}
    assert {tag.partition(":")[2] for tag in tags} <= {*ATTRIBUTES, *OTHER_KINDS}


def test_every_listed_phrase_can_be_matched():
    for tokens, tags in phrases(phrase_tree()):
        assert Passage(" ".join(tokens)).tags_at(0) == tags, tokens


def test_a_longer_phrase_hides_the_phrases_inside_it():
    assert set(Passage("email address").tagged) == {"label:email"}
