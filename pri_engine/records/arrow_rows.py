"""Parquet and Arrow, a few hundred rows at a time. A row's number stands in for its line."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, compress
from typing import IO, TYPE_CHECKING, Any

from pri_engine.errors import FileError, InputError
from pri_engine.records.class_labels import LabelChanges, labelled_columns, named
from pri_engine.records.files import Content
from pri_engine.records.names import printable
from pri_engine.records.rows import Edit, Row
from pri_engine.records.scrubbing import Scrub, scrubbed_bytes

if TYPE_CHECKING:
    from pyarrow import DataType, Field, RecordBatch, Schema

_PARQUET, _ARROW_FILE, _ARROW_STREAM = b"PAR1", b"ARROW1", b"\xff\xff\xff\xff"
ARROW_MAGICS = (_PARQUET, _ARROW_FILE, _ARROW_STREAM)

_BATCH_ROWS = 512
_ROW_GROUP_BYTES = 32 << 20
# Filtered, these go on holding the values of the rows that are gone, so they are built anew.
_SHARED_STORAGE = ("dictionary", "string_view", "binary_view", "list_view", "large_list_view")


class ArrowTable:
    def __init__(self, content: Content) -> None:
        self._content = content
        self.suffix = ".parquet" if content.head.startswith(_PARQUET) else ".arrow"
        self.labels = LabelChanges()

    def rows(self) -> Iterator[Row]:
        with self._opened() as (schema, batches):
            features = labelled_columns(schema.metadata)
            rows = (_named(row, features) for batch in batches for row in batch.to_pylist())
            yield from (Row(number, row) for number, row in enumerate(rows, 1))

    def copy(self, out: IO[bytes], edit: Edit, scrub: Scrub) -> None:
        """Every type stays as it is. Parquet's statistics are worked out anew."""
        with self._opened() as (read, batches):
            import pyarrow

            fields = [one.with_metadata(_scrubbed(one.metadata, scrub)) for one in read]
            schema = pyarrow.schema(fields, _scrubbed(read.metadata, scrub) or None)
            columns = [_Column(field, self._content.path) for field in schema]
            features, done, size = labelled_columns(read.metadata), 0, 0
            # An Arrow file has one dictionary for each column, and an ordered one needs one too.
            is_one_group = any(_holds(field.type, ("dictionary",)) for field in schema)
            with self._writer(out, schema) as writer:
                for batch in batches:
                    stored = batch.to_pylist()
                    rows = enumerate(stored, done + 1)
                    written = [self._edited(number, row, features, edit) for number, row in rows]
                    for column, array in zip(columns, batch.columns, strict=True):
                        column.add(array, stored, written)
                    done, size = done + len(batch), size + batch.nbytes
                    if size > _ROW_GROUP_BYTES and not is_one_group:
                        writer.write_table(
                            pyarrow.table([c.take() for c in columns], schema=schema)
                        )
                        size = 0
                writer.write_table(pyarrow.table([c.take() for c in columns], schema=schema))

    def _edited(
        self, number: int, stored: dict[str, Any], features: Mapping[str, Any], edit: Edit
    ) -> Mapping[str, Any] | None:
        shown = _named(stored, features)
        edited = edit(Row(number, shown))
        if edited is False:
            for name in features.keys() & stored.keys():
                self.labels.drop(features[name], stored[name])
            return None
        new = dict(edited if isinstance(edited, Mapping) else shown)
        for name in features.keys() & stored.keys():
            new[name] = self.labels.keep(features[name], stored[name], new[name])
        return new

    def _writer(self, out: IO[bytes], schema: "Schema") -> Any:
        import pyarrow.parquet

        if self.suffix == ".parquet":
            return pyarrow.parquet.ParquetWriter(out, schema)
        is_file = self._content.head.startswith(_ARROW_FILE)
        return (pyarrow.ipc.new_file if is_file else pyarrow.ipc.new_stream)(out, schema)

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


class _Column:
    """Gathers what is kept of one column. Untouched values of a plain type never leave Arrow."""

    def __init__(self, field: "Field", path: str) -> None:
        self._field, self._path = field, path
        self._is_rebuilt = _holds(field.type, (*_SHARED_STORAGE, "run_end_encoded"))
        self._chunks: list[Any] = []
        self._order: dict[object, None] = {}

    def add(
        self, array: Any, stored: Sequence[Any], written: Sequence[Mapping[str, Any] | None]
    ) -> None:
        """`written` has None for each row that is dropped."""
        import pyarrow

        name, mask = self._field.name, [row is not None for row in written]
        values = [row[name] for row in written if row is not None]
        if getattr(array.type, "ordered", False):
            self._order |= dict.fromkeys(array.dictionary.to_pylist())
        if self._is_rebuilt:
            self._chunks.append(values)
        elif all(new is old[name] for new, old in zip(values, compress(stored, mask), strict=True)):
            self._chunks.append(array.filter(pyarrow.array(mask, pyarrow.bool_())))
        else:
            self._chunks.append(self._array(values))

    def take(self) -> Any:
        import pyarrow

        chunks, self._chunks = self._chunks, []
        if not self._is_rebuilt:
            return pyarrow.chunked_array(chunks, self._field.type)
        values = list(chain.from_iterable(chunks))
        # A dictionary lists values as it meets them, so it first meets them in their order.
        used = set(values) if self._order else set()
        first = [value for value in self._order if value in used]
        return self._array(first + values)[len(first) :]

    def _array(self, values: list[Any]) -> Any:
        import pyarrow

        with suppress(pyarrow.ArrowException, OverflowError):
            array = pyarrow.array(values, self._field.type)
            if array.type == self._field.type and (self._field.nullable or not array.null_count):
                return array
        column = printable(self._field.name, 0)
        raise InputError(f"{self._path}: the column {column} cannot hold its new values")


def _holds(type: "DataType", kinds: tuple[str, ...]) -> bool:
    inner = (type.field(at).type for at in range(type.num_fields))
    return str(type).startswith(kinds) or any(_holds(one, kinds) for one in inner)


def _named(row: dict[str, Any], features: Mapping[str, Any]) -> dict[str, Any]:
    return row | {name: named(features[name], row[name]) for name in features.keys() & row.keys()}


def _scrubbed(metadata: Mapping[bytes, bytes] | None, scrub: Scrub) -> dict[bytes, bytes]:
    pairs = (metadata or {}).items()
    return {scrubbed_bytes(key, scrub): scrubbed_bytes(value, scrub) for key, value in pairs}
