"""Searches the corpus for a request, or for several erasures as one batch."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any

from pri_engine.errors import InputError
from pri_engine.policy import PRESETS
from pri_engine.records.output import file_sha256
from pri_engine.request.copies import hand_on_copies
from pri_engine.request.register.files import remembered
from pri_engine.request.register.listing import Register
from pri_engine.request.register.matter import BATCH_PREFIX, CaseBatch, Matter
from pri_engine.request.register.release import refresh_copies
from pri_engine.request.register.workspace import CorpusSource, Workspace
from pri_engine.request.search.run import select
from pri_engine.request.selection import SELECTION_FILE, BatchFile, HashedFile, read_batch


@dataclass(frozen=True)
class PendingSearch:
    """A call to `select`, to make here or in another process."""

    root: Path
    corpus: Sequence[str]
    requests: list[Path]
    folder: Path
    options: dict[str, Any]

    @property
    def replaces(self) -> Sequence[Path]:
        """The cases of the same requests, which a new batch makes needless."""
        return list(self.options["replaces"])

    def __call__(self, **reporting: Any) -> BatchFile:
        """Takes `notify` and `on_progress`."""
        result = select(self.corpus, self.requests, self.folder, **self.options, **reporting)
        references = {one.reference for one in result.requests}
        for folder in self.replaces:
            if all(one.reference in references for one in read_batch(folder).requests):
                hand_on_copies(folder, self.folder)
            remove_case(folder, self.corpus)
        for selection in (one for one in result.selections if one.type == "access"):
            matter = Register(Workspace(self.root))[selection.reference]
            if matter.knowledge:
                refresh_copies(matter)
        return result


def search_of(matter: Matter) -> PendingSearch:
    """A request of a batch is searched for with the others."""
    if matter.is_by_hand:
        raise InputError(f"a request for {matter.request.type} is work to do by hand")
    if all(one.closed_on for one in matter.batch.matters):
        matter.require_open()
    if matter.batch.purge:
        raise InputError(f"{matter.request.reference} has been purged; enter a new request")
    batch = matter.batch
    staying = [one for one in batch.matters if batch.is_carried_out or not one.request.withdrawn]
    return _search(staying, batch.folder, batch)


def gather(register: Register, references: Sequence[str], today: date) -> PendingSearch:
    """One case for these erasures. Their decisions are in the request files, so they carry over."""
    matters = [register[reference] for reference in dict.fromkeys(references)]
    if not matters:
        raise InputError("Choose the erasures to gather.")
    for matter in (one for one in matters if not one.can_be_gathered):
        cause = "is no open erasure, or has been carried out"
        raise InputError(f"{matter.request.reference} {cause}; leave it out")
    # An answered request that found nothing stays in its batch, whose folder is its proof.
    old = {one.batch for one in matters if one.selection}
    answered = [one for batch in old for one in batch.matters if one.request.answered]
    for one in (one for batch in old for one in batch.matters if one not in (*matters, *answered)):
        searched = one.selection.corpus if one.selection and not one.request.withdrawn else []
        if one.count("held") and not all(map(_is_unchanged, searched)):
            cause = "has held records that its batch may have the only copy of"
            raise InputError(f"{one.request.reference} {cause}; gather it too")
    folder = unused(register.workspace.root / "cases" / f"{BATCH_PREFIX}{today}")
    replaces = [batch.folder for batch in old]
    return _search([*matters, *answered], folder, matters[0].batch, replaces)


def unused(path: Path) -> Path:
    """That path, or the first free one with a number after it."""
    paths = (path.with_name(f"{path.name}-{n}") if n > 1 else path for n in count(1))
    return next(one for one in paths if not one.exists())


def remove_case(folder: Path, corpus: Sequence[str]) -> None:
    """Removes what `select` wrote there, but never the corpus that is in use."""
    outputs = [folder / one.path for one in read_batch(folder).outputs]
    for path in (folder / SELECTION_FILE, *outputs):
        if not is_part_of(corpus, path):
            path.unlink(missing_ok=True)
    for inner, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):
            os.rmdir(inner)


def is_part_of(corpus: Sequence[str], path: Path) -> bool:
    return any(path.resolve().is_relative_to(Path(one).resolve()) for one in corpus)


def _search(
    matters: Sequence[Matter], folder: Path, batch: CaseBatch, replaces: Sequence[Path] = ()
) -> PendingSearch:
    workspace, before = batch.workspace, batch.selection
    if (source := workspace.source) is None:
        raise InputError("name the corpus to search, with --corpus")
    kept_out = set(_kept_out(matters, batch))
    purged = {one.batch for one in kept_out if one.batch.purge}
    unmet = {one for case in purged for one in case.matters} - kept_out
    if workspace.key_file is None and purged:
        raise InputError("an earlier case was purged; name its key as `key_file` in company.yaml")
    policy = matters[0].policy_source
    workspace.prepare()
    options = {
        "policy": None if policy in PRESETS else policy,
        "fields": source.fields or (before.fields if before else ()),
        "previous": list(_previous(kept_out, batch)),
        "not_erased": [one.request.reference for one in unmet],
        "key_file": workspace.key_file if purged else None,
        "may_drop": not batch.is_carried_out,
        "keep_withdrawn": batch.is_carried_out,
        "replaces": replaces,
        "conversation_field": source.conversation_field or (before and before.conversation_field),
        "encoding": source.encoding,
        "exclude": source.exclude,
        **source.detectors,
    }
    paths = [one.path for one in matters]
    return PendingSearch(workspace.root, _corpus(source, batch), paths, folder, options)


def _corpus(source: CorpusSource, batch: CaseBatch) -> Sequence[str]:
    """Today's may lack what has been erased, and the case would then say that there was none."""
    has_erased = batch.is_carried_out and any(one.count("forget") for one in batch.matters)
    searched = batch.selection.corpus if batch.selection and has_erased else []
    if not searched or batch.workspace.corpus_hashes == batch.corpus_hashes:
        return source.paths
    if not all(map(_is_unchanged, searched)):
        raise InputError(
            f"{batch.matters[0].request.reference} has been carried out, and the corpus that it "
            "searched is gone. To search today's corpus, enter a new request."
        )
    return [one.path for one in searched]


def _kept_out(matters: Sequence[Matter], batch: CaseBatch) -> Iterator[Matter]:
    """The last search's earlier requests, and those met since, unless this case has been too."""
    known = {matter.request.reference: matter for one in batch.every for matter in one.matters}
    for reference in (name for one in matters if one.selection for name in one.selection.previous):
        if reference not in known:
            raise InputError(
                f"the last search kept the people of {reference} out, and that request is not in "
                "this folder; put it here, or their records would come back"
            )
        if known[reference] not in matters or known[reference].is_carried_out:
            yield known[reference]
    if matters[0].request.type == "access":  # what is held has left the corpus
        holding = (one for one in batch.erased if any(m.count("held") for m in one.matters))
        yield from (matter for one in holding for matter in one.matters)
    elif not batch.is_carried_out:
        yield from (matter for one in batch.erased for matter in one.matters)
        yield from (one for one in batch.answered if one not in matters)


def _previous(kept_out: set[Matter], batch: CaseBatch) -> Iterator[Path]:
    """A case's folder, or the requests' own files where it also has open or withdrawn ones."""
    for case in batch.every:
        own = [one for one in case.matters if one in kept_out]
        if own and case.selection and (own == case.matters or case.purge):
            yield case.folder
        else:
            yield from (one.path for one in own)


def _is_unchanged(file: HashedFile) -> bool:
    path = Path(file.path)
    return path.is_file() and remembered(file_sha256, path) == file.sha256
