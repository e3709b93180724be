"""Fits the network, and writes its weights."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from pri_engine.detect.tagger.network import FEATURE_STEPS, VECTOR_STEPS, WEIGHT_STEPS, word_hashes
from tools.tagger.encoding import TrainingSet
from tools.tagger.model import PIECES, WORD_TABLES, Tagger, loss
from tools.tagger.word_vectors import Known

_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.1
_WARM_UP = 100  # steps
_EXPORT_CHUNK = 20_000


class Training:
    def __init__(
        self, data: TrainingSet, known: Mapping[str, Known], epochs: int, seed: int
    ) -> None:
        torch.manual_seed(seed)
        self._data, self._known, self._epochs, self._seed = data, known, epochs, seed
        self.model = Tagger(len(data.feature_names), known)
        self.optimizer = torch.optim.AdamW(
            self.model.parameters(), betas=(0.9, 0.99), weight_decay=_WEIGHT_DECAY, fused=True
        )

    def run_epoch(self, epoch: int) -> float:
        """Epochs count from 0. Returns the mean loss."""
        batches = list(self._data.epoch(self._seed * self._epochs + epoch))
        total = 0.0
        for step, records in enumerate(batches):
            rising = (epoch * len(batches) + step + 1) / _WARM_UP
            falling = 1 - (epoch + step / len(batches)) / self._epochs
            self.optimizer.param_groups[0]["lr"] = _LEARNING_RATE * min(rising, falling)
            batch = self._data.batch(records)
            error = loss(self.model(batch), batch)
            self.optimizer.zero_grad()
            error.backward()
            self.optimizer.step()
            total += error.item()
        return total / len(batches)

    def export(self, path: Path) -> None:
        """Words are stored as hashes, which makes their table small and quick to load."""
        words = [word for table in WORD_TABLES for word in self._known[table].keys]
        hashes, firsts = np.unique(word_hashes(words), return_index=True)
        weights = {
            f"weight:{name}": (tensor * WEIGHT_STEPS).round().to(torch.int16).numpy()
            for name, tensor in self.model.state_dict().items()
            if not name.startswith(("compress", "features"))
        }
        features = (self.model.features.detach() * FEATURE_STEPS).round().clamp(-127, 127)
        np.savez_compressed(
            path,
            hash_steps=np.diff(hashes, prepend=0).astype(np.uint32),
            word_vectors=np.vstack([self._vectors(table) for table in WORD_TABLES])[firsts],
            pieces=_packed(self._known[PIECES].keys),
            piece_vectors=self._vectors(PIECES),
            feature_names=_packed(self._data.feature_names),
            features=features.to(torch.int8).numpy(),
            **weights,
        )

    def _vectors(self, table: str) -> NDArray[np.int8]:
        rows = self._known[table].rows
        with torch.no_grad():
            chunks = np.array_split(rows, len(rows) // _EXPORT_CHUNK + 1)
            vectors = torch.cat(list(map(self.model.compress[table], chunks)))
        return np.asarray((vectors * VECTOR_STEPS).round().numpy(), np.int8)


def _packed(texts: list[str]) -> NDArray[np.uint8]:
    return np.frombuffer("\0".join(texts).encode(), np.uint8)
