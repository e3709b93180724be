"""Parquet and Arrow, a few hundred rows at a time. A row's number stands in for its line."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import IO, TYPE_CHECKING

from pri_engine.errors import FileError, InputError
from pri_engine.records.files import Content
from pri_engine.records.rows import Edit, Row

if TYPE_CHECKING:
    from pyarrow import RecordBatch, Schema

_PARQUET, _ARROW_FILE, _ARROW_STREAM = b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"
ARROW_MAGICS = (_PARQUET, _ARROW_FILE, _ARROW_STREAM)

_BATCH_ROWS = 512
_ROW_GROUP_BYTES = 32 << 20


class ArrowTable:
    def __init__(self, content: Content) -> None:
        self._content = content
        self.suffix = ".parquet" if content.head.startswith(_PARQUET) else ".arrow"

    def rows(self) -> Iterator[Row]:
        with self._opened() as (_, batches):
            rows = (row for batch in batches for row in batch.to_pylist())
            yield from (Row(number, row) for number, row in enumerate(rows, 1))

    def copy(self, out: IO[bytes], edit: Edit) -> None:
        """Kept values never leave Arrow, so every type stays as it is."""
        with self._opened() as (schema, batches), ExitStack() as stack:
            import pyarrow.parquet

            if self.suffix == ".parquet":
                writer = stack.enter_context(pyarrow.parquet.ParquetWriter(out, schema))
            elif self._content.head.startswith(_ARROW_FILE):
                writer = stack.enter_context(pyarrow.ipc.new_file(out, schema))
            else:
                writer = stack.enter_context(pyarrow.ipc.new_stream(out, schema))
            group: list[RecordBatch] = []
            done = size = 0
            for batch in batches:
                group.append(_edited(batch, done, edit))
                done, size = done + len(batch), size + group[-1].nbytes
                if size > _ROW_GROUP_BYTES:
                    writer.write_table(pyarrow.Table.from_batches(group, schema))
                    group, size = [], 0
            writer.write_table(pyarrow.Table.from_batches(group, schema))

    @contextmanager
    def _opened(self) -> Iterator[tuple["Schema", Iterator["RecordBatch"]]]:
        path, head, kind = self._content.path, self._content.head, self.suffix[1:].title()
        try:
            import pyarrow.parquet
        except ImportError:
            cause = f"{kind} needs the `parquet` extra: pip install pyarrow"
            raise FileError(path, cause) from None
        try:
            with ExitStack() as stack:
                source = self._content.seekable(stack)
                if head.startswith(_PARQUET):
                    file = pyarrow.parquet.ParquetFile(source, pre_buffer=False)
                    yield file.schema_arrow, file.iter_batches(_BATCH_ROWS, use_threads=False)
                elif head.startswith(_ARROW_FILE):
                    file = pyarrow.ipc.open_file(source)
                    yield file.schema, map(file.get_batch, range(file.num_record_batches))
                else:
                    stream = pyarrow.ipc.open_stream(source)
                    yield stream.schema, iter(stream)
        except (pyarrow.ArrowException, OSError, ValueError) as error:
            if isinstance(error, InputError) or getattr(error, "errno", None):
                raise
            raise FileError(path, f"the {kind} data is cut short or damaged") from None


def _edited(batch: "RecordBatch", before: int, edit: Edit) -> "RecordBatch":
    import pyarrow

    rows = batch.to_pylist()
    edits = [edit(Row(number, row)) for number, row in enumerate(rows, before + 1)]
    written = [
        new if isinstance(new, Mapping) else old for old, new in zip(rows, edits, strict=True)
    ]
    for at, column in enumerate(batch.schema):
        name = column.name
        if any(new[name] is not old[name] for old, new in zip(rows, written, strict=True)):
            values = pyarrow.array([row[name] for row in written], column.type)
            batch = batch.set_column(at, column, values)
    kept = batch.filter(pyarrow.array([one is not False for one in edits], pyarrow.bool_()))
    for at, column in enumerate(kept.schema):
        if pyarrow.types.is_dictionary(column.type) and not column.type.ordered:
            # A dictionary would go on listing the values of the rows that are gone.
            values = pyarrow.array(kept.column(at).to_pylist(), column.type)
            kept = kept.set_column(at, column, values)
    return kept
