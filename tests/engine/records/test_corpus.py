import bz2
import gzip
import io
import json
import lzma
import sys
from datetime import date

import pyarrow
import pytest
import xlsxwriter
from backports import zstd
from pyarrow import parquet
from python_calamine import CalamineWorkbook

from pri_engine.errors import InputError
from pri_engine.records import Corpus, load_records, read_records

FIRST = '{"text":"a\\u00e9\\/ é", "n": 1.10, "big": 1e400}\r\n'
SECOND, THIRD = '{"text": "drop"}\r\n', '\r\n  {"text": "c"}'
TEXT_FILES = {
    "lines.jsonl": (f"\ufeff{FIRST}", SECOND, THIRD),
    "array.json": (
        '[\n  {"text": "é", "n": 1.10},',
        '\n  {"text": "drop"},',
        '\n  {"text": "c"}\n]\n',
    ),
    "table.csv": ('Title\r\nid;text\r\n1;"a\r\né"\r\n', "2;drop\r\n", "3;c\r\n"),
    "plain.txt": ("one, é\n\n", "drop\n", "c"),
}


def copy(source, out, edit=lambda placed: placed.position != 2, **options):
    with Corpus(source, **options) as corpus:
        corpus.write(out, edit)
    return out


@pytest.mark.parametrize("name", TEXT_FILES)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be", "cp1252"])
def test_a_copy_differs_only_by_the_dropped_row(tmp_path, name, encoding):
    before, dropped, after = (part.encode(encoding, "ignore") for part in TEXT_FILES[name])
    (tmp_path / name).write_bytes(before + dropped + after)
    assert copy(tmp_path / name, tmp_path / "out").read_bytes() == before + after


@pytest.mark.parametrize("name", TEXT_FILES)
def test_a_row_can_be_replaced(tmp_path, name):
    (tmp_path / name).write_text("".join(TEXT_FILES[name]), newline="")
    new = {"id": "2", "text": 'x; "y"'}
    out = copy(tmp_path / name, tmp_path / f"new-{name}", lambda row: row.position != 2 or new)
    assert [record.answer for record in load_records(out)][1:] == ['x; "y"', "c"]


@pytest.mark.parametrize(
    ("packer", "suffix"), [(gzip, "gz"), (bz2, "bz2"), (lzma, "xz"), (zstd, "zst")]
)
def test_a_compressed_pipe_is_read_twice_and_copied_compressed(
    tmp_path, monkeypatch, packer, suffix
):
    packed = packer.compress((FIRST + SECOND).encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed)))
    with Corpus("-") as corpus:
        assert (len(list(corpus.rows())), corpus.suffix()) == (2, f".jsonl.{suffix}")
        corpus.write(tmp_path / "out", lambda placed: placed.position == 1)
    assert packer.decompress((tmp_path / "out").read_bytes()) == FIRST.encode()
    (tmp_path / "cut").write_bytes(packed[:-9])
    assert "cut short" in list(read_records(tmp_path / "cut"))[-1].cause


def test_parquet_keeps_its_types_and_no_trace_of_a_dropped_row(tmp_path):
    table = pyarrow.table(
        {
            "text": ["a", "b", "c"],
            "image": [b"\x89PNG\xff\xfe\xfd\xfc", b"", None],
            "who": pyarrow.array(["Tom", "Okafor", "Tom"]).dictionary_encode(),
            "when": pyarrow.array([1, 2, 3], pyarrow.timestamp("ms")),
        }
    ).replace_schema_metadata({"made": "here"})
    parquet.write_table(table, tmp_path / "in.parquet")
    out = copy(tmp_path / "in.parquet", tmp_path / "out")
    written = parquet.read_table(out)
    assert written.to_pylist() == table.to_pylist()[::2]
    assert written.schema.equals(table.schema, check_metadata=True)
    assert b"Okafor" not in out.read_bytes()


def test_a_saved_dataset_is_read_and_its_copy_loads(tmp_path):
    from datasets import Dataset, DatasetDict, load_from_disk

    DatasetDict(train=Dataset.from_dict({"text": ["a", "b", "c"]})).save_to_disk(tmp_path / "in")
    (tmp_path / "in/README.md").write_text("About")
    assert Corpus(tmp_path / "in").unread == []
    assert load_from_disk(copy(tmp_path / "in", tmp_path / "out"))["train"]["text"] == ["a", "c"]


def test_every_sheet_of_a_workbook_is_read_and_copied(tmp_path):
    sheets = {"A": [["id", "text"], [1, "=1+1"], [2, "drop"]], "B": [["text"], [date(1984, 9, 23)]]}
    with xlsxwriter.Workbook(tmp_path / "in.xlsx", {"strings_to_formulas": False}) as book:
        style = book.add_format({"num_format": "dd.mm.yy"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row, style if name == "B" else None)
    read = [(record.id, record.answer) for record in load_records(tmp_path / "in.xlsx")]
    assert read == [("1", "=1+1"), ("2", "drop"), ("3", "1984-09-23")]
    out = CalamineWorkbook.from_path(copy(tmp_path / "in.xlsx", tmp_path / "out.xlsx"))
    assert [out.get_sheet_by_name(n).to_python() for n in "AB"] == [sheets["A"][:2], sheets["B"]]


def test_a_file_that_changes_between_two_readings_is_refused(tmp_path):
    (tmp_path / "in.jsonl").write_text(FIRST)
    with Corpus(tmp_path / "in.jsonl") as corpus, pytest.raises(InputError, match="changed"):
        corpus.write(
            tmp_path / "out", lambda _: bool((tmp_path / "in.jsonl").write_text(json.dumps({})))
        )
    assert not (tmp_path / "out").exists()


def test_json_text_takes_a_rows_place_and_keeps_its_line_end(tmp_path):
    (tmp_path / "in.jsonl").write_text(FIRST + SECOND, newline="")
    copy(tmp_path / "in.jsonl", tmp_path / "out", lambda at: at.row.content.replace("drop", "x"))
    assert (tmp_path / "out").read_bytes().decode() == FIRST + '{"text": "x"}\r\n'


def test_an_edited_row_keeps_windows_1252(tmp_path):
    (tmp_path / "in.csv").write_bytes("text\nJosé\nRené\n".encode("cp1252"))
    copy(tmp_path / "in.csv", tmp_path / "out.csv", lambda at: at.position == 1 or {"text": "Zoë"})
    assert (tmp_path / "out.csv").read_bytes() == "text\nJosé\nZoë\n".encode("cp1252")
