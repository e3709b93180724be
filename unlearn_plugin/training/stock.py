"""Reads a stock TRL trainer's prepared data set back as records, in the trainer's own layout."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from datasets import Dataset

from pri_engine.errors import InputError
from pri_engine.records import Record, Turn, to_record
from unlearn_plugin.encoding import Encoded, PromptFormat, encode, encode_messages, encode_text
from unlearn_plugin.joining import describe
from unlearn_plugin.training.data import Render

_TOKEN_COLUMNS = ("input_ids", "labels", "attention_mask", "prompt_ids", "chosen_ids")
_ASSISTANT_ROLES = ("assistant", "gpt", "bot", "model")
_ENDED_COLUMNS = ("completion", "chosen", "rejected")


@dataclass(frozen=True)
class Example:
    """One row of the trainer's data set."""

    row: Mapping[str, Any]
    readings: list[Record]
    """The records that it may have been before TRL prepared it, likeliest first."""

    @property
    def token_ids(self) -> list[int]:
        row = self.row
        return list(
            row["input_ids"] if "input_ids" in row else row["prompt_ids"] + row["rejected_ids"]
        )


class StockData:
    def __init__(self, trainer: Any, fields: Sequence[str]) -> None:
        self._trainer = trainer
        self._fields = fields
        self.tokenizer = getattr(trainer.processing_class, "tokenizer", trainer.processing_class)
        self._text_column = getattr(trainer.args, "dataset_text_field", "text")
        self.examples = list(self._read(trainer.train_dataset))

    def dropped(self) -> list[Example]:
        """Rows that TRL filtered out without a word, because truncation left them no answer."""
        dataset = self._trainer.train_dataset
        if dataset.data.num_rows == len(dataset):
            return []
        limit = self._trainer.args.max_length
        return [
            example
            for example in self._read(Dataset(dataset.data))
            if all(label == -100 for label in example.row.get("labels", [0]))
            or (limit and len(example.row.get("prompt_ids", ())) >= limit)
        ]

    def renderer(self, example: Example, record: Record) -> Render:
        """Lays out any prompt and answer as the trainer laid out this exchange of the example."""
        row = example.row
        # TRL prefers messages to a text column beside them.
        if record.is_chat and (
            _messages_of(row) or not isinstance(row.get(self._text_column), str)
        ):
            later = _replies_in(example.readings[0].prompt) - _replies_in(record.prompt)
            return partial(self._render_chat, row, later, record)
        if "prompt" in row:
            return partial(self._render_joined, record)
        return partial(self._render_text, self._unended(row.get(self._text_column) or ""), record)

    def check_tokens(self, example: Example, record: Record) -> None:
        """Our tokens must be the trainer's, or we would push on a text the model never saw."""
        ids = self.renderer(example, record)(record.prompt, record.answer).ids
        limit, theirs = self._trainer.args.max_length, example.token_ids
        if limit and len(ids) > limit:
            raise InputError(truncation_message(record, limit))
        ours = ids[:-1]  # data that came tokenised may lack the end-of-text token
        if theirs[: len(ours)] != ours:
            raise InputError(
                f"{describe(record)}: the trainer's tokens are not those of its text, so the "
                "answer cannot be located. Give the trainer text, and let it tokenise."
            )

    def _read(self, dataset: Any) -> Iterator[Example]:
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
            yield Example(row, readings)

    def _originals(self, row: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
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

    def _render_chat(
        self,
        row: Mapping[str, Any],
        later: int,
        record: Record,
        prompt: Sequence[Turn],
        answer: str,
    ) -> Encoded:
        messages, role = _split_at_the_answer(row, later)  # these keep their tool calls
        if not messages or tuple(prompt) != record.prompt:
            messages = [turn._asdict() for turn in prompt]
        tools = row.get("tools")
        return encode_messages(
            self.tokenizer,
            messages,
            answer,
            role,
            chat_template=getattr(self._trainer, "chat_template", None),
            tools=(json.loads(tools) if isinstance(tools, str) else tools) or None,
            **(row.get("chat_template_kwargs") or {}),
        )

    def _render_joined(self, record: Record, prompt: Sequence[Turn], answer: str) -> Encoded:
        own = tuple(prompt) == record.prompt
        return encode(
            self.tokenizer, prompt, answer, PromptFormat.JOINED if own else PromptFormat.PLAIN
        )

    def _render_text(
        self, text: str, record: Record, prompt: Sequence[Turn], answer: str
    ) -> Encoded:
        if not record.prompt:
            return encode(self.tokenizer, prompt, answer, PromptFormat.PLAIN)
        repeats = sum(later.count(record.answer) for later in record.trailing)
        head, *tails = text.rsplit(record.answer, 1 + repeats)
        if not tails:
            raise InputError(f"{describe(record)}: its answer is not in the formatted text")
        if prompt:
            head = head.replace(record.prompt[-1].content, prompt[-1].content)
        return encode_text(self.tokenizer, head if prompt else "", answer, tails[0])


def truncation_message(record: Record, limit: int) -> str:
    return (
        f"{describe(record)} is longer than max_length={limit}, and truncation would cut its "
        "answer or its prompt. Raise max_length, or set it to None."
    )


def _replies_in(prompt: Sequence[Turn]) -> int:
    return sum(turn.role == "assistant" for turn in prompt)


def _messages_of(row: Mapping[str, Any]) -> list[Any]:
    columns = ("prompt", "rejected" if "rejected" in row else "completion", "messages")
    return [m for name in columns if isinstance(row.get(name), list) for m in row[name]]


def _split_at_the_answer(row: Mapping[str, Any], later: int) -> tuple[list[Any], str]:
    """The messages before the answer, and its role, which TRL leaves as ShareGPT spells it.

    `later` counts the replies that follow the answer.
    """
    messages = _messages_of(row)
    replies = [
        position
        for position, message in enumerate(messages)
        if message["role"] in _ASSISTANT_ROLES and message.get("content")
    ]
    if later >= len(replies):
        return [], "assistant"
    position = replies[-1 - later]
    return messages[:position], messages[position]["role"]
