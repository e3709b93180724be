"""The desk's folder. Files are known by what they hold, so they may lie anywhere in it."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from pri_engine.errors import InputError
from pri_engine.policy.authoring.case_file import policy_of
from pri_engine.policy.load import load_policy, read_policy
from pri_engine.records.output import file_sha256
from pri_engine.records.sources import list_files
from pri_engine.request.access.knowledge import KNOWLEDGE_FILE
from pri_engine.request.cases import attributes_of
from pri_engine.request.load import is_yaml
from pri_engine.request.register.closed import CLOSED
from pri_engine.request.register.company import Company, read_company
from pri_engine.request.register.files import remembered
from pri_engine.request.register.runs import MANIFEST_FILE, METRICS_FILE
from pri_engine.request.selection import REQUEST_COPY, SELECTION_FILE
from pri_engine.scoring.engine import DetectorSettings
from pri_engine.yamlfile.syntax import read_text

_DEEPEST = 4
_REQUEST_KEY = re.compile(r"""(?m)(?:^|[{,]|^ +(?="))["']?(?:people|received)["']?\s*:""")
_POLICY_KEY = re.compile(r"(?m)^(?:extends|attributes|rules|allow|weights|classes|levels)\s*:")
_NOT_FOR_GIT = """\
# Git never forgets. These are copies of the corpus, models and unsaved text.
*.jsonl
corpus*
forget.sealed
*access*.html
knowledge.json
model/
.drafts/
.unpii.lock
"""


@dataclass(frozen=True)
class CorpusSource:
    """The corpus, and how to read and scan it."""

    paths: Sequence[str]
    fields: Sequence[str] = ()
    encoding: str | None = None
    exclude: Sequence[str] = ()
    detectors: DetectorSettings = field(default_factory=DetectorSettings)
    conversation_field: str | None = None

    def hashes(self) -> set[str]:
        files = list_files(self.paths, exclude=self.exclude)
        return {remembered(file_sha256, Path(file)) for file in files}


class Workspace:
    """The folder as it is now. Make a new one to see later changes; that is cheap."""

    def __init__(self, root: str | os.PathLike[str], source: CorpusSource | None = None) -> None:
        self.root, self.source = Path(os.path.abspath(root)), source
        if not self.root.is_dir():
            raise InputError(f"{root}: no such folder")
        self.requests: list[Path] = []
        self.policies: list[Path] = []
        self.selections: list[Path] = []
        self.metrics: list[Path] = []
        self.audits: list[Path] = []
        self.closed: list[Path] = []
        self._policy_hashes: dict[str, str | None] = {}
        for path in _walk(str(self.root), _DEEPEST):
            self._sort(path)

    @property
    def policy(self) -> Path | None:
        """Searches use policy.yaml, or the only policy there is, or else the request's law."""
        if len(self.policies) == 1:
            return self.policies[0]
        return next((path for path in self.policies if path.stem == "policy"), None)

    def policy_hash(self, source: str) -> str | None:
        """Of a preset or a policy file. None while it has a mistake."""
        if source not in self._policy_hashes:
            try:
                self._policy_hashes[source] = load_policy(source).sha256
            except InputError:
                self._policy_hashes[source] = None
        return self._policy_hashes[source]

    @property
    def company(self) -> Company:
        return read_company(self.root)

    @property
    def key_file(self) -> Path | None:
        """The key of the purged cases, once there is one."""
        named = self.company.key_file
        return Path(os.path.abspath(self.root / named)) if named else None

    @cached_property
    def own_attributes(self) -> tuple[str, ...]:
        return tuple(name for path in self.policies for name in remembered(_attributes, path))

    @cached_property
    def corpus_hashes(self) -> set[str] | None:
        """None if no corpus was named, or it is gone."""
        try:
            return self.source.hashes() if self.source else None
        except (InputError, OSError):
            return None

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def prepare(self) -> None:
        """Before the first personal data is written."""
        if not (ignored := self.root / ".gitignore").exists():
            ignored.write_text(_NOT_FOR_GIT, "utf-8")

    def _sort(self, path: Path) -> None:
        if path.name == SELECTION_FILE:
            self.selections.append(path)
        elif path.name == METRICS_FILE:
            self.metrics.append(path)
        elif path.name == KNOWLEDGE_FILE:
            self.audits.append(path)
        elif path.name.endswith(CLOSED):
            self.closed.append(path)
        elif kind := remembered(_kind, path):
            (self.requests if kind == "request" else self.policies).append(path)


def key_of(reference: str) -> str:
    """A reference as it stands in the names of files, and in links."""
    return re.sub(r"[^\w-]+", "-", reference).strip("-")[:100]


def _walk(folder: str, depth: int) -> Iterator[Path]:
    try:
        with os.scandir(folder) as listing:
            entries = {one.name: one for one in listing if not one.name.startswith(".")}
    except OSError:  # it was removed just now, or is someone else's
        return
    if METRICS_FILE in entries and MANIFEST_FILE in entries:
        yield _path(entries[METRICS_FILE].path)
        return
    for name, entry in sorted(entries.items()):
        is_stored = name in (SELECTION_FILE, KNOWLEDGE_FILE) or name.endswith(f".{CLOSED}")
        if is_stored or (is_yaml(name) and name != REQUEST_COPY):
            yield _path(entry.path)
        elif depth and entry.is_dir():
            yield from _walk(entry.path, depth - 1)


_path = lru_cache(maxsize=20_000)(Path)


def _kind(path: Path) -> str | None:
    """Told by keys and places, since a file with a mistake in it must still be listed."""
    try:
        text = read_text(path)
    except InputError:
        text = ""
    if policy_of(path) != path:
        return None
    if _REQUEST_KEY.search(text) or path.parent.name == "requests":
        return "request"
    is_policy = _POLICY_KEY.search(text) or path.stem == "policy" or path.parent.name == "policies"
    return "policy" if is_policy else None


def _attributes(path: Path) -> list[str]:
    policy, _ = read_policy(path)
    return attributes_of(policy) if policy else []
