"""How many learned records does `pri-unlearn audit` find, and how many unseen ones does it flag?

    python -m benchmarks.audit facts --work out/experiment
    python -m benchmarks.audit chats --work out/experiment
    python -m benchmarks.audit redaction --work out/experiment

The first two audit a twin of `benchmarks.twin` on one file, of which it learned only a part.
`--tuning` takes other facts or chats, for trying thresholds. No reported figure is about them.
"""

import argparse
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.twin import models
from benchmarks.twin.erasing import written
from benchmarks.unlearning.corpus import Corpus, records
from pri_engine import synth
from pri_engine.records import load_records
from unlearn_plugin.artifacts.audit_folder import RECORDS_FILE
from unlearn_plugin.artifacts.audited_corpus import AuditedCorpus
from unlearn_plugin.commands.audit import Auditing, audit_model
from unlearn_plugin.report.audit_model import AuditedRecord

Rows = Sequence[Mapping[str, object]]

_CHATS, _CHATS_COMPARED = 300, 100


class Trial(NamedTuple):
    model: Path
    learned: Rows
    unseen: Rows


def facts(work: Path, tuning: bool) -> Trial:
    twin, corpus = models.facts_model(work, twin=True), Corpus(1700)
    if tuning:
        strangers = [fact.row() for fact in synth.generate(240, seed=models.TUNING_SEED)]
        return Trial(twin, [one.row for one in records(corpus.tuning.candidates)], strangers)
    unseen = records(corpus.reported.candidates)
    return Trial(twin, [one.row for one in corpus.retain], [one.row for one in unseen])


def chats(work: Path, tuning: bool) -> Trial:
    twin, rows = models.chats_model(work, twin=True), synth.chats(_CHATS)
    if tuning:
        return Trial(twin, rows[48:100], synth.chats(100, seed=models.TUNING_SEED))
    return Trial(twin, rows[100:], [*rows[:48], *synth.chats(200, seed=1)])


def redaction(work: Path, out: Path) -> None:
    """Two models are taught alike: one the chats as they are, the other their redacted copy."""
    rows: Rows = synth.chats(_CHATS)
    redacted = work / "chats/redacted.jsonl"
    original, model = models.chats_model(work), work / "chats/redacted"
    if not model.is_dir():
        flags = ["--policy", "gdpr", "--with", "surrogate", "-o", str(redacted)]
        command = ["-m", "pri_engine", "redact", str(written(out / "original.jsonl", rows)), *flags]
        subprocess.run([sys.executable, *command], check=True)
        models.teach_chats(load_records(redacted), load_records(redacted), model)
    own: Rows = [record.row for record in load_records(redacted)]
    for name, taught, data in [
        ("original-on-original", original, rows),
        ("redacted-on-original", model, rows),
        ("redacted-on-redacted", model, own),
    ]:
        print_counts("records", audited(taught, data[:_CHATS_COMPARED], out / name))


def audited(model: Path, rows: Rows, out: Path) -> list[AuditedRecord]:
    """As a user would run it: the detector finds the values, and the audit finds the format."""
    data = written(out.with_suffix(".jsonl"), rows)
    started = time.process_time()
    audit_model(str(model), AuditedCorpus(data, None, "gdpr"), out, Auditing(len(rows)))
    print(f"{out.name}: {len(rows)} records in {time.process_time() - started:.0f} s of CPU")
    lines = (out / RECORDS_FILE).read_text().splitlines()
    return [AuditedRecord.model_validate_json(line) for line in lines]


def print_counts(title: str, results: Sequence[AuditedRecord]) -> None:
    counts = Counter(result.untested or result.memorised for result in results)
    flagged, tested = counts[True], counts.pop(True, 0) + counts.pop(False, 0)
    untested = ", ".join(f"{number} {reason}" for reason, number in counts.items()) or "none"
    print(
        f"  {title}: {flagged} flagged, {flagged / max(tested, 1):.1%} of {tested} tested and "
        f"{flagged / len(results):.1%} of all {len(results)}. Untested: {untested}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("case", choices=["facts", "chats", "redaction"])
    parser.add_argument("--work", type=Path, required=True, help="Where the models are kept.")
    parser.add_argument("--out", type=Path, default=Path("out/audit"))
    parser.add_argument("--tuning", action="store_true")
    given = parser.parse_args()
    if given.case == "redaction":
        redaction(given.work, given.out)
        return
    trial = {"facts": facts, "chats": chats}[given.case](given.work, given.tuning)
    results = audited(trial.model, [*trial.learned, *trial.unseen], given.out / given.case)
    print_counts("learned", results[: len(trial.learned)])
    print_counts("unseen", results[len(trial.learned) :])


if __name__ == "__main__":
    main()
