"""A corpus that can be read more than once, and written again in the format that it came in."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import IO, Self

from pri_engine.errors import FileError, InputError
from pri_engine.records.arrow_rows import ArrowTable
from pri_engine.records.class_labels import LabelChanges
from pri_engine.records.files import (
    STDIN,
    check_encoding,
    compressed,
    decode,
    display_name,
    open_content,
    spooled,
)
from pri_engine.records.formats import format_of
from pri_engine.records.json_rows import as_json
from pri_engine.records.output import refuse_overwrite, whole_binary_file, whole_folder
from pri_engine.records.reader import PlacedRow, read_rows
from pri_engine.records.rows import Edit, Edited, Notify, Row, ignore
from pri_engine.records.scrubbing import Scrub, scrubbed_bytes, unchanged
from pri_engine.records.sources import Sources, list_sources

_ENDING = re.compile(r"\.\w{1,8}(?:\.(?:gz|bz2|xz|zstd?))?$")


class Corpus:
    """Use it in a `with` block, which holds what a pipe gave in a file with no name."""

    def __init__(
        self,
        sources: Sources,
        fields: Sequence[str] = (),
        *,
        encoding: str | None = None,
        exclude: Sequence[str] = (),
        notify: Notify = ignore,
    ) -> None:
        check_encoding(encoding)
        self.fields, self._encoding = fields, encoding
        listing = list_sources(sources, notify, exclude)
        self.files, self.unread, self._metadata = listing.files, listing.unread, listing.metadata
        given = [sources] if isinstance(sources, str | os.PathLike) else sources
        self._folders = [os.path.abspath(one) for one in given if os.path.isdir(one)]
        self._held: dict[str, IO[bytes]] = {}
        self._stack = ExitStack()
        self._states = self._file_states()

    def __enter__(self) -> Self:
        for path in self.files:
            if path == STDIN:
                self._held[path] = self._stack.enter_context(spooled(sys.stdin.buffer))
            elif Path(path).is_fifo():
                with open(path, "rb") as pipe:
                    self._held[path] = self._stack.enter_context(spooled(pipe))
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def is_one_file(self) -> bool:
        return len(self.files) == 1 and not self._folders

    def rows(self, notify: Notify = ignore) -> Iterator[PlacedRow]:
        """Give each to `parse_row`, with `fields`, for its record."""
        yield from read_rows(
            self.files, self.fields, notify, encoding=self._encoding, held=self._held
        )
        self._check_unchanged()

    def suffix(self) -> str:
        """For the name of a copy: `.jsonl.gz` or the like, and nothing for a folder."""
        if not self.is_one_file:
            return ""
        with open_content(self.files[0], self._held.get(self.files[0])) as content:
            suffix = format_of(content, self.fields, self._encoding, ignore).suffix
            return f"{suffix}.{content.compression}" if content.compression else suffix

    def copies(self, out: Path, rename: Scrub = unchanged) -> dict[str, Path]:
        """Where `write` puts each file: one file at `out`, and several in a folder there."""
        if self.is_one_file:
            return {self.files[0]: out}
        paths = {file: os.path.abspath(file) for file in (*self.files, *self._metadata)}
        root = os.path.commonpath([*self._folders, *map(os.path.dirname, paths.values())])
        copies: dict[Path, str] = {}
        for file, path in paths.items():
            copy = out / _name_of_copy(os.path.relpath(path, root), rename)
            copies[copy.with_name(f"{len(copies)}-{copy.name}") if copy in copies else copy] = file
        return {file: copy for copy, file in copies.items()}

    def write(
        self,
        out: Path,
        edit: Callable[[PlacedRow], Edited],
        scrub: Scrub = unchanged,
        rename: Scrub = unchanged,
    ) -> list[Path]:
        """Write the corpus again, in its own formats, and return the files written.

        `edit` is given each row once, in order. A file that cannot be read to its end is not
        written, and `edit` is given its fault as a last row. `scrub` is given every text outside
        the rows, and `rename` the name of each file and folder within `out`.
        """
        copies, positions, labels = self.copies(out, rename), count(1), LabelChanges()
        for copy in copies.values():
            refuse_overwrite(copy, copies)

        def write_rows(path: str, file: IO[bytes]) -> None:
            name = display_name(path)

            def placed(row: Row) -> Edited:
                return edit(PlacedRow(next(positions), name, row))

            try:
                self._copy(path, self._held.get(path), file, placed, scrub, labels)
                self._check_unchanged([path])
            except FileError as error:
                placed(Row(error.line or 1, "", error.cause))
                raise

        if self.is_one_file:
            with suppress(FileError), whole_binary_file(out) as file:
                write_rows(self.files[0], file)
                self._rename_labels(self.files[0], file, labels.new_names)
                return [out]
            return []
        with whole_folder(out) as draft:
            drafts = {path: draft / copy.relative_to(out) for path, copy in copies.items()}
            for path in self.files:
                with suppress(FileError), whole_binary_file(drafts[path]) as file:
                    write_rows(path, file)
            written, names = (
                [path for path in self.files if drafts[path].exists()],
                labels.new_names,
            )
            for path in written if names else ():
                with drafts[path].open("r+b") as file:
                    self._rename_labels(path, file, names)
            for path in self._metadata:
                with whole_binary_file(drafts[path]) as file:
                    data = Path(path).read_bytes()
                    file.write(scrubbed_bytes(data, lambda text: names.get(text) or scrub(text)))
        return [copies[path] for path in (*written, *self._metadata)]

    def append(self, out: Path, rows: Sequence[Mapping[str, object]]) -> None:
        """Adds to the copy that `write` made of one plain JSON Lines file, in its encoding."""
        with open_content(self.files[0], self._held.get(self.files[0])) as content:
            encoding = decode(content, self._encoding).encoding.removesuffix("-sig")
        lines = "".join(f"{as_json(row, not encoding.startswith('utf'))}\n" for row in rows)
        line_end = "\n".encode(encoding)
        with out.open("r+b") as file:
            file.seek(max(0, out.stat().st_size - len(line_end)))
            is_ended = file.read() in (b"", line_end)
            file.write(line_end * (not is_ended) + lines.encode(encoding))

    def _copy(
        self,
        path: str,
        held: IO[bytes] | None,
        file: IO[bytes],
        edit: Edit,
        scrub: Scrub,
        labels: LabelChanges,
    ) -> None:
        with open_content(path, held) as content, compressed(file, content.compression) as stream:
            format = format_of(content, self.fields, self._encoding, ignore)
            if isinstance(format, ArrowTable):
                format.labels = labels
            format.copy(stream, edit, scrub)

    def _rename_labels(self, path: str, file: IO[bytes], names: Mapping[str, str]) -> None:
        """A file names its labels before its first row, but which are gone shows after the last."""
        if not names:
            return
        file.seek(0)
        with spooled(file) as held:
            file.seek(0)
            file.truncate()
            self._copy(path, held, file, lambda _: True, lambda t: names.get(t, t), LabelChanges())

    def _file_states(self, files: Sequence[str] = ()) -> dict[str, tuple[int, int]]:
        states = {file: os.stat(file) for file in files or self.files if os.path.isfile(file)}
        return {file: (state.st_size, state.st_mtime_ns) for file, state in states.items()}

    def _check_unchanged(self, files: Sequence[str] = ()) -> None:
        now = self._file_states(files)
        for file in files or self.files:
            if now.get(file) != self._states.get(file):
                raise InputError(f"{file}: changed while it was being read; run this again")


def _name_of_copy(path: str, rename: Scrub) -> Path:
    """Every workbook is written as .xlsx."""
    parts = []
    for part in Path(path).parts:
        ending = _ENDING.search(part)
        stem, suffix = (part[: ending.start()], ending[0]) if ending else (part, "")
        parts.append((re.sub(r"[/\\]|^\.+$", "_", rename(stem)) if stem else "") + suffix)
    parts[-1] += ".xlsx" * path.lower().endswith((".xls", ".xlsm", ".ods"))
    return Path(*parts)
