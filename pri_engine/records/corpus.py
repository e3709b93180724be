"""A corpus that can be read more than once, and written again in the format that it came in."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import IO, Self

from pri_engine.errors import FileError, InputError
from pri_engine.records.files import (
    STDIN,
    check_encoding,
    compressed,
    display_name,
    open_content,
    spooled,
)
from pri_engine.records.formats import format_of
from pri_engine.records.output import whole_binary_file
from pri_engine.records.reader import PlacedRow, read_rows
from pri_engine.records.rows import Edited, Notify, Row, ignore
from pri_engine.records.sources import Sources, list_sources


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

    def copies(self, out: Path) -> dict[str, Path]:
        """Where `write` puts each file: one file at `out`, and several in a folder there."""
        if self.is_one_file:
            return {self.files[0]: out}
        paths = {file: os.path.abspath(file) for file in (*self.files, *self._metadata)}
        root = os.path.commonpath([*self._folders, *map(os.path.dirname, paths.values())])
        return {file: out / _name_of_copy(os.path.relpath(at, root)) for file, at in paths.items()}

    def write(self, out: Path, edit: Callable[[PlacedRow], Edited]) -> list[Path]:
        """Write the corpus again, in its own formats, and return the files written.

        `edit` is given each row once, in order. A file that cannot be read to its end is not
        written, and `edit` is given its fault as a last row.
        """
        copies, written, positions = self.copies(out), [], count(1)
        inputs = [*self.files, *self._metadata]
        for path in self.files:

            def placed(row: Row, name: str = display_name(path)) -> Edited:
                return edit(PlacedRow(next(positions), name, row))

            try:
                with (
                    open_content(path, self._held.get(path)) as content,
                    whole_binary_file(copies[path], inputs) as file,
                    compressed(file, content.compression) as stream,
                ):
                    format_of(content, self.fields, self._encoding, ignore).copy(stream, placed)
                    self._check_unchanged([path])
                written.append(copies[path])
            except FileError as error:
                placed(Row(error.line or 1, "", error.cause))
        for path in self._metadata:
            with whole_binary_file(copies[path], inputs) as file:
                file.write(Path(path).read_bytes())
            written.append(copies[path])
        return written

    def _file_states(self, files: Sequence[str] = ()) -> dict[str, tuple[int, int]]:
        states = {file: os.stat(file) for file in files or self.files if os.path.isfile(file)}
        return {file: (state.st_size, state.st_mtime_ns) for file, state in states.items()}

    def _check_unchanged(self, files: Sequence[str] = ()) -> None:
        now = self._file_states(files)
        for file in files or self.files:
            if now.get(file) != self._states.get(file):
                raise InputError(f"{file}: changed while it was being read; run this again")


def _name_of_copy(name: str) -> str:
    """Every workbook is written as .xlsx."""
    return f"{name}.xlsx" if name.lower().endswith((".xls", ".xlsm", ".ods")) else name
