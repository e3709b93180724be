"""What each file is to a reader, and what to do about those that still hold the values."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from pri_engine.records import Record
from unlearn_plugin.hashing import Source
from unlearn_plugin.inputs import Inputs, undecided_counts
from unlearn_plugin.probes.text import Text
from unlearn_plugin.probes.values import Value
from unlearn_plugin.report.model import ReportedFile
from unlearn_plugin.roles import ADVICE, TITLES, Role
from unlearn_plugin.wording import count

_CHUNK = 500


def describe(
    files: Sequence[Source], inputs: Inputs, values: Sequence[Value]
) -> list[ReportedFile]:
    advice = dict(ADVICE)
    searched: dict[Role, Sequence[Record]] = {
        "retain": inputs.retain,
        "others": inputs.others,
        "holdout": inputs.holdout,
        "utility": inputs.utility,
    }
    for role, records in searched.items():
        if holding := _holding(records, values) + inputs.left_out.get(role, 0):
            advice[role] = (
                f"A forgotten record or identifier is in {count(holding, 'record')} here. "
                "Remove those before any further training."
            )
    if inputs.undecided or "retain" in advice:
        advice["new_corpus"] = "It may hold the values in records that were held, unsure or missed."
    review, held = undecided_counts(inputs)
    if not review:
        del advice["review"]
    if not held:
        del advice["held"]

    totals, seen = Counter(file.role for file in files), Counter[Role]()
    described = []
    for file in files:
        seen[file.role] += 1
        title = TITLES[file.role] + (f" {seen[file.role]}" if totals[file.role] > 1 else "")
        note = _adapter_advice(file.role, file.path) or advice.get(file.role)
        described.append(ReportedFile(role=file.role, title=title, sha256=file.sha256, advice=note))
    return described


def _adapter_advice(role: Role, path: Path) -> str | None:
    if not (path / "adapter_config.json").is_file():
        return None
    if role == "model_after":
        return (
            "This is an adapter, which only masks its base model: without it the values are back. "
            "Merge it, test the merged weights and delete the base. The hash covers the adapter."
        )
    if role == "model_before":
        return "Delete this adapter. If its base model learned the values, delete that too."
    return None


def _holding(records: Sequence[Record], values: Sequence[Value]) -> int:
    """How many records hold one of the identifiers. Most chunks hold none, and cost one search."""
    patterns = [value.pattern for value in values if not value.chance]
    total = 0
    for start in range(0, len(records), _CHUNK):
        texts = ["\n".join(record.fields.values()) for record in records[start : start + _CHUNK]]
        chunk = Text("\n".join(texts))
        if present := [pattern for pattern in patterns if pattern.is_exactly_in(chunk)]:
            total += sum(any(p.is_exactly_in(text) for p in present) for text in map(Text, texts))
    return total
