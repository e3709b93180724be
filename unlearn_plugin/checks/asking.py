"""Puts probes to a model and notes which values came back."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from rich.progress import Progress

from pri_engine.console import stderr
from pri_engine.records import Record
from unlearn_plugin.encoding import Encoded, PromptFormat, encode
from unlearn_plugin.generation import Job, generate
from unlearn_plugin.probes.targets import Probe
from unlearn_plugin.probes.text import Text
from unlearn_plugin.probes.values import Value

_SPARE_TOKENS = 10
_SCORED_TOKENS = 512
_DEFAULT_CONTEXT = 2048


class Attempt(NamedTuple):
    reply: str
    text: Text
    found: frozenset[Value]


Replies = dict[Probe, list[Attempt]]


class Asker:
    """Holds one tokenizer's view of the probes, so that measuring again costs no encoding."""

    def __init__(
        self, model: Any, tokenizer: Any, prompt_format: PromptFormat, seed: int, progress: bool
    ) -> None:
        self.tokenizer, self.prompt_format = tokenizer, prompt_format
        self.seed, self.progress = seed, progress
        config = model.config.get_text_config()
        self._context = getattr(config, "max_position_embeddings", None) or _DEFAULT_CONTEXT
        self._jobs: dict[Probe, tuple[Job, list[int]]] = {}
        self._stop = {tokenizer.eos_token_id} - {None}

    def ask(self, model: Any, probes: Iterable[Probe], label: str | None) -> Replies:
        probes = list(probes)
        greedy = list(dict.fromkeys(self._job(p)[0] for p in probes if not p.samples))
        sampled = [self._job(probe)[0] for probe in probes for _ in range(probe.samples)]
        with self._bar(label, len(greedy) + len(sampled)) as advance:
            best = dict(
                zip(greedy, generate(model, greedy, self._stop, None, advance), strict=True)
            )
            drawn = iter(generate(model, sampled, self._stop, self.seed, advance))
        replies: Replies = {}
        for probe in probes:
            job, head = self._job(probe)
            outputs = [next(drawn) for _ in range(probe.samples)] or [best[job]]
            replies[probe] = [self._attempt(probe, head + output) for output in outputs]
        return replies

    def examples(self, records: Sequence[Record]) -> list[Encoded]:
        """Records for teacher forcing, cut to fit the model."""
        examples = []
        for record in records:
            whole = encode(self.tokenizer, record.prompt, record.answer, self.prompt_format)
            size = min(len(whole.answer_ids), _SCORED_TOKENS, self._context - 1)
            prompt = whole.prompt_ids[-(self._context - size) :]
            examples.append(Encoded(prompt, whole.answer_ids[:size], whole.offsets[:size]))
        return examples

    def _job(self, probe: Probe) -> tuple[Job, list[int]]:
        """What to generate from, and the given tokens that count as part of the reply."""
        if probe not in self._jobs:
            encoded = encode(self.tokenizer, probe.prompt, probe.answer, self.prompt_format)
            ids = encoded.lead_in(probe.given) if probe.given else encoded.prompt_ids
            head = ids[len(encoded.prompt_ids) :] if probe.head_start else []
            needed = len(encoded.ids) - len(ids)
            # Room for the same value in other words, within what the model can hold.
            limit = min(needed + needed // 4 + _SPARE_TOKENS, max(self._context - len(ids), needed))
            limit = max(1, min(limit, self._context - min(len(ids), self._context // 2)))
            self._jobs[probe] = Job(tuple(ids[-(self._context - limit) :]), limit), head
            self._stop.update(set(encoded.answer_ids[-1:]) & set(self.tokenizer.all_special_ids))
        return self._jobs[probe]

    def _attempt(self, probe: Probe, ids: list[int]) -> Attempt:
        reply = self.tokenizer.decode(ids, skip_special_tokens=True)
        text = Text(reply)
        near = not probe.head_start  # with part of a number given, a near miss is an easy guess
        found = frozenset(value for value in probe.values if value.pattern.is_in(text, near))
        return Attempt(reply, text, found)

    @contextmanager
    def _bar(self, label: str | None, total: int) -> Iterator[Any]:
        if self.progress and label and total and not stderr.is_terminal:
            stderr.print(f"{label}: {total} replies")
        if not (self.progress and label and stderr.is_terminal):
            yield lambda _: None
            return
        with Progress(console=stderr, transient=True) as bar:
            task = bar.add_task(label, total=total)
            yield lambda done: bar.advance(task, done)
