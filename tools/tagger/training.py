"""Turns cases into batches, fits the network, and writes its weights."""

import random
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from pri_engine.detect.document import Document
from pri_engine.detect.passage import Passage
from pri_engine.detect.tagger.features import (
    COLUMNS,
    VECTOR_COLUMNS,
    features,
    read_tokens,
    vector_key,
)
from pri_engine.detect.tagger.network import VECTOR_STEPS, WEIGHT_STEPS, lay_out, word_hashes
from tools.tagger.examples import Case
from tools.tagger.model import Tagger, Values, loss
from tools.tagger.targets import Targets, targets
from tools.tagger.vectors import WordKnowledge

_BATCH_TOKENS = 1500
_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.1
_FEWEST_USES = 12  # of a feature that gets an embedding
_EXPORT_CHUNK = 20_000


class Encoded(NamedTuple):
    values: NDArray[np.int32]
    """Columns by tokens: the number of each value."""
    opens_sentence: list[bool]
    targets: Targets
    showings: float
    """In an epoch, on average."""


class TrainingSet:
    def __init__(self, cases: Iterable[tuple[Case, float]], knowledge: WordKnowledge) -> None:
        self._known = frozenset(knowledge.words)
        self._numbers: dict[tuple[str, str], int] = {}
        self.examples = [
            encoded for encoded in starmap(self._encode, cases) if encoded.opens_sentence
        ]
        uses = np.bincount(np.concatenate([example.values.ravel() for example in self.examples]))
        named = [features(column, value) for column, value in self._numbers]
        counts: Counter[str] = Counter()
        for names, count in zip(named, uses.tolist(), strict=True):
            counts.update(dict.fromkeys(names, count))
        self.feature_names = sorted(name for name, n in counts.items() if n >= _FEWEST_USES)
        rows = {name: row for row, name in enumerate(self.feature_names)}
        self._features = [[rows[name] for name in names if name in rows] for names in named]
        keys = [vector_key(value) if c in VECTOR_COLUMNS else "" for c, value in self._numbers]
        words = {
            word: row for row, word in enumerate(["", *sorted(self._known.intersection(keys))])
        }
        self._word_rows = np.array([words.get(key, 0) for key in keys])
        self.knowledge = torch.from_numpy(knowledge.of(list(words)))

    def _encode(self, case: Case, showings: float) -> Encoded:
        document = Document(case.fields)
        passage = Passage(document.text)
        tokens = read_tokens(passage, lambda words: [word in self._known for word in words])
        numbers = [
            [self._numbers.setdefault((name, value), len(self._numbers)) for value in column]
            for name, column in zip(COLUMNS, tokens.columns, strict=True)
        ]
        wanted = targets(case, document, passage)
        return Encoded(np.array(numbers, np.int32), tokens.opens_sentence, wanted, showings)

    def batches(self, rng: random.Random) -> Iterator[list[Encoded]]:
        batch: list[Encoded] = []
        size = 0
        shown = [one for one in self.examples for _ in range(int(one.showings + rng.random()))]
        for example in rng.sample(shown, len(shown)):
            batch.append(example)
            size += len(example.opens_sentence)
            if size >= _BATCH_TOKENS:
                yield batch
                batch, size = [], 0

    def logits(self, model: Tagger, batch: Sequence[Encoded]) -> torch.Tensor:
        columns = []
        for name, numbers in zip(COLUMNS, np.hstack([e.values for e in batch]), strict=True):
            distinct, of_token = np.unique(numbers, return_inverse=True)
            bags = [self._features[number] for number in distinct.tolist()]
            rows = torch.from_numpy(self._word_rows[distinct])
            columns.append(
                Values(
                    len(bags),
                    torch.from_numpy(of_token),
                    torch.from_numpy(np.fromiter(chain.from_iterable(bags), np.int64)),
                    torch.from_numpy(np.repeat(np.arange(len(bags)), list(map(len, bags)))),
                    self.knowledge.index_select(0, rows).float()
                    if name in VECTOR_COLUMNS
                    else None,
                )
            )
        sizes = [len(example.opens_sentence) for example in batch]
        return model(columns, lay_out(sizes, [o for e in batch for o in e.opens_sentence]))


def fit(data: TrainingSet, epochs: int, seed: int) -> Tagger:
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    rng = random.Random(seed)
    model = Tagger(len(data.feature_names), data.knowledge.shape[1])
    plan = [list(data.batches(rng)) for _ in range(epochs)]
    steps = sum(map(len, plan))
    optimizer = torch.optim.AdamW(
        model.parameters(), _LEARNING_RATE, (0.9, 0.99), weight_decay=_WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 100, 1 - step / steps)
    )
    for epoch, batches in enumerate(plan, 1):
        total = 0.0
        for batch in batches:
            allowed, opens = (
                torch.from_numpy(np.concatenate(part))
                for part in zip(*(example.targets for example in batch), strict=True)
            )
            error = loss(data.logits(model, batch), allowed, opens)
            optimizer.zero_grad()
            error.backward()
            optimizer.step()
            schedule.step()
            total += error.item()
        seconds = time.process_time()
        print(f"Epoch {epoch}: loss {total / len(batches):.4f}, {seconds:.0f} CPU-s", flush=True)
    model.eval()
    return model


def export(model: Tagger, data: TrainingSet, knowledge: WordKnowledge, path: Path) -> None:
    """The table holds hashes of words and not the words, which makes it small and quick to load."""
    hashes, firsts = np.unique(word_hashes(knowledge.words), return_index=True)
    words = [knowledge.words[index] for index in firsts]
    with torch.no_grad():
        chunks = (words[at : at + _EXPORT_CHUNK] for at in range(0, len(words), _EXPORT_CHUNK))
        vectors = torch.cat(
            [model.vectors(torch.from_numpy(knowledge.of(c)).float()) for c in chunks]
        )
    weights = {
        f"weight:{name}": (tensor * WEIGHT_STEPS).round().to(torch.int16).numpy()
        for name, tensor in model.state_dict().items()
        if not name.startswith("compress")
    }
    np.savez_compressed(
        path,
        hash_steps=np.diff(hashes, prepend=0).astype(np.uint32),
        vectors=(vectors * VECTOR_STEPS).round().to(torch.int8).numpy(),
        feature_names=np.frombuffer("\0".join(data.feature_names).encode(), np.uint8),
        **weights,
    )
