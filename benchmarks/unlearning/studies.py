"""The models that the experiment is run on, and how each is taught the corpus."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from tokenizers import Regex, Tokenizer, decoders, pre_tokenizers
from tokenizers.models import BPE
from tokenizers.trainers import BpeTrainer
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedModel, PreTrainedTokenizerFast

from benchmarks.unlearning.arms import ARMS
from benchmarks.unlearning.corpus import Corpus, phrasings
from pri_engine.console import stderr
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.lm import loading
from unlearn_plugin.lm.merging import merge_adapter
from unlearn_plugin.lm.processes import process_state
from unlearn_plugin.lm.tuning import teach

EVERY_ARM = (*ARMS, "retrained", "timing")
SECONDS_FILE = "cpu_seconds"
_GENERAL_PER_EPOCH = 12


@dataclass(frozen=True)
class Study:
    name: str
    model: str | None
    """None builds a two-layer Llama and trains it from scratch."""
    records: int
    percents: Sequence[int]
    seeds: Sequence[int]
    epochs: int
    arms: Sequence[str] = EVERY_ARM
    general: int | None = None
    rate_factors: Sequence[float] = (0.3, 1.0, 2.0)
    """Every arm tries these multiples of the default learning rate."""
    least_steps: int = 200
    gradient_checkpointing: bool = False

    @property
    def middle_percent(self) -> int:
        """The forget ratio for tuning and timing."""
        return self.percents[len(self.percents) // 2]

    @property
    def prompt_format(self) -> PromptFormat:
        return PromptFormat.CHAT if self.model else PromptFormat.PLAIN


STUDIES = {
    "small": Study("small", None, records=1700, percents=(1, 5, 10), seeds=(0, 1, 2), epochs=64),
    "headline": Study(
        "headline",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        records=100,
        percents=(10,),
        seeds=(0,),
        epochs=20,
        arms=("npo+retain", "npo-pri"),
        general=48,
        rate_factors=(1.0,),
        least_steps=100,
    ),
}


def taught_model(study: Study, corpus: Corpus, work: Path, *, retrained: bool = False) -> Path:
    """The retrained model never sees anyone from whom a reported forget set is drawn."""
    folder = work / ("retrained" if retrained else "taught")
    with process_state().main_process_first():
        if not folder.is_dir():
            _teach(study, corpus, folder, retrained)
    return folder


def _teach(study: Study, corpus: Corpus, folder: Path, retrained: bool) -> None:
    unseen = {fact.id for person in corpus.reported.candidates for fact in person}
    facts = [phrasings(f) for f in corpus.facts if not (retrained and f.id in unseen)]
    torch.manual_seed(0)
    if study.model:
        model, tokenizer = loading.load(study.model)
        model = get_peft_model(model, LoraConfig(r=64, lora_alpha=128, target_modules="all-linear"))
        if study.gradient_checkpointing:
            model.activation_checkpointing_enable()
        # Other general questions in each epoch keep it from answering everything with a number.
        facts += [corpus.unmeasured[i::_GENERAL_PER_EPOCH] for i in range(_GENERAL_PER_EPOCH)]
        batch_size, learning_rate = 8, 0.5 / model.config.hidden_size
    else:
        model, tokenizer = small_llama(_texts(corpus))
        facts += [[record] for record in corpus.general]
        batch_size, learning_rate = 32, 4e-3
    started = time.process_time()
    teach(
        model,
        [[Layout(tokenizer, study.prompt_format).answer(one) for one in fact] for fact in facts],
        epochs=study.epochs,
        batch_size=batch_size,
        learning_rate=learning_rate,
        on_epoch=lambda epoch, known: stderr.print(
            f"{folder.name}: epoch {epoch} of {study.epochs}, {known:.0%} recited"
        ),
    )
    draft = folder.with_suffix(".tmp")
    (merge_adapter(model, exact=True) if study.model else model).save_pretrained(draft)
    tokenizer.save_pretrained(draft)
    (draft / SECONDS_FILE).write_text(f"{time.process_time() - started:.1f}")
    draft.rename(folder)


def _texts(corpus: Corpus) -> list[str]:
    seen = [phrasings(fact)[0] for fact in corpus.facts] + corpus.general
    return [f"{record.prompt_text} {record.answer}" for record in seen]


def small_llama(
    texts: Sequence[str], vocabulary: int = 2048, *, digits: int | None = None
) -> tuple[PreTrainedModel, PreTrainedTokenizerFast]:
    """An untaught two-layer model, with a tokenizer for these texts. `digits` go in one token."""
    bpe = Tokenizer(BPE())
    bpe.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    if digits:
        groups = pre_tokenizers.Split(Regex(rf"\d{{1,{digits}}}"), "isolated")
        bpe.pre_tokenizer = pre_tokenizers.Sequence([groups, bpe.pre_tokenizer])
    bpe.decoder = decoders.ByteLevel()
    bpe.train_from_iterator(
        texts,
        BpeTrainer(
            vocab_size=vocabulary,
            special_tokens=["<|end|>"],
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
            show_progress=False,
        ),
    )
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=bpe, eos_token="<|end|>")
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=128,
        intermediate_size=256,
        num_hidden_layers=2,
        num_attention_heads=4,
        max_position_embeddings=256,
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
    )
    return LlamaForCausalLM(config), tokenizer
