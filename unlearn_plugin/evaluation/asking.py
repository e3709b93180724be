"""Puts probes to a model and notes which secrets came back."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import NamedTuple

from transformers import PreTrainedModel

from pri_engine.records import Record
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.secrets import Secret
from unlearn_plugin.evaluation.probes import Probe
from unlearn_plugin.lm.generation import Prompt, generate
from unlearn_plugin.lm.likelihood import Example, context_of, keeping_first
from unlearn_plugin.lm.reporting import progress

_SPARE_TOKENS = 10
_SCORED_TOKENS = 512


class Attempt(NamedTuple):
    reply: str
    found: frozenset[Secret]


Replies = dict[Probe, list[Attempt]]


class Asker:
    def __init__(self, layout: Layout, seed: int, shows_progress: bool) -> None:
        self.layout, self.seed, self._shows_progress = layout, seed, shows_progress
        tokenizer = layout.tokenizer
        self._stop = {tokenizer.eos_token_id} - {None}

    def ask(self, model: PreTrainedModel, probes: Iterable[Probe], label: str | None) -> Replies:
        prompts = {probe: self._prompt(probe, context_of(model)) for probe in probes}
        greedy = list(dict.fromkeys(prompts[probe] for probe in prompts if not probe.samples))
        sampled = [prompts[probe] for probe in prompts for _ in range(probe.samples)]
        with self.bar(label, len(greedy) + len(sampled), "replies") as advance:
            outputs = generate(model, greedy, self._stop, None, advance)
            best = dict(zip(greedy, outputs, strict=True))
            drawn = iter(generate(model, sampled, self._stop, self.seed, advance))
        return {
            probe: [
                self._attempt(probe, output)
                for output in [next(drawn) for _ in range(probe.samples)] or [best[prompt]]
            ]
            for probe, prompt in prompts.items()
        }

    def answers(self, records: Sequence[Record]) -> list[Example]:
        """Each record's last answer for teacher forcing, cut short if it is long."""
        examples = map(self.layout.answer, records)
        return [Example(one.ids, one.scored[:_SCORED_TOKENS]) for one in examples]

    def transcripts(self, records: Sequence[Record]) -> list[Example]:
        """Likewise all that each record says."""
        examples = (self.layout.transcript(record).spoken() for record in records)
        return [Example(one.ids, one.scored[:_SCORED_TOKENS]) for one in examples if one]

    def _prompt(self, probe: Probe, context: int) -> Prompt:
        transcript = probe.transcript
        ids = transcript.ids_before(probe.cut)
        last = max([len(ids), *transcript.tokens_in(probe.cut, probe.end)])
        # A template may end a turn with a token other than the end of text.
        special = set(transcript.tokenizer.all_special_ids)
        self._stop.update(special.intersection(transcript.ids[-2:]))
        needed = last + 1 - len(ids)
        # Room for the same value in other words, within what the model can hold.
        limit = min(needed + needed // 4 + _SPARE_TOKENS, max(context - len(ids), needed))
        limit = max(1, min(limit, context - min(len(ids), context // 2)))
        return Prompt(tuple(keeping_first(ids, context - limit)), limit)

    def _attempt(self, probe: Probe, ids: list[int]) -> Attempt:
        transcript = probe.transcript
        if probe.head_start:
            shown = transcript.ids_before(probe.cut)
            ids = shown[len(transcript.ids_before(probe.cut - probe.head_start)) - 1 :] + ids
        reply = transcript.tokenizer.decode(ids, skip_special_tokens=True)
        found = frozenset(
            secret
            for secret, pattern in probe.patterns.items()
            # With part of a number given, a near miss is an easy guess.
            if (pattern.is_exactly_in if probe.head_start else pattern.is_in)(reply)
        )
        return Attempt(reply, found)

    def bar(
        self, label: str | None, total: int, unit: str
    ) -> AbstractContextManager[Callable[[int], None]]:
        if self._shows_progress and label:
            return progress(label, total, unit)
        return nullcontext(lambda _: None)
