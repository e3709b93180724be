import sys

import pytest

from pri_engine.detect import Scanner
from pri_engine.detect.base import BUILT_IN, DetectorWarning
from pri_engine.errors import InputError

# The test models take everyday words for names, so that the tagger finds none of them.
TAGS = ["O", "B-PER", "I-PER", "B-LOC"]
VOCABULARY = {"[PAD]": 0, "[UNK]": 0, "[CLS]": 0, "[SEP]": 0, "table": 1, "##cloth": 0, "corner": 2}
VOCABULARY |= {"spoons": 3}


def save_transformer(folder, tags):
    """A model with no layers, whose embeddings give each word its tag in VOCABULARY."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import BertConfig, BertForTokenClassification, PreTrainedTokenizerFast

    words = Tokenizer(models.WordPiece({word: i for i, word in enumerate(VOCABULARY)}))
    words.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    words.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=words, pad_token="[PAD]").save_pretrained(folder)
    model = BertForTokenClassification(
        BertConfig(
            vocab_size=len(VOCABULARY),
            hidden_size=4,
            num_hidden_layers=0,
            num_attention_heads=1,
            max_position_embeddings=32,
            id2label=dict(enumerate(tags)),
        )
    )
    embeddings = model.bert.embeddings
    with torch.no_grad():
        embeddings.word_embeddings.weight.copy_(torch.eye(4)[list(VOCABULARY.values())])
        embeddings.position_embeddings.weight.zero_()
        embeddings.token_type_embeddings.weight.zero_()
        model.classifier.weight.copy_(5 * torch.eye(4))
    model.save_pretrained(folder)


def save_spacy(folder):
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns(
        [{"label": "PERSON", "pattern": "tablecloth corner"}, {"label": "GPE", "pattern": "spoons"}]
    )
    pipeline.to_disk(folder)


@pytest.fixture(scope="module", params=["transformers", "spacy"])
def with_model(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    save_spacy(folder) if request.param == "spacy" else save_transformer(folder, TAGS)
    return Scanner(ner=str(folder))


def test_a_model_adds_a_name_that_the_built_in_detector_misses(found, with_model):
    text = "then tablecloth\u00a0corner left with SSN 536-22-1487"
    assert with_model.names == [BUILT_IN, "ner"]
    assert set(found(text)) == {("us_ssn", "536-22-1487")}
    assert {key: hit.detector for key, hit in found(text, with_model).items()} == {
        ("name", "tablecloth\u00a0corner"): "ner",
        ("us_ssn", "536-22-1487"): BUILT_IN,
    }


def test_long_text_is_read_to_its_end_and_no_name_is_cut_or_doubled(with_model):
    text = "".join("so " * (n % 7) + "tablecloth corner, " for n in range(600))
    (findings,) = with_model.scan([{"text": text}])
    assert [text[f.start : f.end] for f in findings] == ["tablecloth corner"] * 600


def test_records_of_a_batch_keep_their_own_findings(with_model):
    batch = [
        {"q": "so " * 50, "a": "tablecloth corner"},
        {"a": ""},
        {"a": "\ud800 tablecloth corner"},
    ]
    assert [[(f.field, f.start) for f in found] for found in with_model.scan(batch)] == [
        [("a", 0)],
        [],
        [("a", 2)],
    ]


def test_a_place_counts_only_as_someones_home(found, with_model):
    assert set(found("she lives in spoons", with_model)) == {("region", "spoons")}
    assert found("the capital is spoons", with_model) == {}


@pytest.mark.parametrize("label", ["PATIENT", "STAFF", "private_person"])
def test_other_models_words_for_a_person_are_names(found, tmp_path, label):
    save_transformer(tmp_path, ["O", f"B-{label}", f"E-{label}", "S-LOC"])
    assert set(found("so tablecloth corner", Scanner(ner=str(tmp_path)))) == {
        ("name", "tablecloth corner")
    }


def test_a_label_that_maps_to_nothing_is_named(tmp_path):
    save_transformer(tmp_path, ["O", "B-PER", "B-HOSP", "B-private_url"])
    with pytest.warns(DetectorWarning, match="are not scored: HOSP, private_url"):
        Scanner(ner=str(tmp_path))


def test_a_missing_model_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="cannot load this model"):
        Scanner(ner=str(tmp_path))
    with pytest.raises(InputError, match="python -m spacy download xx_core_none_sm"):
        Scanner(ner="xx_core_none_sm")


def test_a_model_that_knows_no_people_is_refused(tmp_path):
    save_transformer(tmp_path, ["NOUN", "VERB", "ADJ", "ADV"])
    with pytest.raises(InputError, match="labels no people or places"):
        Scanner(ner=str(tmp_path))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=r"\[ner\] extra"):
        Scanner(ner="some/model")
