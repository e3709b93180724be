"""What the tagger is shown, and how often."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from pri_engine.synth import generate
from tools.tagger.examples import TRAINING_CASES, Case, Mark, read_cases
from tools.tagger.generate import Generator
from tools.tagger.real import source_code, variants, with_odd_word


class _Share(NamedTuple):
    showings: float
    """Of a record in an epoch, on average."""
    rounds: int
    """Of making variants of it."""
    variant_showings: float


# Chats are what users scan, so tweets count most and encyclopedias least. Their labels are noisy,
# and a tweet that is shown often is learned by heart: many variants, each shown seldom, do better.
_REAL = {
    **dict.fromkeys(("en-btc", "en-wnut"), _Share(1.0, 4, 0.45)),
    **dict.fromkeys(("en-sgd", "de-germeval"), _Share(0.65, 1, 0.3)),
    "en-phee": _Share(1.0, 0, 0),
    "zh-gsd": _Share(1.1, 1, 0.35),
    "en-crossner": _Share(0.3, 1, 0.15),
    "es-meddocan": _Share(0.2, 0, 0),
}
_OTHER_REAL = _Share(0.5, 1, 0.22)
# How many of the generated records are shown in an epoch.
_TEMPLATE_SHOWINGS, _CHAT_SHOWINGS = 30_000, 15_000
_CHAT_SHARE = 0.3  # of the generated records
_WITH_ODD_WORD = 0.2
_FUNCTIONS = 2000
_FACTS = 1700


def training_cases(real: list[Case], generated: int, seed: int) -> Iterator[tuple[Case, float]]:
    """Each case, and how often it is shown in an epoch."""
    rng = random.Random(seed)
    generator = Generator(rng, real)
    for case in real:
        showings, rounds, variant_showings = _REAL.get(case.corpus, _OTHER_REAL)
        yield case, showings if case.marks or case.corpus in _REAL else showings / 2
        for _ in range(rounds):
            for variant in variants(case, rng, generator):
                yield variant, variant_showings
    chats = round(generated * _CHAT_SHARE)
    for _ in range(chats):
        yield generator.chat_case(), _CHAT_SHOWINGS / chats
    for _ in range(generated - chats):
        case = generator.case()
        if rng.random() < _WITH_ODD_WORD:
            case = with_odd_word(case, rng, generator)
        yield case, _TEMPLATE_SHOWINGS / (generated - chats)
    yield from ((case, 0.3) for case in rng.sample(list(source_code()), _FUNCTIONS))
    yield from ((case, 0.4) for case in _client_files(rng))
    yield from ((case, 3) for case in read_cases(TRAINING_CASES))


def _client_files(rng: random.Random) -> Iterator[Case]:
    """What `pri-engine synth` writes, about other people than those of its default seed."""
    for fact in generate(_FACTS, seed=rng.randrange(1000, 10**6)):
        row = fact.rephrased(rng.randrange(len(fact.phrasings)))
        marks = [Mark("", s["attribute"], s["field"], s["start"], s["end"]) for s in row["spans"]]
        yield Case("synth", {key: row[key] for key in ("question", "answer")}, marks)
