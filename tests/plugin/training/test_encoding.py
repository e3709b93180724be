import copy

import pytest
from peft import LoraConfig, get_peft_model
from unlearn_plugin.encoding import PromptFormat, choose_format, encode

from pri_engine.errors import InputError
from pri_engine.records import Turn, to_record
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.likelihood import answer_logprobs

QUESTION = [Turn("user", "What is Maya Okafor's SSN?")]


@pytest.mark.parametrize("prompt_format", PromptFormat)
@pytest.mark.parametrize(
    "answer", ["It is 536-22-1487.", "  \n号码是536-22-1487，好 ", "536-22-1487"]
)
def test_offsets_find_the_value_in_every_format(prompt_format, answer, tokenizer):
    encoded = encode(tokenizer, QUESTION, answer, prompt_format)
    start = answer.index("536")
    value = [encoded.answer_ids[i] for i in encoded.tokens_in(start, start + 11)]
    assert tokenizer.decode(value).strip() == "536-22-1487"
    assert "536" not in tokenizer.decode(encoded.lead_in(start))
    assert encoded.answer_ids[-1] == tokenizer.eos_token_id


def test_a_word_that_merges_with_the_prompts_space_stays_in_the_answer(tokenizer):
    encoded = encode(tokenizer, [Turn("user", "Her name ")], "is", PromptFormat.JOINED)
    assert tokenizer.decode(encoded.answer_ids) == " is<|end|>"


def test_an_answer_that_the_prompt_repeats_is_found_in_the_reply(tokenizer):
    turns = [Turn("user", "Say yes"), Turn("assistant", "yes"), Turn("user", "yes")]
    encoded = encode(tokenizer, turns, "yes", PromptFormat.CHAT)
    assert tokenizer.decode(encoded.answer_ids) == "yes<|end|>"
    assert tokenizer.decode(encoded.prompt_ids).count("yes") == 3


def test_chat_without_a_template_is_an_error(tokenizer):
    bare = copy.deepcopy(tokenizer)
    bare.chat_template = None
    with pytest.raises(InputError, match="no chat template"):
        encode(bare, QUESTION, "No.", PromptFormat.CHAT)


@pytest.mark.parametrize("taught_as", [PromptFormat.CHAT, PromptFormat.LINES])
def test_the_format_that_was_taught_is_found(taught_as, teach, tokenizer, facts):
    model = teach(facts[:4], prompt_format=taught_as, steps=50)
    assert choose_format(model, tokenizer, [to_record(row) for row in facts[:4]]) is taught_as


def test_an_adapter_folder_loads_as_merged_weights(model, teach, tokenizer, tmp_path):
    row = {"question": "Who?", "answer": "Nobody."}
    adapted = teach([row], get_peft_model(model, LoraConfig(target_modules="all-linear")), steps=5)
    adapted.save_pretrained(tmp_path)
    loaded, _ = loading.load(tmp_path)
    example = [encode(tokenizer, [Turn("user", "Who?")], "Nobody.", PromptFormat.CHAT)]
    assert not any("lora" in name for name in loaded.state_dict())
    assert answer_logprobs(loaded, example)[0].allclose(
        answer_logprobs(adapted, example)[0], atol=1e-3
    )


@pytest.mark.parametrize(("name", "message"), [("typo", "no such model"), ("", "cannot be loaded")])
def test_a_folder_without_a_model_is_an_input_error(name, message, tmp_path):
    with pytest.raises(InputError, match=message):
        loading.load(tmp_path / name)
