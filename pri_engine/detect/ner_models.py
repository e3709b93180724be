"""Loads a spaCy or Hugging Face entity model, and runs it in batches of overlapping windows."""

import importlib.util
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple, Protocol

from pri_engine.detect.lexicon import is_han
from pri_engine.errors import InputError

_SPACY_NAME = re.compile(r"[a-z]{2,3}_[a-z]+_[a-z]+_(?:sm|md|lg|trf)")
_SPACY_CONFIDENCE = 0.85  # spaCy gives none
_WINDOW_CHARACTERS = 5000
_OVERLAP_CHARACTERS = 400
_STEP = _WINDOW_CHARACTERS - _OVERLAP_CHARACTERS
_WINDOW_TOKENS = 512
_TOKENS_PER_BATCH = 4096
_LEAST_FILL = 0.75  # of a batch's width; the rest of a row is padding


class Entity(NamedTuple):
    label: str
    start: int
    end: int
    confidence: float


class Model(Protocol):
    labels: frozenset[str]

    def entities(self, texts: Sequence[str]) -> list[list[Entity]]: ...


def load_model(name: str) -> Model:
    """A spaCy package or folder, or else a Hugging Face name or folder."""
    if (Path(name) / "config.cfg").is_file() or _is_spacy_package(name):
        return SpacyModel(name)
    if _SPACY_NAME.fullmatch(name):
        raise InputError(f"--ner {name}: not installed; run `python -m spacy download {name}`")
    return TransformersModel(name)


def _is_spacy_package(name: str) -> bool:
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    return bool(spec and spec.origin and Path(spec.origin).with_name("meta.json").is_file())


def _cannot_load(name: str, error: Exception) -> InputError:
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    return InputError(f"--ner {name}: cannot load this model: {cause}")


class SpacyModel:
    def __init__(self, name: str) -> None:
        import spacy

        spacy.prefer_gpu()
        try:
            unused = ["tagger", "parser", "lemmatizer", "attribute_ruler", "morphologizer"]
            self._nlp = spacy.load(name, exclude=unused)
        except Exception as error:
            raise _cannot_load(name, error) from None
        self.labels = frozenset(
            label for labels in self._nlp.pipe_labels.values() for label in labels
        )

    def entities(self, texts: Sequence[str]) -> list[list[Entity]]:
        found: list[list[Entity]] = [[] for _ in texts]
        windows = (
            (text[start : start + _WINDOW_CHARACTERS], (index, start))
            for index, text in enumerate(texts)
            for start in range(0, max(len(text) - _OVERLAP_CHARACTERS, 1), _STEP)
        )
        for doc, (index, offset) in self._nlp.pipe(windows, as_tuples=True, batch_size=64):
            # Each window answers for its middle, where it has context on both sides.
            margin = _OVERLAP_CHARACTERS // 2
            is_last = offset + _WINDOW_CHARACTERS >= len(texts[index])
            own = range(margin if offset else 0, _WINDOW_CHARACTERS - (0 if is_last else margin))
            found[index] += [
                Entity(e.label_, offset + e.start_char, offset + e.end_char, _SPACY_CONFIDENCE)
                for e in doc.ents
                if e.start_char in own
            ]
        return found


class _Piece(NamedTuple):
    """One token's prediction, and how far from its window's edge it was made."""

    margin: int
    end: int
    tag: str
    confidence: float
    continues_word: bool


class TransformersModel:
    def __init__(self, name: str) -> None:
        try:
            import torch
            import transformers
        except ImportError:
            raise InputError(
                f"--ner {name} needs transformers and torch: install UnPII with its [ner] extra"
            ) from None
        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            model = transformers.AutoModelForTokenClassification.from_pretrained(name)
        except Exception as error:
            raise _cannot_load(name, error) from None
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        self._model = model.to(accelerator or "cpu").eval()
        self._tags = {int(i): str(tag) for i, tag in model.config.id2label.items()}
        self.labels = frozenset(map(_label_of, self._tags.values()))
        positions = getattr(model.config, "max_position_embeddings", _WINDOW_TOKENS)
        self._window = min(_WINDOW_TOKENS, self._tokenizer.model_max_length, positions)

    def entities(self, texts: Sequence[str]) -> list[list[Entity]]:
        if not texts:
            return []
        windows = self._tokenizer(
            list(texts),
            truncation=True,
            max_length=self._window,
            stride=self._window // 8,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        pieces: list[dict[int, _Piece]] = [{} for _ in texts]
        for window, predictions in self._predict(windows["input_ids"]):
            sample = windows["overflow_to_sample_mapping"][window]
            known = pieces[sample]
            words = windows.word_ids(window)
            offsets = windows["offset_mapping"][window]
            for position, (start, end) in enumerate(offsets):
                margin = min(position, len(offsets) - position)
                if end > start and (start not in known or margin > known[start].margin):
                    tag, confidence = predictions[position]
                    continues = position > 0 and words[position] == words[position - 1]
                    # To some tokenizers a whole Chinese clause is one word.
                    continues = continues and not is_han(texts[sample][start])
                    known[start] = _Piece(margin, end, self._tags[tag], confidence, continues)
        return [list(_entities(sorted(known.items()))) for known in pieces]

    def _predict(self, windows: list[list[int]]) -> Iterator[tuple[int, list[tuple[int, float]]]]:
        """Each window's tag and confidence per token. Windows of like length share a batch."""
        import torch

        waiting = sorted(range(len(windows)), key=lambda index: len(windows[index]))
        while waiting:
            batch = [waiting.pop()]
            width = len(windows[batch[0]])
            while waiting and (len(batch) + 1) * width <= _TOKENS_PER_BATCH:
                if len(windows[waiting[-1]]) < _LEAST_FILL * width:
                    break
                batch.append(waiting.pop())
            inputs: Any = self._tokenizer.pad(
                {"input_ids": [windows[index] for index in batch]},
                return_tensors="pt",
                padding_side="right",
                verbose=False,
            )
            with torch.inference_mode():
                best = self._model(**inputs.to(self._model.device)).logits.softmax(-1).max(-1)
            for index, tags, scores in zip(
                batch, best.indices.tolist(), best.values.tolist(), strict=True
            ):
                yield index, list(zip(tags, scores, strict=True))


def _label_of(tag: str) -> str:
    return re.sub(r"^[BIESLU]-", "", tag)


def plain_label(label: str) -> str:
    """One spelling for private_person, PRIVATE-PERSON and PrivatePerson."""
    return re.sub(r"[\W_]", "", label).upper()


def _entities(pieces: Iterable[tuple[int, _Piece]]) -> Iterator[Entity]:
    """Joins tokens into entities. A word takes the tag of its first token."""
    label, start, end = "O", 0, 0
    confidences: list[float] = []
    for offset, piece in pieces:
        if not piece.continues_word:
            if _label_of(piece.tag) != label or piece.tag.startswith(("B-", "S-", "U-")):
                if label != "O":
                    yield Entity(label, start, end, fmean(confidences))
                label, start, confidences = _label_of(piece.tag), offset, []
            confidences.append(piece.confidence)
        end = piece.end
    if label != "O":
        yield Entity(label, start, end, fmean(confidences))
