"""Reads a stock TRL trainer's prepared data set back as records, in the trainer's own layout."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import cast

from datasets import Dataset
from transformers import Trainer

from pri_engine import InputError
from pri_engine.records import Record, to_record
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.joining import describe
from unlearn_plugin.data.layout import Layout

_TOKEN_COLUMNS = ("input_ids", "labels", "attention_mask", "prompt_ids", "chosen_ids")
_ENDED_COLUMNS = ("completion", "chosen", "rejected")
_MESSAGE_COLUMNS = ("prompt", "messages")

Columns = Mapping[str, object]


@dataclass(frozen=True)
class Row:
    """One row of the trainer's data set."""

    columns: Columns
    readings: list[Record]
    """The records that it may have been before TRL prepared it, likeliest first."""

    def reading_in(self, hashes: Container[str]) -> Record | None:
        return next((one for one in self.readings if one.text_sha256 in hashes), None)

    def tokens(self, column: str) -> list[int]:
        return cast("list[int]", self.columns.get(column, []))

    @property
    def token_ids(self) -> list[int]:
        return self.tokens("input_ids") or self.tokens("prompt_ids") + self.tokens("rejected_ids")


@dataclass(frozen=True)
class FormattedLayout(Layout):
    """Text that TRL joined, or the user's own function wrote. Other records follow the first's."""

    texts: Mapping[str, tuple[Record, str]] = field(default_factory=dict, repr=False)
    """By `text_sha256`."""

    def around_answer(self, record: Record) -> tuple[str, str]:
        model, text = self.texts.get(record.text_sha256) or next(iter(self.texts.values()))
        if not (record.prompt and model.prompt):
            return super().around_answer(record)
        repeats = sum(later.count(model.answer) for later in model.trailing)
        head, *tails = text.rsplit(model.answer, 1 + repeats) if model.answer else [text]
        if not tails:
            raise InputError(f"{describe(model)}: its answer is not in the formatted text")
        if record.text_sha256 != model.text_sha256:
            head = head.replace(model.prompt[-1].content.strip(), record.prompt[-1].content.strip())
            head += " " * (model.answer[:1] == " " != record.answer[:1])
        return head, model.answer.join(tails)


class StockData:
    def __init__(self, trainer: Trainer, fields: Sequence[str]) -> None:
        self._trainer = trainer
        self._fields = fields
        self.tokenizer = getattr(trainer.processing_class, "tokenizer", trainer.processing_class)
        self._text_column = getattr(trainer.args, "dataset_text_field", "text")
        self.rows = list(self._read(trainer.train_dataset))
        for row in self._dropped():
            raise InputError(_truncation_message(row.readings[0], trainer.args.max_length))
        if not self.rows:
            raise InputError("the training set is empty")

    def _dropped(self) -> list[Row]:
        """Rows that TRL filtered out without a word, because truncation left them no answer."""
        dataset = self._trainer.train_dataset
        if dataset.data.num_rows == len(dataset):
            return []
        limit = self._trainer.args.max_length
        return [
            row
            for row in self._read(Dataset(dataset.data))
            if set(row.tokens("labels")) == {-100}
            or (limit and len(row.tokens("prompt_ids")) >= limit)
        ]

    def layout(self, records: Sequence[Record]) -> Layout:
        """The trainer's own, checked against its tokens. `records` has the one each row was."""
        layout = self._layout(records)
        for row, record in zip(self.rows, records, strict=True):
            self._check_tokens(row, record, layout)
        return layout

    def _layout(self, records: Sequence[Record]) -> Layout:
        first = self.rows[0].columns
        # TRL prefers messages to a text column beside them.
        has_messages = any(isinstance(first.get(name), list) for name in _MESSAGE_COLUMNS)
        has_text = isinstance(first.get(self._text_column), str)
        if records[0].is_chat and (has_messages or not has_text):
            template = getattr(self._trainer, "chat_template", None)
            return Layout(self.tokenizer, PromptFormat.CHAT, template, verbatim=True)
        texts = {
            record.text_sha256: (record, self._text_of(row.columns, record))
            for row, record in zip(self.rows, records, strict=True)
        }
        return FormattedLayout(self.tokenizer, PromptFormat.PLAIN, texts=texts)

    def _check_tokens(self, row: Row, record: Record, layout: Layout) -> None:
        """Our tokens must be the trainer's, or we would push on a text the model never saw."""
        transcript, limit = layout.transcript(record), self._trainer.args.max_length
        end = max((passage.end for passage in transcript.passages), default=0)
        ours = transcript.ids[: 1 + max(transcript.tokens_in(0, end), default=0)]
        if limit and len(ours) >= limit:
            raise InputError(_truncation_message(record, limit))
        if row.token_ids[: len(ours)] != ours:
            raise InputError(
                f"{describe(record)}: the trainer's tokens are not those of its text, so the "
                "answer cannot be located. Give the trainer text, and let it tokenise."
            )

    def _text_of(self, columns: Columns, record: Record) -> str:
        if "prompt" in columns:
            return record.prompt_text + record.answer
        return self._unended(str(columns.get(self._text_column) or ""))

    def _read(self, dataset: Dataset) -> Iterator[Row]:
        for position, row in enumerate(dataset.with_format(None), 1):
            readings, failure = [], None
            for candidate in self._originals(row):
                try:
                    readings.append(to_record(candidate, position, self._fields))
                except InputError as error:
                    failure = error
            if not readings:
                raise InputError(
                    f"training example {position} cannot be joined to a score: {failure}. "
                    "Keep the data set's text columns, and name unusual ones with `fields=`."
                )
            yield Row(row, readings)

    def _originals(self, row: Columns) -> Iterator[Columns]:
        """TRL appends the end-of-text token, and a formatting function adds a text column."""
        ended = {k: v for k, v in row.items() if k not in (*_TOKEN_COLUMNS, "rejected_ids")}
        columns = (*_ENDED_COLUMNS, self._text_column)
        unended = {
            key: self._unended(value) if key in columns and isinstance(value, str) else value
            for key, value in ended.items()
        }
        for original in (unended, ended):
            yield original
            if self._text_column in original:
                yield {"id": original.get("id"), "text": original[self._text_column]}

    def _unended(self, text: str) -> str:
        return text.removesuffix(self.tokenizer.eos_token)


def _truncation_message(record: Record, limit: int) -> str:
    return (
        f"{describe(record)} is longer than max_length={limit}, and truncation would cut its "
        "answer or its prompt. Raise max_length, or set it to None."
    )
