"""The commands that counsel sends to the engineer, who puts the model's folder for MODEL."""

import shlex

from pri_engine.request.register.matter import CaseBatch, Matter
from pri_engine.request.register.runs import Run
from pri_engine.request.register.steps import unused


def handover_commands(batch: CaseBatch) -> list[str]:
    """`run` and then `verify`, less what is done. None while the case folder is behind."""
    erasing = [matter for matter in batch.matters if matter.count("forget")]
    if not erasing or batch.is_behind or batch.purge:
        return []
    runs = [matter.run for matter in erasing if matter.run and not matter.run.has_failed]
    has_run = len(runs) == len(erasing)
    if has_run and all(run.is_verified for run in runs):
        return []
    out = runs[0].folder if has_run else unused(batch.workspace.root / "runs" / batch.folder.name)
    # A run that found nothing to forget leaves the model as it is.
    after = "MODEL" if has_run and not (out / "model").is_dir() else out / "model"
    case = ["--forget", batch.folder, *_earlier(batch)]
    checked = unused(out.with_name(f"{out.name}-verified"))
    commands: list[list[object]] = [
        ["run", "--model", "MODEL", *case, "--out", out],
        ["verify", "--model", after, "--before", "MODEL", *case, "--out", checked],
    ]
    return [_command(words) for words in commands[has_run:]]


def audit_command(matter: Matter) -> str | None:
    """Asks the model itself: for an access copy, or where the corpus has nothing to erase."""
    if matter.closed_on or matter.is_by_hand or matter.selection is None or matter.count("forget"):
        return None
    out = unused(matter.workspace.root / "audits" / matter.key)
    policy = ["--policy", matter.workspace.policy] if matter.workspace.own_attributes else []
    return _command(["audit", "--model", "MODEL", "--request", matter.path, *policy, "--out", out])


def _earlier(batch: CaseBatch) -> list[object]:
    """The newest run's manifest names the requests before it."""
    runs: list[Run] = [one.run for case in batch.erased for one in case.matters if one.run]
    if not runs:
        return []
    key = batch.workspace.key_file if any(case.purge for case in batch.erased) else None
    newest = max(runs, key=lambda run: run.report.created)
    return ["--previous", newest.folder, *(["--key-file", key] if key else [])]


def _command(words: list[object]) -> str:
    return shlex.join(["pri-unlearn", *map(str, words)])
