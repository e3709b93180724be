"""The memory plan beside the measured peak, and the time of a step, on this machine's device.

    python -m benchmarks.gpu --model meta-llama/Llama-3.1-8B-Instruct [--quantisation nf4]

It unlearns invented records of the given length for a few steps, with the default recipe.
"""

import ctypes
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import Event, Thread

import psutil  # type: ignore[import-untyped,unused-ignore]
import torch
import typer
from faker import Faker
from transformers import PreTrainedTokenizerBase

from pri_engine.records import Record, to_record
from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.record_sets import RecordSets, scorer_for
from unlearn_plugin.lm import loading, memory
from unlearn_plugin.lm.likelihood import context_of
from unlearn_plugin.lm.processes import process_state
from unlearn_plugin.lm.serving import Quantisation, Serving
from unlearn_plugin.training import workload
from unlearn_plugin.training.objectives import objective_for
from unlearn_plugin.training.recipes import Settings, make_recipe
from unlearn_plugin.training.task import Task
from unlearn_plugin.training.trainer import unlearn

_RETAINED = 4
_SECONDS_BETWEEN_LOOKS = 0.02


def _record(fake: Faker, tokenizer: PreTrainedTokenizerBase, tokens: int) -> Record:
    """The secret comes last, so that training reads the whole text."""
    ending = f" Write to {fake.email()}."
    room = tokens - len(tokenizer.encode(ending)) - 1
    prose = tokenizer.encode(" ".join(fake.words(tokens)), add_special_tokens=False)[:room]
    return to_record({"text": tokenizer.decode(prose) + ending})


class _Heap(ctypes.Structure):
    """glibc's `struct mallinfo2`."""

    _fields_ = (("counts", ctypes.c_size_t * 10),)


def _allocated() -> int:
    """Bytes in use. The process is larger, since malloc keeps what was freed."""
    mallinfo2 = ctypes.CDLL(None).mallinfo2
    mallinfo2.restype = _Heap
    counts = mallinfo2().counts
    mapped, in_heap = counts[4], counts[7]
    return int(mapped + in_heap)


@contextmanager
def _peaks(device: torch.device) -> Iterator[Callable[[], tuple[int, int]]]:
    """The most bytes allocated at once, and the most held with the allocator's spare ones."""
    if device.type == "cuda":
        yield lambda: (torch.cuda.max_memory_allocated(), torch.cuda.max_memory_reserved())
        return
    process, done = psutil.Process(), Event()
    start = peak = _allocated(), process.memory_info().rss

    def watch() -> None:
        nonlocal peak
        while not done.wait(_SECONDS_BETWEEN_LOOKS):
            peak = max(peak[0], _allocated()), max(peak[1], process.memory_info().rss)

    Thread(target=watch, daemon=True).start()
    try:
        yield lambda: (peak[0] - start[0], peak[1] - start[1])
    finally:
        done.set()


def main(
    model: str = typer.Option(...),
    tokens: int = 2000,
    records: int = 8,
    steps: int = 3,
    quantisation: Quantisation | None = None,
    gigabytes: float | None = typer.Option(None, "--memory", help="Plan for this many GB."),
    checkpointing: bool | None = None,
) -> None:
    serving, fake = Serving(quantisation=quantisation), Faker()
    fake.seed_instance(0)
    outline, tokenizer = loading.outline(model, serving)
    made = [_record(fake, tokenizer, tokens) for _ in range(records + _RETAINED)]
    scores = {r.text_sha256: s for r, s in zip(made, scorer_for("unpii")(made), strict=True)}
    sets = RecordSets(made[:records], scores, made[records:])
    layout, settings = Layout(tokenizer, PromptFormat.PLAIN), Settings(max_steps=steps)
    recipe = make_recipe("default", "npo", early_stop=False)
    work = workload.of_unlearning(sets, layout, context_of(outline), recipe, settings)
    with memory.limited(memory.Limits(checkpointing=checkpointing, memory=gigabytes)):
        plan = memory.plan(outline, work)
    print(f"Texts per record: {list(work.texts)} tokens\nPlan: {plan}", flush=True)

    task, device = Task(find_forget_set(sets, layout)), process_state().device
    size, again = plan.passes.size, plan.passes.checkpointing
    settings = replace(settings, micro_batch_size=size, gradient_checkpointing=again)
    with _peaks(device) as peaks:
        loaded, _ = loading.load(model, serving)
        objective = objective_for(loaded, task, recipe, seed=0)
        started = time.monotonic()
        unlearn(loaded, objective, settings)
        seconds, measured = (time.monotonic() - started) / steps, peaks()
    name = torch.cuda.get_device_name() if device.type == "cuda" else "CPU"
    print(f"{name}: {seconds:.1f} s per step. Estimate {plan.estimate.total / memory.GB:.2f} GB")
    for kind, peak in zip(("allocated", "held"), measured, strict=True):
        error = plan.estimate.total / peak - 1
        print(f"Peak {kind}: {peak / memory.GB:.2f} GB. The estimate is off by {error:+.0%}")


if __name__ == "__main__":
    typer.run(main)
