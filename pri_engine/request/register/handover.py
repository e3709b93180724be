"""The commands that counsel sends to the engineer, who puts the model's folder for MODEL."""

import shlex

from pri_engine.request.register.matter import CaseBatch, Matter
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


def audit_commands(matter: Matter) -> list[str]:
    """Asks the model itself: for an access copy, or where the corpus has nothing to erase.

    What it has said of someone who asks for erasure is unlearned, and then it is asked again.
    """
    if matter.closed_on or matter.is_by_hand or matter.selection is None or matter.count("forget"):
        return []
    if matter.knowledge and not (matter.model_answers and matter.request.type == "erasure"):
        return []
    workspace, commands = matter.workspace, []
    model: object = "MODEL"
    for audit, run in list(matter.audit_runs.items())[-1:]:
        if run is None:
            out = unused(workspace.root / "runs" / matter.key)
            case = ["--forget", audit, *_earlier(matter.batch)]
            commands.append(_command(["run", "--model", model, *case, "--out", out]))
            model = out / "model"
    policy = ["--policy", workspace.policy] if workspace.own_attributes else []
    out = unused(workspace.root / "audits" / matter.key)
    audit_words = ["audit", "--model", model, "--request", matter.path, *policy, "--out", out]
    return [*commands, _command(audit_words)]


def _earlier(batch: CaseBatch) -> list[object]:
    """The newest run's manifest names the requests before it. One on an audit may stand alone."""
    runs = (one.run for case in batch.erased for one in case.matters if one.run)
    chain = sorted(runs, key=lambda run: run.report.created)[-1:]
    for matter in (one for case in batch.every for one in case.matters):
        chain += filter(None, matter.audit_runs.values())
    words: list[object] = [word for run in chain for word in ("--previous", run.folder)]
    key = batch.workspace.key_file
    return [*words, "--key-file", key] if words and key else words


def _command(words: list[object]) -> str:
    return shlex.join(["pri-unlearn", *map(str, words)])
