"""Train the tagger, and write pri_engine/detect/tagger/weights.npz.

Each FOLDER holds sets that docs/model-card.md lists, as SET.train.jsonl. Nothing else is read.
"""

import argparse
import time
from pathlib import Path

import torch

from pri_engine.detect.tagger.network import WEIGHTS
from tools.tagger.encoding import TrainingSet
from tools.tagger.mixture import training_cases
from tools.tagger.model import PIECES
from tools.tagger.piece_vectors import piece_knowledge
from tools.tagger.pruning import prune
from tools.tagger.real import read_real
from tools.tagger.training import Training
from tools.tagger.word_vectors import word_knowledge

_PRUNING_STEP = 5  # every fifth case is enough to show which units fire


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--epochs", type=int, default=7)
    parser.add_argument("--generated", type=int, default=100_000, help="records from templates")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for folder in arguments.folders:
        if not any(folder.glob("*.train.jsonl")):
            parser.error(f"{folder} holds no *.train.jsonl")
    real = [case for folder in arguments.folders for case in read_real(folder)]
    known = word_knowledge() | {PIECES: piece_knowledge()}
    cases = list(training_cases(real, arguments.generated, arguments.seed))
    data = TrainingSet(cases, known)
    print(f"{len(data.sizes):,} records, {data.sizes.sum():,} tokens")
    torch.set_flush_denormal(True)  # they are slow, and decayed weights make many
    training = Training(data, known, arguments.epochs, arguments.seed)
    for epoch in range(arguments.epochs):
        error = training.run_epoch(epoch)
        print(f"Epoch {epoch + 1}: loss {error:.4f}, {time.process_time():.0f} CPU-s", flush=True)
    training.export(arguments.out)
    silent = prune(arguments.out, (case for case, _ in cases[::_PRUNING_STEP]))
    print(f"{silent} units never fired, and were pruned")
    print(f"Wrote {arguments.out}: {arguments.out.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
