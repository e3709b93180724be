"""Parquet, a few hundred rows at a time. A row's number stands in for its line."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO

from pri_engine.errors import FileError
from pri_engine.records.files import STDIN
from pri_engine.records.rows import Row

PARQUET_MAGIC = b"PAR1"
_BATCH_ROWS = 512


def parquet_rows(path: str, content: IO[bytes]) -> Iterator[Row]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise FileError(path, "Parquet needs the `parquet` extra: pip install pyarrow") from None
    with ExitStack() as stack:
        source: str | IO[bytes] = path
        if not _is_plain_parquet(path):  # the index is at the end, so a stream must be spooled
            source = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(content, source)
        try:
            batches = ParquetFile(source, pre_buffer=False).iter_batches(_BATCH_ROWS)
            rows = (row for batch in batches for row in batch.to_pylist())
            yield from (Row(number, row) for number, row in enumerate(rows, 1))
        except (pyarrow.ArrowException, OSError, ValueError):
            raise FileError(path, "the Parquet data is cut short or damaged") from None


def _is_plain_parquet(path: str) -> bool:
    if path == STDIN or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(PARQUET_MAGIC)) == PARQUET_MAGIC
