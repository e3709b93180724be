import bz2
import gzip
import io
import json
import lzma
import sys
from datetime import date

import openpyxl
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


def copy(source, out, edit=lambda placed: placed.position != 2, scrub=str, **options):
    with Corpus(source, **options) as corpus:
        corpus.write(out, edit, scrub, scrub)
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
    copy(
        tmp_path / "in.csv",
        tmp_path / "out.csv",
        lambda at: at.position == 1 or {"text": "Zoë Żak"},
    )
    assert (tmp_path / "out.csv").read_bytes() == "text\nJosé\nZoë Zak\n".encode("cp1252")


def hide(text):
    return text.replace("Okafor", "[x]")


NAMES = ["Tom Reyes, of Leeds", "Maya Okafor, of York", "Ann Lee, of Hull", "Tom Reyes, of Leeds"]
CODED = pyarrow.dictionary(pyarrow.int8(), pyarrow.string())
COLUMNS = {
    "ordered": pyarrow.DictionaryArray.from_arrays([2, 1, 0, 2], sorted(set(NAMES)), ordered=True),
    "in a list": pyarrow.array([[name] for name in NAMES], pyarrow.list_(CODED)),
    "in a struct": pyarrow.array([{"a": name} for name in NAMES], pyarrow.struct([("a", CODED)])),
    "view": pyarrow.array(NAMES, pyarrow.string_view()),
    "views": pyarrow.array([[name] for name in NAMES], pyarrow.list_(pyarrow.string_view())),
}


@pytest.mark.parametrize("kind", ["parquet", "file", "stream"])
@pytest.mark.parametrize("column", COLUMNS)
def test_no_kind_of_column_keeps_a_trace_of_a_dropped_row(tmp_path, kind, column):
    table = pyarrow.table({"text": list("abcd"), "who": COLUMNS[column]})
    table, source = table.replace_schema_metadata({"by": "Okafor"}), tmp_path / "in"
    if kind == "parquet":
        parquet.write_table(table, source)
    else:
        with getattr(pyarrow.ipc, f"new_{kind}")(source, table.schema) as writer:
            writer.write_table(table, max_chunksize=1)
    out = copy(source, tmp_path / "out", scrub=hide)
    if kind == "parquet":
        table, written = parquet.read_table(source), parquet.read_table(out)
    else:
        written = getattr(pyarrow.ipc, f"open_{kind}")(out).read_all()
    assert written.to_pylist() == [table.to_pylist()[at] for at in (0, 2, 3)]
    assert (written.schema.types, written.schema.metadata) == (table.schema.types, {b"by": b"[x]"})
    assert b"Okafor" not in out.read_bytes()
    if column == "ordered":
        assert written["who"].chunk(0).dictionary.to_pylist() == [NAMES[2], NAMES[0]]


def test_class_labels_are_read_by_name_and_those_of_dropped_rows_go(tmp_path):
    from datasets import ClassLabel, Dataset, Features, List, Value, load_from_disk

    label = ClassLabel(names=["Tom", "Okafor", "Ann", "unused"])
    features = Features(text=Value("string"), who=label, cc=List(label))
    data = {"text": list("abc"), "who": [0, 1, 2], "cc": [[2], [0, 1], [-1]]}
    Dataset.from_dict(data, features).save_to_disk(tmp_path / "in", num_shards=2)
    Dataset.from_dict(data, features).to_parquet(tmp_path / "in.parquet")
    assert load_records(tmp_path / "in")[1].row == {
        "text": "b",
        "who": "Okafor",
        "cc": ["Tom", "Okafor"],
    }
    written = load_from_disk(copy(tmp_path / "in", tmp_path / "out"))
    assert written.to_dict() == {key: values[::2] for key, values in data.items()}
    assert written.features["who"].names == ["Tom", "removed 1", "Ann", "unused"]
    assert not any(b"Okafor" in path.read_bytes() for path in (tmp_path / "out").iterdir())
    edit = lambda at: at.position != 2 or {"text": "b", "who": "[x]", "cc": ["Tom", "[x]"]}  # noqa: E731
    out = copy(tmp_path / "in.parquet", tmp_path / "out.parquet", edit)
    assert [record.row["who"] for record in load_records(out)] == ["Tom", "[x] 1", "Ann"]
    assert "Okafor" not in str(parquet.read_metadata(out).metadata)


def test_every_text_outside_the_rows_is_scrubbed(tmp_path):
    files = {
        "README.md": "About Okafor\r\n",
        "dataset_info.json": '{"description": "Okafor"}',
        "Okafor/Okafor.csv": "By Okafor\ntext,Okafor\na,b\n",
        "a.jsonl": '# By Okafor\n{"text": "a"}\n',
    }
    (tmp_path / "in/Okafor").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / "in" / name).write_text(text, newline="")
    out = copy(tmp_path / "in", tmp_path / "out", lambda _: True, hide)
    written = {str(p.relative_to(out)): p.read_bytes().decode() for p in out.rglob("*.*")}
    assert written == {hide(name): hide(text) for name, text in files.items()}


def test_a_folder_appears_only_when_its_last_file_is_written(tmp_path):
    (tmp_path / "in").mkdir()
    for name in "ab":
        (tmp_path / f"in/{name}.jsonl").write_text(SECOND)
    seen = []
    copy(tmp_path / "in", tmp_path / "out", lambda _: seen.append((tmp_path / "out").exists()))
    assert seen == [False, False]
    assert sorted(path.name for path in tmp_path.rglob("*")) == [
        *["a.jsonl"] * 2,
        *["b.jsonl"] * 2,
        "in",
        "out",
    ]


def test_a_workbook_keeps_its_formats_and_long_cells(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Okafor"
    for row in [["For Okafor"], ["text", "n"], ["a", 0.25], ["drop", 1], ["c", 2134]]:
        sheet.append(row)
    sheet["A3"]._value = "a" * 40_000
    sheet["B3"].number_format, sheet["B5"].number_format = "0%", "00000"
    sheet.column_dimensions["A"].width = 70
    sheet.merge_cells("A1:B1")
    book.save(tmp_path / "in.xlsx")
    edits = [True, False, {"text": "=1+1", "n": "4321"}]
    out = copy(tmp_path / "in.xlsx", tmp_path / "o.xlsx", lambda at: edits[at.position - 1], hide)
    sheet = openpyxl.load_workbook(out)["x"]
    assert list(sheet.values) == [
        ("For [x]", None),
        ("text", "n"),
        ("a" * 40_000, 0.25),
        ("=1+1", 4321),
    ]
    assert [sheet[at].number_format for at in ("B3", "B4")] == ["0%", "00000"]
    assert str(sheet.merged_cells) == "A1:B1"
    assert (sheet["A4"].data_type, sheet.column_dimensions["A"].width) == ("s", 70)
    with pytest.raises(InputError, match=r"in\.xlsx:4: a cell would grow past Excel's limit"):
        copy(tmp_path / "in.xlsx", out, lambda _: {"text": "b" * 33_000, "n": ""})
