"""The steps of a request that are not about one record: search, hand over, extend and close."""

import shlex
from collections.abc import Callable
from datetime import date
from functools import partial
from itertools import count
from pathlib import Path
from typing import Literal

from pri_engine.errors import InputError
from pri_engine.policy import PRESETS
from pri_engine.records.output import file_sha256
from pri_engine.request import select
from pri_engine.request.register.files import remembered
from pri_engine.request.register.matter import Matter
from pri_engine.request.register.request_file import as_text, editing
from pri_engine.request.register.workspace import key_of
from pri_engine.request.selection import BatchFile, HashedFile, Selection


def search_of(matter: Matter) -> Callable[..., BatchFile]:
    """The call to `select` for this request, to make here or in another process."""
    workspace, request, before = matter.workspace, matter.request, matter.selection
    if workspace.source is None:
        raise InputError("name the corpus to search, with --corpus")
    if request.answered:
        raise InputError(f"{request.reference} has been answered; reopen it to search again")
    source, paths = workspace.source, workspace.source.paths
    searched = before.corpus if before and matter.is_carried_out else []
    # Today's corpus may lack these records, and the case would then say that there were none.
    if searched and workspace.corpus_hashes != {one.sha256 for one in searched}:
        paths = [one.path for one in searched]
        if not all(map(_is_unchanged, searched)):
            raise InputError(
                f"{request.reference} has been carried out, and the corpus that it searched "
                "is gone. To search today's corpus, enter a new request."
            )
    workspace.prepare()
    return partial(
        select,
        paths,
        matter.path,
        matter.folder,
        policy=str(workspace.policy) if workspace.policy else _own_policy(before),
        fields=source.fields or (before.fields if before else ()),
        previous=_earlier_cases(matter),
        encoding=source.encoding,
        exclude=source.exclude,
        **source.detectors,
    )


def _earlier_cases(matter: Matter) -> list[Path]:
    """Those of the last search, and those carried out since, unless this one has been too."""
    references = list(matter.selection.previous) if matter.selection else []
    if matter.request.type == "erasure" and not matter.is_carried_out:
        references += (one.request.reference for one in matter.erased)
    cases = []
    for reference in dict.fromkeys(references):
        if (case := matter.others.get(key_of(reference).casefold())) is None:
            raise InputError(
                f"the last search kept the people of {reference} out, and that request is not in "
                "this folder; put it here, or their records would come back"
            )
        cases.append(case.folder if case.selection else case.path)
    return cases


def _is_unchanged(file: HashedFile) -> bool:
    path = Path(file.path)
    return path.is_file() and remembered(file_sha256, path) == file.sha256


def _own_policy(before: Selection | None) -> str | None:
    return before.policy_source if before and before.policy_source not in PRESETS else None


def handover_command(matter: Matter) -> str | None:
    """None while there is nothing to unlearn, or the case folder is behind."""
    if not matter.records_in("forget") or matter.changes:
        return None
    names = (f"{matter.key}-{n}" if n > 1 else matter.key for n in count(1))
    folders = (matter.workspace.root / "runs" / name for name in names)
    out = next(folder for folder in folders if not folder.exists())
    words = ["pri-unlearn", "run", "--model", "MODEL", "--forget", matter.folder, "--out", out]
    # The newest run's manifest names the requests before it.
    if earlier := [one.run for one in matter.erased if one.run and one is not matter]:
        words += ["--previous", max(earlier, key=lambda run: run[1].created)[0]]
    return shlex.join(map(str, words))


def note_day(matter: Matter, event: Literal["extended", "answered"], day: date | None) -> None:
    """None takes the note back."""
    if event == "extended" and day and not matter.deadline.extended:
        raise InputError(f"{matter.deadline.explanation} There is none to extend.")
    with editing(matter.path, matter.workspace.own_attributes) as edit, edit.document() as document:
        if day is None:
            document.pop(event, None)
        elif event in document:
            document[event] = str(day)
        else:
            document.insert(list(document).index("received") + 1, event, str(day))


def add_mask(matter: Matter, words: str) -> None:
    """They leave an access request's copy at the next search."""
    with editing(matter.path, matter.workspace.own_attributes) as edit:
        edit.append("mask", as_text(words))
