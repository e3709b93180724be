"""What each file is to a reader, and what to do about those that still hold the values."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pri_engine.records import Record
from unlearn_plugin.artifacts.hashing import Source
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.artifacts.roles import ADVICE, TITLES, Role
from unlearn_plugin.data.population import whole_text
from unlearn_plugin.data.secrets import Secret
from unlearn_plugin.data.wording import count
from unlearn_plugin.evaluation.matching import identifier_index
from unlearn_plugin.report.model import ReportedFile

Holders = dict[Role, list[set[Secret]]]
"""For each set that stays: the erased identifiers in each of its records that has any."""


def find_holders(inputs: Inputs, secrets: Iterable[Secret]) -> Holders:
    searched: dict[Role, Sequence[Record]] = {
        "retain": inputs.retain,
        "others": inputs.others,
        "holdout": inputs.holdout,
        "utility": inputs.utility,
    }
    index = identifier_index(secrets)
    return {
        role: [{one.key for one in found} for r in records if (found := index.find(whole_text(r)))]
        for role, records in searched.items()
    }


def describe(
    files: Sequence[Source],
    holding_records: Mapping[Role, int],
    review: int,
    held: int,
    held_in_corpus: bool,
) -> list[ReportedFile]:
    advice = dict(ADVICE)
    for role, holding in holding_records.items():
        if holding:
            advice[role] = (
                f"A forgotten record or identifier is in {count(holding, 'record')} here. "
                "Remove those before any further training."
            )
    stayed = ["held"] * bool(held and held_in_corpus) + ["undecided"] * bool(review)
    if stayed or "retain" in advice:
        kinds = " or ".join([*stayed, "missed"])
        advice["new_corpus"] = f"It may hold the values in records that were {kinds}."
    advice["held"] = (
        "These records were not unlearned, so the model may still give them out. To unlearn them, "
        f"lift the hold, then select and run again. This may be their only copy. {ADVICE['held']}"
    )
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
            "This is an adapter. If its base model learned the values, it only masks them: merge "
            "it, test the merged weights and delete the base. The hash covers the adapter."
        )
    if role == "model_before":
        return "Delete this adapter. If its base model learned the values, delete that too."
    return None
