"""The folder that `run` writes: never over its input, and never with a report of another model."""

import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path

from pri_engine import InputError
from pri_engine.records.output import refuse_overwrite
from unlearn_plugin.artifacts.hashing import Source, model_folder
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.artifacts.manifest import MANIFEST_FILE, RESULT_FILES, remove_results
from unlearn_plugin.lm.loading import base_of
from unlearn_plugin.lm.serving import AS_STORED, Serving
from unlearn_plugin.training.objective import STATE_VERSION

_IDENTITY_FILE = "pri_run.txt"


def check_output_folder(
    out: Path,
    files: Sequence[Source],
    models: Sequence[str] = (),
    written: Sequence[str] = RESULT_FILES,
) -> None:
    """Raise InputError if writing in `out` would replace an input or change a model's folder."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: is a file; --out takes a folder")
    read = [*map(Path, models), *(file.path for file in files)]
    if any(path.is_dir() and out.resolve().is_relative_to(path.resolve()) for path in read):
        raise InputError(f"{out}: lies in a folder that is read as input; choose another --out")
    for name in written:
        refuse_overwrite(out / name, read)


def with_bases(models: Sequence[str], serving: Serving) -> list[str]:
    return [name for model in models for name in (model, base_of(model, serving)) if name]


class RunFolder:
    def __init__(
        self, out: Path, models: Sequence[str], inputs: Inputs, serving: Serving = AS_STORED
    ) -> None:
        """Raises InputError, before any work, if writing here could destroy something."""
        self._out, self._inputs = out, inputs
        self.model, self.checkpoints = out / "model", out / "checkpoints"
        self._sources = with_bases(models, serving)
        check_output_folder(out, inputs.files, self._sources)
        read = [*map(Path, self._sources), *(file.path for file in inputs.files)]
        started = (self.checkpoints / _IDENTITY_FILE).is_file()
        finished = (out / MANIFEST_FILE).is_file()
        for written, ours in [(self.model, started or finished), (self.checkpoints, started)]:
            if any(path.resolve().is_relative_to(written.resolve()) for path in read):
                raise InputError(f"{written} holds an input of this run; choose another --out")
            if written.exists() and not ours and any(written.iterdir()):
                raise InputError(f"{written} was not written by this command; choose another --out")

    def begin(self, settings: Sequence[object]) -> bool:
        """Keep the checkpoints if they are of this very run. Returns whether there are any."""
        marker, identity = self.checkpoints / _IDENTITY_FILE, self._identity(settings)
        if marker.is_file() and marker.read_text() != identity:
            shutil.rmtree(self.checkpoints)
        self.checkpoints.mkdir(parents=True, exist_ok=True)
        marker.write_text(identity)
        return any(self.checkpoints.glob("checkpoint-*"))

    def scratch(self, name: str) -> Path:
        """An unused place among the checkpoints, which go when the run ends."""
        path = self.checkpoints / f"{name}.tmp"
        shutil.rmtree(path, ignore_errors=True)
        return path

    def publish(self, draft: Path) -> None:
        """The model appears whole or not at all. An earlier run's results go first."""
        remove_results(self._out)
        if self.model.exists():
            shutil.rmtree(self.model)
        draft.rename(self.model)

    def _identity(self, settings: Sequence[object]) -> str:
        folders = [folder for name in self._sources if (folder := model_folder(name))]
        files = sorted(file for folder in folders for file in folder.iterdir() if file.is_file())
        weights = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        inputs = self._inputs
        forget = [
            (record.text_sha256, inputs.scores[record.text_sha256].pri)
            for record in (*inputs.forget, *inputs.earlier_records)
        ]
        hashes = [file.sha256 for file in inputs.files]
        described = repr([STATE_VERSION, weights, forget, hashes, *settings])
        return hashlib.sha256(described.encode()).hexdigest()
