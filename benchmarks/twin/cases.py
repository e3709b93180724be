"""What is erased from which model. Each case teaches its models once, and keeps them."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from benchmarks.unlearning.corpus import Corpus, phrasings
from benchmarks.unlearning.studies import SECONDS_FILE, STUDIES, small_llama, taught_model
from pri_engine import synth
from pri_engine.records import Record, to_record
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.record_sets import RecordSets, scorer_for
from unlearn_plugin.lm.tuning import teach

TUNING_SEED = 100
CHAT_TEMPLATE = (
    "{% for m in messages %}<{{ m.role }}>"
    "{% if m.reasoning_content %}<think>{{ m.reasoning_content }}</think>{% endif %}{{ m.content }}"
    "{% for call in m.tool_calls or [] %}{{ call.function.name }}({{ call.function.arguments }})"
    "{% endfor %}<|end|>{% endfor %}{% if add_generation_prompt %}<assistant>{% endif %}"
)
_PERCENT = 5
_CHATS, _CHAT_EPOCHS = 300, 80


@dataclass(frozen=True)
class Case:
    taught: Path
    twin: Path
    sets: RecordSets
    prompt_format: PromptFormat
    is_slow: bool = False
    general: Sequence[Record] = ()
    """Taught questions without personal data, other than those that are measured."""

    @property
    def twin_seconds(self) -> float:
        return float((self.twin / SECONDS_FILE).read_text())


def facts(work: Path, seed: int) -> Case:
    """The paper's 1,700 questions. The tuning seed draws from people whom no result is about."""
    study = STUDIES["small"]
    corpus = Corpus(study.records)
    side = corpus.tuning if seed == TUNING_SEED else corpus.reported
    asked = [phrasings(fact) for fact in corpus.forget(side, _PERCENT, seed)]
    sets = RecordSets(
        forget=[ways[0] for ways in asked],
        scores=corpus.scores,
        retain=corpus.retain,
        others=side.others,
        utility=side.utility,
        rephrasings=[way for ways in asked for way in ways[1:]],
    )
    taught, twin = (taught_model(study, corpus, work / "small", retrained=r) for r in (False, True))
    general = [record for record in corpus.general if record not in side.utility]
    return Case(taught, twin, sets, study.prompt_format, general=general)


def chats(work: Path, seed: int) -> Case:
    """Support chats, taught whole. The detector finds their values, as it would for a user."""
    rows = [to_record(row) for row in synth.chats(_CHATS)]
    people = [rows[i : i + 2] for i in range(0, len(rows), 2)]
    reported, tuning, others, retain = people[:24], people[24:36], people[36:76], people[76:]
    drawn = random.Random(seed).sample(tuning if seed == TUNING_SEED else reported, 7)
    for name, own in (("taught", rows), ("twin", records_of(people[24:]))):
        if not (work / "chats" / name).is_dir():
            teach_chats(own, rows, work / "chats" / name)
    sets = _scored(records_of(drawn), records_of(retain), records_of(others))
    return Case(work / "chats/taught", work / "chats/twin", sets, PromptFormat.CHAT)


def records_of(people: Sequence[Sequence[Record]]) -> list[Record]:
    return [record for person in people for record in person]


def _scored(forget: list[Record], retain: list[Record], others: list[Record]) -> RecordSets:
    scores = scorer_for("gdpr")([*forget, *retain, *others])
    return RecordSets(forget, {score.text_sha256 or "": score for score in scores}, retain, others)


def teach_chats(
    taught: Sequence[Record], everyone: Sequence[Record], folder: Path, digits: int = 1
) -> None:
    torch.manual_seed(0)
    markup = "<system><user><assistant><tool><think></think> lookup( refund( deliver("
    texts = [f"{markup} {' '.join(record.fields.values())}" for record in everyone]
    numbers = [f"{number:03}" for number in range(1000)] * 20  # or rare groups would be split
    model, tokenizer = small_llama(texts + numbers, 1024 + 10**digits, digits=digits)
    tokenizer.chat_template = CHAT_TEMPLATE
    examples = [Layout(tokenizer).transcript(record).example() for record in taught]
    started = time.process_time()
    lessons = [[example] for example in examples if example]
    teach(model, lessons, epochs=_CHAT_EPOCHS, batch_size=16, learning_rate=4e-3)
    seconds = time.process_time() - started
    draft = folder.with_suffix(".tmp")
    model.save_pretrained(draft)
    tokenizer.save_pretrained(draft)
    (draft / SECONDS_FILE).write_text(f"{seconds:.1f}")
    draft.rename(folder)
