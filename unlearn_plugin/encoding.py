"""A prompt and its answer as the token ids that the model was taught on."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from jinja2 import TemplateError

from pri_engine.errors import InputError
from pri_engine.records.model import Record, Turn
from unlearn_plugin.formats import PromptFormat
from unlearn_plugin.likelihood import answer_logprobs

__all__ = ["Encoded", "PromptFormat", "choose_format", "encode", "encode_prompt", "encode_record"]

_PLACEHOLDER = "UNPIIANSWERGOESHERE"
_FORMAT_SAMPLE = 8


@dataclass(frozen=True, slots=True)
class Encoded:
    """Token ids of one example. The answer's last token is the end-of-text token."""

    prompt_ids: list[int] = field(repr=False)
    """Never empty: in plain text with no start token, the first token stands in."""
    answer_ids: list[int] = field(repr=False)
    offsets: list[tuple[int, int]] = field(repr=False)
    """Each answer token's characters in the answer. Empty for the end-of-text token."""

    @property
    def ids(self) -> list[int]:
        return self.prompt_ids + self.answer_ids

    def tokens_in(self, start: int, end: int) -> list[int]:
        """Positions in `answer_ids` of the tokens that overlap answer[start:end]."""
        return [i for i, (a, b) in enumerate(self.offsets) if a < end and b > start and a < b]

    def lead_in(self, start: int) -> list[int]:
        """The prompt and the answer up to the token that holds character `start`."""
        cut = next((i for i, (_, end) in enumerate(self.offsets) if end > start), -1)
        return self.prompt_ids + self.answer_ids[:cut]


def encode_record(tokenizer: Any, record: Record, prompt_format: PromptFormat) -> Encoded:
    return encode(tokenizer, record.prompt, record.answer, prompt_format)


def encode(
    tokenizer: Any, prompt: Sequence[Turn], answer: str, prompt_format: PromptFormat
) -> Encoded:
    """Tokenise a prompt and an answer together. With no prompt, the answer is plain text."""
    if prompt and prompt_format is PromptFormat.CHAT:
        return _encode_chat(tokenizer, prompt, answer)
    head = prompt_format.head("\n\n".join(turn.content for turn in prompt if turn.content), answer)
    return encode_text(tokenizer, head, answer)


def encode_prompt(tokenizer: Any, prompt: Sequence[Turn], prompt_format: PromptFormat) -> list[int]:
    """The ids to generate an answer from."""
    return encode(tokenizer, prompt, "The", prompt_format).prompt_ids


def encode_text(
    tokenizer: Any, head: str, answer: str, tail: str = "", *, special_tokens: bool = True
) -> Encoded:
    """Tokenise head + answer + tail. A token that straddles head and answer is the answer's."""
    tokens = tokenizer(
        head + answer + tail, add_special_tokens=special_tokens, return_offsets_mapping=True
    )
    if "offset_mapping" not in tokens:
        raise InputError("this tokenizer gives no character offsets; use its fast version")
    ids, spans = list(tokens["input_ids"]), tokens["offset_mapping"]
    start, end = len(head), len(head) + len(answer)
    first = max(1, next((i for i, (_, b) in enumerate(spans) if b > start), len(ids)))
    last = max([first, *(i + 1 for i, (a, b) in enumerate(spans) if a < end and b > start)])
    offsets = [(max(a - start, 0), min(b, end) - start) for a, b in spans[first:last]]
    ending = _ending(tokenizer, ids[last:])
    return Encoded(
        ids[:first] or ending,
        ids[first:last] + ending,
        offsets + [(len(answer), len(answer))] * len(ending),
    )


def _ending(tokenizer: Any, after: list[int]) -> list[int]:
    """What follows the answer, up to the end-of-text token. A template may add a line end."""
    for position, token in enumerate(after):
        if token == tokenizer.eos_token_id or token in tokenizer.added_tokens_decoder:
            return after[: position + 1]
    return [] if tokenizer.eos_token_id is None else [tokenizer.eos_token_id]


def _encode_chat(tokenizer: Any, prompt: Sequence[Turn], answer: str) -> Encoded:
    if not tokenizer.chat_template:
        raise InputError("this tokenizer has no chat template; use another --prompt-format")
    messages = [turn._asdict() for turn in prompt]
    return encode_messages(tokenizer, messages, answer)


def encode_messages(
    tokenizer: Any,
    messages: Sequence[Any],
    answer: str,
    role: str = "assistant",
    **template_options: Any,
) -> Encoded:
    """Tokenise chat messages and the assistant's answer through the chat template."""

    def render(content: str) -> str:
        chat = [*messages, {"role": role, "content": content}]
        try:
            return str(tokenizer.apply_chat_template(chat, tokenize=False, **template_options))
        except TemplateError as error:
            raise InputError(f"the model's chat template rejects a record: {error}") from None

    head, found, tail = render(_PLACEHOLDER).rpartition(_PLACEHOLDER)
    if not found:
        raise InputError("the model's chat template leaves the answer out")
    # Many templates trim the answer, which shifts every offset.
    shown = render(answer).removeprefix(head).removesuffix(tail)
    if shown not in answer:
        shown = answer
    encoded = encode_text(tokenizer, head, shown, tail, special_tokens=False)
    shift = answer.index(shown)
    offsets = [(a + shift, b + shift) for a, b in encoded.offsets]
    return Encoded(encoded.prompt_ids, encoded.answer_ids, offsets)


def choose_format(model: Any, tokenizer: Any, records: Sequence[Record]) -> PromptFormat:
    """The format in which the model finds these answers likeliest, so the one it was taught in."""
    formats = [f for f in PromptFormat if f is not PromptFormat.CHAT or tokenizer.chat_template]
    prompted = [record for record in records if record.prompt]
    sample = prompted[:: max(1, len(prompted) // _FORMAT_SAMPLE)][:_FORMAT_SAMPLE]
    if not sample:
        return formats[0]

    def likelihood(prompt_format: PromptFormat) -> float:
        examples = [encode_record(tokenizer, record, prompt_format) for record in sample]
        return sum(float(tokens.sum()) for tokens in answer_logprobs(model, examples))

    return max(formats, key=likelihood)
