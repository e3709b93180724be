import pytest
from peft import LoraConfig, get_peft_model

from pri_engine import InputError
from pri_engine.records import to_record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.likelihood import score_tokens


def test_an_adapter_folder_loads_as_merged_weights(model, teach, tokenizer, tmp_path):
    row = {"question": "Who?", "answer": "Nobody."}
    adapted = teach([row], get_peft_model(model, LoraConfig(target_modules="all-linear")), steps=5)
    adapted.save_pretrained(tmp_path)
    loaded, _ = loading.load(tmp_path)
    example = Layout(tokenizer).answer(to_record(row))
    merged, apart = (score_tokens(one, [example])[0].logprobs for one in (loaded, adapted))
    assert not any("lora" in name for name in loaded.state_dict())
    assert merged.allclose(apart, atol=1e-3)


@pytest.mark.parametrize(("name", "message"), [("typo", "no such model"), ("", "cannot be loaded")])
def test_a_folder_without_a_model_is_an_input_error(name, message, tmp_path):
    with pytest.raises(InputError, match=message):
        loading.load(tmp_path / name)


def test_no_kernel_is_fetched_from_the_hub(taught):
    assert not loading.load(taught)[0].use_kernels
