"""A record as the model was taught it: one text, its tokens, and who says which part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from transformers import PreTrainedTokenizerBase

from pri_engine import InputError
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.lm.likelihood import Example


class Passage(NamedTuple):
    """Where one of the record's fields stands in the transcript."""

    field: str
    speaker: Speaker
    start: int
    end: int


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class PrintedDate(NamedTuple):
    """Where a chat template wrote the day's date, and in which format."""

    start: int
    end: int
    format: str

    def on(self, day: datetime) -> Edit:
        return Edit(self.start, self.end, day.strftime(self.format))


@dataclass(frozen=True, eq=False)
class Transcript:
    tokenizer: PreTrainedTokenizerBase = field(repr=False)
    text: str = field(repr=False)
    passages: Sequence[Passage]
    """In the order of the text. A field that the template leaves out has none."""
    is_templated: bool
    """A chat template writes its own start and end tokens."""
    dates: Sequence[PrintedDate] = ()

    @property
    def ids(self) -> list[int]:
        return self._tokens[0]

    @property
    def offsets(self) -> list[tuple[int, int]]:
        """Each token's characters. A token that the tokenizer added has none."""
        return self._tokens[1]

    @cached_property
    def _tokens(self) -> tuple[list[int], list[tuple[int, int]]]:
        tokens = self.tokenizer(
            self.text, add_special_tokens=not self.is_templated, return_offsets_mapping=True
        )
        if "offset_mapping" not in tokens:
            raise InputError("this tokenizer gives no character offsets; use its fast version")
        ids, offsets = list(tokens["input_ids"]), list(tokens["offset_mapping"])
        end_of_text = self.tokenizer.eos_token_id
        if not self.is_templated and end_of_text is not None and ids[-1:] != [end_of_text]:
            ids.append(end_of_text)
            offsets.append((len(self.text), len(self.text)))
        return ids, offsets

    def tokens_in(self, start: int, end: int) -> list[int]:
        """Positions of the predicted tokens that overlap text[start:end]."""
        return [i for i, (a, b) in enumerate(self.offsets) if i and a < end and b > start and a < b]

    def example(self, start: int = 0, end: int | None = None) -> Example | None:
        """The tokens of text[start:end], and of the end of the text if no `end` is given."""
        scored = self.tokens_in(start, len(self.text) if end is None else end)
        if scored and end is None:
            scored = list(range(scored[0], len(self.ids)))
        return Example(self.ids, scored) if scored else None

    def spoken(self) -> Example | None:
        """From the first word of the record on, so without a template's stock system prompt."""
        return self.example(self.passages[0].start) if self.passages else None

    def ids_before(self, position: int) -> list[int]:
        """Up to the token that holds this character, from which a model would go on."""
        cut = next((i for i, (_, end) in enumerate(self.offsets) if end > position), len(self.ids))
        return self.ids[: max(1, cut)]

    def passage_at(self, position: int) -> Passage | None:
        return next((one for one in self.passages if one.start <= position < one.end), None)

    def edited(self, edits: Iterable[Edit]) -> "Transcript":
        """The edits must not overlap. `moved` finds a position again."""
        edits = sorted(edits)
        if not edits:
            return self
        text = self.text
        for edit in reversed(edits):
            text = text[: edit.start] + edit.text + text[edit.end :]
        passages = [
            one._replace(start=moved(one.start, edits), end=moved(one.end, edits))
            for one in self.passages
        ]
        dates = [
            one._replace(start=moved(one.start, edits), end=moved(one.end, edits))
            for one in self.dates
        ]
        return replace(self, text=text, passages=passages, dates=dates)


def moved(position: int, edits: Iterable[Edit]) -> int:
    """Where a position stands after the edits that begin before it, or insert at it."""
    return position + sum(
        len(edit.text) - (edit.end - edit.start)
        for edit in edits
        if edit.start < position or edit.end == position
    )
