"""Train the tagger, and write pri_engine/detect/tagger/weights.npz.

    pip install jieba torch
    python -m spacy download en_core_web_lg; and de_core_news_lg, and zh_core_web_md
    python -m tools.tagger FOLDER

FOLDER holds the sets that docs/model-card.md lists, as SET.train.jsonl. Nothing else in it is read.
"""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

from pri_engine.detect.tagger.network import WEIGHTS
from pri_engine.synth import generate
from tools.tagger.examples import Case, Mark, read_cases
from tools.tagger.generate import Generator
from tools.tagger.real import (
    NAMES_ONLY,
    read_real,
    small_talk,
    source_code,
    variants,
    with_odd_word,
)
from tools.tagger.training import TrainingSet, export, fit
from tools.tagger.vectors import WordKnowledge

_FUNCTIONS = 2000
_FACTS = 1700


def training_cases(real: list[Case], generated: int, seed: int) -> Iterator[tuple[Case, float]]:
    """Each case, and how often it is shown in an epoch."""
    rng = random.Random(seed)
    generator = Generator(rng, list(small_talk(real)))
    for case in real:
        is_english = case.id.startswith("en") and case.labelled == NAMES_ONLY
        yield case, 1.0 if is_english else 0.7
        for _ in range(3 if is_english else 1):
            yield from ((variant, 0.4) for variant in variants(case, rng, generator.draw))
    for _ in range(generated):
        case = generator.case()
        yield with_odd_word(case, rng, generator.draw) if rng.random() < 0.2 else case, 0.35
    yield from ((case, 0.3) for case in rng.sample(list(source_code()), _FUNCTIONS))
    yield from ((case, 0.4) for case in _client_files(rng))
    yield from ((case, 3) for case in read_cases())


def _client_files(rng: random.Random) -> Iterator[Case]:
    """What `pri-engine synth` writes, about other people than those of its default seed."""
    for fact in generate(_FACTS, seed=rng.randrange(1000, 10**6)):
        row = fact.rephrased(rng.randrange(len(fact.phrasings)))
        marks = [Mark("", s["attribute"], s["field"], s["start"], s["end"]) for s in row["spans"]]
        yield Case("synth", {key: row[key] for key in ("question", "answer")}, marks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--epochs", type=int, default=7)
    parser.add_argument("--generated", type=int, default=90_000, help="records from templates")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--vectors",
        nargs=3,
        metavar=("EN", "DE", "ZH"),
        default=["en_core_web_lg", "de_core_news_lg", "zh_core_web_md"],
        help="spaCy pipelines, by name or folder",
    )
    arguments = parser.parse_args()
    real = list(read_real(arguments.folder))
    if not real:
        parser.error(f"{arguments.folder} holds no *.train.jsonl")
    knowledge = WordKnowledge(*arguments.vectors)
    cases = training_cases(real, arguments.generated, arguments.seed)
    data = TrainingSet(cases, knowledge)
    tokens = sum(len(example.opens_sentence) for example in data.examples)
    print(f"{len(data.examples):,} records, {tokens:,} tokens, {len(knowledge.words):,} words")
    export(fit(data, arguments.epochs, arguments.seed), data, knowledge, arguments.out)
    print(f"Wrote {arguments.out}: {arguments.out.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
