"""What is known of each word piece before training: its rows in three encoders' embedding tables.

The encoders themselves are never run. They learned a hundred languages in one table, so a piece
that opens a surname, or names an illness, lies near those that do so in other languages.
"""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import safe_open
from scipy.sparse import csr_array

from pri_engine.detect.lexicon import HAN, is_han
from pri_engine.detect.tagger.pieces import CONTINUES, Pieces
from tools.tagger.word_vectors import Known, commonness, main_directions

# With how many directions of each table are kept.
_ENCODERS = {
    "FacebookAI/xlm-roberta-base": 192,
    "google-bert/bert-base-multilingual-cased": 128,
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": 128,
}
# Latin, Greek and Cyrillic letters, or one Chinese character.
_PIECE = re.compile(f"[A-Za-zÀ-ÖØ-öø-ɏΆ-ӿḀ-ỿ]{{1,16}}|[{HAN}]")


def _vocabulary(encoder: str) -> Iterator[tuple[int, str]]:
    """The pieces that a word in lower case or with a capital can have, with their rows."""
    path = Path(hf_hub_download(encoder, "tokenizer.json"))
    listed = json.loads(path.read_text(encoding="utf-8"))["model"]["vocab"]
    if isinstance(listed, dict):  # WordPiece marks the pieces that go on, SentencePiece the others
        entries = ((row, piece.lstrip("#"), piece[0] != "#") for piece, row in listed.items())
    else:
        entries = (
            (row, piece.lstrip("▁"), (piece[0] == "▁") != is_han(piece.lstrip("▁")))
            for row, (piece, _) in enumerate(listed)
        )
    for row, piece, opens in entries:
        if not _PIECE.fullmatch(piece):
            continue
        if opens and piece in (piece.lower(), piece.capitalize()):
            yield row, piece
        elif not opens and piece.islower():
            yield row, CONTINUES + piece


def _table(encoder: str) -> NDArray[np.float32]:
    with safe_open(hf_hub_download(encoder, "model.safetensors"), "np") as stored:
        names = stored.keys()
        (name,) = (name for name in names if name.endswith("word_embeddings.weight"))
        return np.asarray(stored.get_tensor(name), np.float32)


def piece_knowledge() -> Known:
    vocabularies = {encoder: list(_vocabulary(encoder)) for encoder in _ENCODERS}
    pieces = sorted({piece for listed in vocabularies.values() for _, piece in listed})
    parts = []
    for encoder, size in _ENCODERS.items():
        rows = np.array([row for row, _ in vocabularies[encoder]])
        table = main_directions(_table(encoder)[rows], size)
        own = Pieces(piece for _, piece in vocabularies[encoder])
        # A piece that only another encoder has gets the mean of the pieces that spell it here.
        splits = [
            own.split(piece.lstrip(CONTINUES), opens=piece[0] != CONTINUES) for piece in pieces
        ]
        counts = np.array(list(map(len, splits)))
        shares = np.repeat(1 / np.maximum(counts, 1), counts).astype(np.float32)
        mean = csr_array(
            (shares, list(chain.from_iterable(splits)), [0, *accumulate(counts)]),
            shape=(len(pieces), len(table)),
        )
        is_whole = counts == 1
        how_common = (mean @ commonness(rows, int(rows.max()))) * is_whole
        parts += [np.asarray(part, np.float16) for part in (mean @ table, how_common, is_whole)]
    return Known(pieces, np.column_stack(parts))
