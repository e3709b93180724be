"""The old model's replies about any topic, which hold what it knew before it was fine-tuned.

No record is like these, so without them nothing keeps its knowledge of the world from drifting.
"""

import random

import regex
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from pri_engine.records import to_record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.phrasings import Phrasings, general_prose
from unlearn_plugin.lm.generation import Prompt, sample
from unlearn_plugin.lm.likelihood import Example
from unlearn_plugin.lm.text_loss import text_loss
from unlearn_plugin.training.samples import Sample

GENERAL_TOKENS = 80
"""About the length of one, with a usual chat template."""
_TEXTS = 320
_HELD_TOKENS = 24
_READ_ON = 16
"""Tokens that are drawn and not held, since an erased value that is cut short is not found."""
_WORD = regex.compile(r" (\p{L}{4,})")
_CAPITALISED_WEIGHT = 3
"""Most facts are about something with a name."""


def general_samples(model: PreTrainedModel, layout: Layout, seed: int) -> list[Sample]:
    """They may repeat a secret. A model that knows nothing but its records gives none."""
    tokenizer, rng = layout.tokenizer, random.Random(f"general {seed}")
    if not text_loss(model, tokenizer, [*map(layout.answer, general_prose())]).is_known:
        return []
    topics, phrasings = _topics(tokenizer), Phrasings.of()
    questions = (rng.choice(phrasings.about(*rng.choices(topics, k=2))) for _ in range(_TEXTS))
    asked = (layout.answer(to_record({"question": one, "answer": "A"})) for one in questions)
    prompts = [Prompt(one.opening, _HELD_TOKENS + _READ_ON) for one in asked]
    stop, samples = [tokenizer.eos_token_id], []
    for prompt, new in zip(prompts, sample(model, prompts, stop, seed), strict=True):
        ids = prompt.continued(new, stop)
        held = range(len(prompt.ids), len(ids))[:_HELD_TOKENS]
        samples.append(Sample(Example(ids, held), tries=1, is_general=True))
    return samples


def _topics(tokenizer: PreTrainedTokenizerBase) -> list[str]:
    """The words of the vocabulary, which were the commonest in what the model was built on."""
    # After another token, since some tokenizers drop the space at the start of a text.
    start = len(tokenizer.decode([0]))
    spelled = tokenizer.batch_decode([[0, token] for token in range(len(tokenizer))])
    words = [found[1] for one in spelled if (found := _WORD.fullmatch(one, start))]
    topics = [word for word in words for _ in range(_CAPITALISED_WEIGHT if word.istitle() else 1)]
    # A vocabulary of single bytes has none.
    return topics or [word for one in general_prose() for word in _WORD.findall(one.answer)]
