"""Tiny random models of each family, and the commands run in this process."""

import pytest
import torch
import transformers as hf
from peft import LoraConfig, get_peft_model

from unlearn_plugin.cli import main
from unlearn_plugin.commands import delivery
from unlearn_plugin.evaluation import asking, names, plan, relearning
from unlearn_plugin.training import samples

SIZES = {
    "hidden_size": 64,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "max_position_embeddings": 256,
}
HEADS = SIZES | {"head_dim": 32}
EXPERTS = {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
HYBRID = HEADS | {
    "layer_types": ["linear_attention", "full_attention"],
    "linear_key_head_dim": 8,
    "linear_value_head_dim": 8,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 2,
}
STATE_SPACE = HEADS | {
    "mamba_d_ssm": 64,
    "mamba_n_heads": 4,
    "mamba_d_head": 16,
    "mamba_d_state": 8,
    "mamba_chunk_size": 16,
}
VISION = {"hidden_size": 16, "intermediate_size": 16}
QWEN_VISION = VISION | {"depth": 1, "num_heads": 2, "out_hidden_size": 64}
SIGLIP = VISION | {"num_hidden_layers": 1, "num_attention_heads": 2, "image_size": 32}

# Model type, the text part's config, and the vision tower's.
FAMILIES = {
    "llama": ("llama", SIZES, None),
    "qwen": ("qwen2", SIZES | {"tie_word_embeddings": True}, None),
    "qwen-thinking": ("qwen3", HEADS, None),
    "qwen-moe": ("qwen3_moe", HEADS | EXPERTS, None),
    "qwen-multimodal": ("qwen3_5", HYBRID, QWEN_VISION),
    "gemma": ("gemma2", HEADS | {"sliding_window": 16, "final_logit_softcapping": 0.5}, None),
    "gemma-multimodal": ("gemma3", HEADS | {"sliding_window": 16}, SIGLIP),
    "mistral": ("mistral", SIZES | {"sliding_window": 16}, None),
    "falcon-hybrid": ("falcon_h1", STATE_SPACE, None),
    "phi": ("phi3", SIZES, None),
    "gpt2": ("gpt2", {"n_embd": 64, "n_layer": 2, "n_head": 2, "n_positions": 256}, None),
}
PADDING_ROWS = 32


@pytest.fixture(autouse=True)
def _no_garbage_collection(monkeypatch):
    monkeypatch.setattr("gc.collect", lambda: 0)  # a third of a second each time, with torch loaded


@pytest.fixture(params=FAMILIES)
def family(request):
    return request.param


@pytest.fixture(scope="session")
def build(tokenizer):
    """build(family, **config) is a random model. Its vocabulary is padded, as most are."""

    def build(family="llama", **changes):
        kind, text, vision = FAMILIES[family]
        text = text | {
            "vocab_size": len(tokenizer) + PADDING_ROWS,
            "bos_token_id": None,
            "eos_token_id": tokenizer.eos_token_id,
            "pad_token_id": tokenizer.pad_token_id,
            **changes,
        }
        torch.manual_seed(0)
        if not vision:
            return hf.AutoModelForCausalLM.from_config(hf.AutoConfig.for_model(kind, **text)).eval()
        config = hf.AutoConfig.for_model(kind, text_config=text, vision_config=vision)
        return hf.AutoModelForImageTextToText.from_config(config).eval()

    return build


@pytest.fixture(scope="session")
def adapt():
    """adapt(model, **lora) wraps the model in an adapter that changes its logits."""

    def adapt(model, **options):
        options = {"target_modules": ["q_proj", "v_proj", "down_proj"]} | options
        adapted = get_peft_model(model, LoraConfig(**options))
        with torch.no_grad():
            for parameter in adapted.parameters():
                if parameter.requires_grad:
                    parameter.add_(torch.randn_like(parameter), alpha=0.05)
        return adapted.eval()

    return adapt


@pytest.fixture(scope="session")
def logits():
    def logits(model):
        with torch.no_grad():
            return model(input_ids=torch.arange(5, 300, 7)[None]).logits

    return logits


@pytest.fixture
def short_replies(monkeypatch):
    """A random model never ends a reply, and four tokens use its cache as well as forty."""
    generate = asking.generate

    def shortened(model, prompts, *rest):
        return generate(model, [one._replace(limit=min(one.limit, 4)) for one in prompts], *rest)

    monkeypatch.setattr(asking, "generate", shortened)


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path, facts, write_rows, write_scores):
    """cli(command, *arguments) on two people's SSNs gives the exit code and what was printed."""
    monkeypatch.setattr(delivery, "needs_unlearning", lambda _: True)  # random models leak nothing
    monkeypatch.setattr(relearning, "STEPS", 2)
    monkeypatch.setattr(relearning, "RATES", relearning.RATES[:1])
    monkeypatch.setattr(names, "_DRAWS", 30)
    monkeypatch.setattr(samples, "_MOST_SAMPLES", 4)
    for thoroughness in ("quick", "full"):
        monkeypatch.setitem(plan.EFFORT, thoroughness, plan.Effort(1, 1, 2, 19, strangers=1))
    data = {
        "--forget": write_rows(tmp_path / "forget.jsonl", facts[0:4:2]),
        "--retain": write_rows(tmp_path / "retain.jsonl", facts[4:8]),
        "--scores": write_scores(tmp_path / "scores.jsonl", facts),
        "--utility": write_rows(tmp_path / "utility.jsonl", [{"question": "Hi?", "answer": "Hi."}]),
        "--out": tmp_path / "out",
    }

    def cli(command, *arguments):
        given = [part for pair in data.items() if pair[0] not in arguments for part in pair]
        monkeypatch.setattr("sys.argv", ["pri-unlearn", command, *map(str, [*given, *arguments])])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, " ".join("".join(capsys.readouterr()).split())

    return cli
