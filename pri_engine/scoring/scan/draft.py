"""A scores file in the making: OUT.partial until it is whole, with OUT.resume beside it."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from pri_engine.errors import InputError
from pri_engine.records.output import whole_file
from pri_engine.records.scores import Score

_VERSION = 1


class ScoresDraft:
    """`settings` is all that decides the output's bytes. Only a scan with the same may resume."""

    def __init__(self, out: Path, settings: Mapping[str, Any]) -> None:
        self._out = out.resolve()
        self.path, self._notes = draft_paths(out)
        self._settings = json.loads(json.dumps(settings))

    def __enter__(self) -> Self:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # Unbuffered, so that a full disk fails in write, and not once more in close.
        self._file = open(self.path, "a+b", buffering=0)
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self._file.close()
                raise InputError(f"{self._out}: another scan is writing it") from None
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()
        if self.path.exists() and self.path.stat().st_size == 0:
            self.path.unlink()
            self._notes.unlink(missing_ok=True)

    def start(self, resume: bool) -> Iterator[Score]:
        """Yield the scores that are kept from an earlier scan, and drop whatever follows them."""
        kept_bytes = 0
        if resume and self._notes.exists():
            self._check_notes()
            with self.path.open("rb") as lines:
                for line in lines:
                    if (score := _whole_score(line)) is None:
                        break
                    kept_bytes += len(line)
                    yield score
        self._file.truncate(kept_bytes)
        with whole_file(self._notes) as stream:
            json.dump({"version": _VERSION, "settings": self._settings}, stream)

    def write(self, lines: str) -> None:
        data = memoryview(lines.encode())
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def finish(self) -> None:
        os.fsync(self._file.fileno())
        self._file.close()
        self.path.replace(self._out)
        self._notes.unlink()

    def _check_notes(self) -> None:
        try:
            before = dict(json.loads(self._notes.read_bytes())["settings"])
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{self._notes}: is damaged; run again without --resume") from None
        if changed := [name for name, now in self._settings.items() if before.get(name) != now]:
            raise InputError(
                f"cannot resume {self._out}: the {' and '.join(changed)} changed since that scan "
                "began. Run again without --resume."
            )


def draft_paths(out: Path) -> tuple[Path, Path]:
    out = out.resolve()
    return out.with_name(f"{out.name}.partial"), out.with_name(f"{out.name}.resume")


def _whole_score(line: bytes) -> Score | None:
    try:
        return Score.model_validate_json(line) if line.endswith(b"\n") else None
    except ValidationError:
        return None
