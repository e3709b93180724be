"""Lays a record out as a model was taught it: through its chat template, or as plain text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from jinja2 import TemplateError
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from pri_engine import InputError
from pri_engine.records import Part, Record
from unlearn_plugin.data.conversations import TemplateInput
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.joining import describe
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.transcripts import Edit, Passage, PrintedDate, Transcript
from unlearn_plugin.lm.likelihood import Example, score_tokens

_MARK = "\ue000"
"""A private-use character, which stands in for a field to see where the template puts it."""
_END_OF_REASONING = "</think>"
_FORMAT_SAMPLE = 8
_CLOCK = re.compile(r"""strftime_now\(\s*(["'])(.+?)\1""")


@dataclass(frozen=True)
class Layout:
    tokenizer: PreTrainedTokenizerBase
    prompt_format: PromptFormat = PromptFormat.CHAT
    chat_template: str | None = None
    """None takes the tokenizer's."""
    verbatim: bool = False
    """Whether roles and content reach the template as they are spelled in the record."""

    def transcript(self, record: Record, through: str | None = None) -> Transcript:
        """The whole record, or a chat up to the message that holds the field `through`."""
        conversation = TemplateInput.of(record, verbatim=self.verbatim)
        if not self.is_templated(record):
            return self._located(self.plain_text(record), record, conversation.parts)
        if through and (part := conversation.part(through)):
            conversation = conversation.through(part.turn)
        conversation, text = self._render(conversation, record)
        passages = [
            passage
            for part in conversation.parts
            for passage in _passages(text, part, *self._span(conversation, part, text), record)
        ]
        passages.sort(key=lambda passage: passage.start)
        return Transcript(self.tokenizer, text, passages, True, self._dates(text, passages))

    def chosen(self, record: Record) -> Transcript | None:
        """A preference pair with its preferred answer, which is the one that a model learns."""
        name = _chosen_field(record)
        if not (name and record.chosen):
            return None
        whole = self.transcript(record)
        answers = [one for one in whole.passages if one.field == record.answer_field]
        if not answers:
            return None
        start, said = answers[0].start, record.chosen.strip()
        edited = whole.edited([Edit(start, answers[-1].end, said)])
        passages = [one for one in edited.passages if one.field != record.answer_field]
        passages.append(Passage(name, Speaker.ASSISTANT, start, start + len(said)))
        return replace(edited, passages=sorted(passages, key=lambda passage: passage.start))

    def answer(self, record: Record, instead: str | None = None) -> Example:
        """The tokens of the last answer and its end-of-text token, which the paper's losses sum."""
        text = record.answer if instead is None else instead
        if not self.is_templated(record):
            head, tail = self.around_answer(record)
            transcript = Transcript(self.tokenizer, head + text + tail, (), False)
            return _with_ending(transcript, len(head), len(head) + len(text))
        conversation = TemplateInput.of(record, verbatim=self.verbatim)
        part = conversation.part(record.answer_field) or conversation.parts[-1]
        *earlier, last = conversation.through(part.turn).messages
        dropped = ("tool_calls", "function_call")
        reply = {key: value for key, value in last.items() if key not in dropped}
        conversation = replace(conversation, messages=[*earlier, reply | {"content": text}])
        conversation, rendered = self._render(conversation, record)
        start, end = self._span(conversation, part._replace(path=("content",)), rendered)
        if text.strip() and start == end:
            raise InputError("the model's chat template leaves the answer out")
        return _with_ending(Transcript(self.tokenizer, rendered, (), True), start, end)

    def is_templated(self, record: Record) -> bool:
        return self.prompt_format is PromptFormat.CHAT and bool(record.prompt or record.is_chat)

    def around_answer(self, record: Record) -> tuple[str, str]:
        """The text before and after the answer, where no chat template is used."""
        return self.prompt_format.head(record.prompt_text, record.answer), ""

    def plain_text(self, record: Record) -> str:
        head, tail = self.around_answer(record)
        return head + record.answer + tail

    def _located(self, text: str, record: Record, parts: Sequence[Part]) -> Transcript:
        passages: list[Passage] = []
        for part in parts:
            said = record.fields.get(part.field, "")
            start = text.find(said, passages[-1].end if passages else 0)
            if said and start >= 0:
                passages += _passages(text, part, start, start + len(said), record)
        return Transcript(self.tokenizer, text, passages, False)

    def _render(self, conversation: TemplateInput, record: Record) -> tuple[TemplateInput, str]:
        if not (self.chat_template or self.tokenizer.chat_template):
            raise InputError("this tokenizer has no chat template; use another --prompt-format")
        try:
            return conversation, self._apply(conversation)
        except (TemplateError, TypeError):
            conversation = conversation.with_parsed_arguments()
        try:
            return conversation, self._apply(conversation)
        except (TemplateError, TypeError) as error:
            raise InputError(
                f"the model's chat template rejects {describe(record)}: {error}"
            ) from None

    def _apply(self, conversation: TemplateInput) -> str:
        return str(
            self.tokenizer.apply_chat_template(
                list(conversation.messages),
                chat_template=self.chat_template,
                tokenize=False,
                **conversation.options,
            )
        )

    def _dates(self, text: str, passages: Sequence[Passage]) -> list[PrintedDate]:
        dates: list[PrintedDate] = []
        template = str(self.chat_template or self.tokenizer.chat_template)
        for _, date_format in _CLOCK.findall(template):
            printed = datetime.now().strftime(date_format)
            start = text.find(printed)
            end = start + len(printed)
            taken: list[Passage | PrintedDate] = [*passages, *dates]
            if start >= 0 and not any(one.start < end and start < one.end for one in taken):
                dates.append(PrintedDate(start, end, date_format))
        return dates

    def _span(self, conversation: TemplateInput, part: Part, text: str) -> tuple[int, int]:
        """Templates trim, escape and drop fields, so the place is what changes with the field."""
        marked = self._apply(conversation.with_text(part, _MARK))
        start = _shared_start(text, marked)
        return start, len(text) - _shared_start(text[start:][::-1], marked[start:][::-1])


def _chosen_field(record: Record) -> str | None:
    own = {part.field for part in record.conversation.parts}
    names = [name for name, text in record.fields.items() if text == record.chosen]
    return next((name for name in reversed(names) if name not in own), None)


def _shared_start(one: str, other: str) -> int:
    differing = (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _passages(text: str, part: Part, start: int, end: int, record: Record) -> Iterator[Passage]:
    said = record.fields.get(part.field, "").strip()
    if (at := text.find(said, start, end)) >= 0:  # several fields can make up one message
        start, end = at, at + len(said)
    thought = text.find(_END_OF_REASONING, start, end)
    speaker = Speaker.of(record, part.field)
    if speaker is Speaker.ASSISTANT and thought >= 0:
        yield Passage(part.field, Speaker.REASONING, start, thought)
        start = thought + len(_END_OF_REASONING)
    if start < end:
        yield Passage(part.field, speaker, start, end)


def _with_ending(transcript: Transcript, start: int, end: int) -> Example:
    """A template may put a line end between an answer and its end-of-text token."""
    ids, tokenizer = transcript.ids, transcript.tokenizer
    first = len(transcript.ids_before(start))
    last = max([first, *(position + 1 for position in transcript.tokens_in(start, end))])
    ends = {tokenizer.eos_token_id, *tokenizer.added_tokens_decoder}
    stop = next((i + 1 for i in range(last, len(ids)) if ids[i] in ends), None)
    if stop and transcript.offsets[stop - 1][0] < len(transcript.text):
        ids = ids[:stop]
    else:
        ids = ids[:last] + [token for token in [tokenizer.eos_token_id] if token is not None]
    return Example(ids, range(min(first, len(ids) - 1), len(ids)))


def choose_format(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, records: Sequence[Record]
) -> PromptFormat:
    """The format in which the model finds these answers likeliest, so the one it was taught in."""
    return likeliest_layout(model, tokenizer, records).prompt_format


def likeliest_layout(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    records: Sequence[Record],
    own: Layout | None = None,
) -> Layout:
    """Of `own` and every prompt format's layout. The first wins a tie."""
    formats = [f for f in PromptFormat if f is not PromptFormat.CHAT or tokenizer.chat_template]
    layouts = [*filter(None, [own]), *(Layout(tokenizer, one) for one in formats)]
    prompted = [record for record in records if record.prompt and record.answer]
    sample = prompted[:: max(1, len(prompted) // _FORMAT_SAMPLE)][:_FORMAT_SAMPLE]
    if not sample:
        return layouts[0]

    def likelihood(layout: Layout) -> float:
        examples = [layout.answer(record) for record in sample]
        # Not as logarithms, in which one record that was never learned outweighs the rest.
        return sum(float(scores.logprobs.mean().exp()) for scores in score_tokens(model, examples))

    return max(layouts, key=likelihood)
