"""Sets the weights of units that never fire to 0, so that a scan can leave them out."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import numpy as np

from pri_engine.detect.document import Document
from pri_engine.detect.passage import Passage
from pri_engine.detect.tagger.network import Floats, Network, TokenLayout
from pri_engine.detect.tagger.spans import tag
from tools.tagger.examples import Case

_BATCH = 256


class _WatchedNetwork(Network):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.silent = [set(live.tolist()) for live in self.live_units]

    def activations(self, number: int, state: Floats, layout: TokenLayout) -> Floats:
        added = super().activations(number, state, layout)
        self.silent[number].difference_update(self.live_units[number][added.any(axis=1)].tolist())
        return added


def prune(path: Path, cases: Iterable[Case]) -> int:
    """Rewrites the file, and returns how many units fired for none of these cases."""
    network = _WatchedNetwork(path)
    passages = (Passage(Document(case.fields).text) for case in cases)
    while batch := list(islice(passages, _BATCH)):
        tag(batch, network)
    with np.load(path) as stored:
        arrays = dict(stored)
    for number, units in enumerate(network.silent):
        arrays[f"weight:layers.{number}.weight"][list(units)] = 0
    np.savez_compressed(path, **arrays)
    return sum(map(len, network.silent))
