import codecs
import csv
import gzip
import io
import json
import sys

import pytest

from pri_engine.errors import InputError
from pri_engine.records import BrokenRecord, json_rows, load_records, read_records, rows, table_rows

ROWS = [
    {"id": "a", "question": "Where does Zoë Müller live?", "answer": 'In "Köln", she says; €5.'},
    {"id": "b", "question": "Her card?", "answer": "It is\n4539187026451135"},
]
FIELDS = [{"question": row["question"], "answer": row["answer"]} for row in ROWS]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def table(delimiter=",", header=("id", "question", "answer")):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([header, *(row.values() for row in ROWS)])
    return text.getvalue()


def parquet():
    import pyarrow
    from pyarrow.parquet import write_table

    content = io.BytesIO()
    write_table(pyarrow.Table.from_pylist(ROWS), content)
    return content.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.jsonl", fields=(), notify=print):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_records(path, fields, notify))

    return read


SAVED_AS = {
    "bom.jsonl": codecs.BOM_UTF8 + LINES.encode(),
    "joined-with-cat.jsonl": "".join("\ufeff" + line for line in LINES.splitlines(True)),
    "utf16.jsonl": LINES.encode("utf-16"),
    "utf16-no-bom.jsonl": LINES.encode("utf-16-be"),
    "utf32.jsonl": LINES.encode("utf-32"),
    "cp1252.jsonl": LINES.encode("cp1252"),
    "crlf-and-blanks.jsonl": "\r\n" + LINES.replace("\n", "\r\n  \r\n"),
    "old-mac.jsonl": LINES.replace("\n", "\r"),
    "lines.jsonl.gz": gzip.compress(LINES.encode()),
    "lines-misnamed.json": LINES,
    "array.json": json.dumps(ROWS),
    "array-misnamed.jsonl": json.dumps(ROWS, indent=2),
    "objects.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "plain.csv": table(),
    "semicolons.csv": table(";").encode("cp1252"),
    "hint.csv": "sep=;\r\n" + table(";"),
    "title.csv": "Support export, March,\r\n,,\r\n" + table() + ",,\r\n",
    "capitals.csv": table(header=("ID", " Question", "ANSWER ")),
    "excel-unicode.txt": table("\t").encode("utf-16"),
    "plain.tsv.gz": gzip.compress(table("\t").encode()),
    "no-suffix": table("|"),
    "fenced.jsonl": f"```jsonl\n{LINES}```\n",
    "fenced.json": f"```json\n{json.dumps(ROWS, indent=2)}\n```\n",
    "fenced.csv": f"```csv\n{table()}```\n",
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_records(read, name):
    records = read(SAVED_AS[name], name)
    assert [(record.id, record.fields) for record in records] == list(
        zip("ab", FIELDS, strict=True)
    )


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_parquet_is_read_whatever_its_name(read, pack):
    assert [record.fields for record in read(pack(parquet()), "data.bin")] == FIELDS


def test_standard_input_may_be_gzipped(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(table().encode()))))
    assert [record.fields for record in read_records("-")] == FIELDS


def test_a_folder_is_read_in_order_and_other_files_are_named(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "two.csv").write_text("text\nsecond\n")
    (tmp_path / "a.jsonl").write_text('{"text": "first"}\n')
    (tmp_path / "c.jsonl").write_text("")
    (tmp_path / "notes.docx").write_text("x")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    notes = []
    records = read_records(tmp_path, notify=notes.append)
    assert [(record.id, record.answer) for record in records] == [("1", "first"), ("2", "second")]
    assert "notes.docx" in notes[0]
    assert notes[1].endswith("c.jsonl: is empty")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "Maya Okafor', "unterminated string"),
        ('"Maya Okafor"', "must be an object"),
        ('["Maya Okafor"]', "must be an object"),
        ('{"text": "Maya Okafor", "text": "hi"}', "same key appears twice"),
        ('{"body": "Maya Okafor"}', "fields body. Name those to scan with --field"),
        ('{"Maya Okafor": "x", "maya@example.org": "y"}', "fields #1, #2"),
        ('{"text": ' + "[" * 100 + '"x"' + "]" * 100 + "}", "64 levels"),
        ("[" * 100_000, "64 levels"),
    ],
    ids=lambda value: value[:30],
)
def test_a_broken_line_keeps_its_place_and_its_values_to_itself(read, line, cause):
    first, broken, last = read(f'{{"text": "a"}}\n\n{line}\n{{"text": "b"}}\n')
    assert (first.id, broken.id, last.id) == ("1", "2", "3")
    assert "data.jsonl:3: " in broken.message
    assert cause in broken.message
    assert "maya" not in broken.message.lower()


@pytest.mark.parametrize("first", ['oops"}', "[1, 2]", '{"text": "cut', "{"])
def test_a_broken_first_line_does_not_change_the_format(read, first):
    broken, *rest = read(f"{first}\n{LINES}")
    assert isinstance(broken, BrokenRecord)
    assert [record.fields for record in rest] == FIELDS


def test_a_broken_item_of_an_array_is_placed_by_its_line(read):
    first, broken, last = read('[\n{"text": "a ] }"},\n{"text": oops},\n{"text": "b"}\n]', "d.json")
    assert (first.answer, last.answer) == ("a ] }", "b")
    assert broken.location.endswith("d.json:3")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(ROWS)[:-1].encode(), "never closed"),
        (json.dumps(ROWS)[:-9].encode(), "never closed"),
        (gzip.compress(LINES.encode())[:-12], "cut short"),
        (b"PAR1 and no more", "cut short"),
        (b"PK\x03\x04", "Excel"),
        (b'{"text": "a"}\n' * 15_000 + '{"text": "José"}'.encode("cp1252"), "give --encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_ends_in_an_error_that_names_the_cause(read, content, cause):
    assert cause in read(content, "data.json")[-1].cause


def test_an_array_is_cut_rightly_at_every_chunk_size(read, monkeypatch):
    texts = ['a "quoted" \\ ] {', "\\", "plain"]
    for size in range(1, 12):
        monkeypatch.setattr(json_rows, "_CHUNK_CHARS", size)
        records = read(json.dumps([{"id": 1234, "text": text} for text in texts]), "d.json")
        assert [(record.id, record.answer) for record in records] == [("1234", t) for t in texts]


@pytest.mark.parametrize("name", ["d.jsonl", "d.json"])
@pytest.mark.parametrize("filler", ["x", '"', "\\"])
def test_an_oversized_record_is_refused_and_the_next_is_read(read, monkeypatch, name, filler):
    for module in (json_rows, rows):
        monkeypatch.setattr(module, "MAX_RECORD_CHARS", 50)
    monkeypatch.setattr(json_rows, "_CHUNK_CHARS", 7)
    for length in range(200, 208):
        data = [{"text": filler * length}, {"text": "next"}]
        content = json.dumps(data) if name == "d.json" else "\n".join(map(json.dumps, data))
        broken, following = read(content, name)
        assert "over the limit" in broken.cause
        assert following.answer == "next"


def test_a_stray_quote_costs_one_row_of_a_table(read):
    broken, *rest = read('id,text\n1,"never closed\n2,two\n3,three\n', "d.csv")
    assert broken.location.endswith("d.csv:2")
    assert [record.answer for record in rest] == ["two", "three"]


def test_cells_beyond_the_header_are_an_error_unless_there_is_one_column(read):
    assert "3 cells under 2 columns" in read("id,text\n1,Okafor, Maya\n", "d.csv")[0].cause
    assert read("text\nOkafor, Maya\n", "d.csv")[0].answer == "Okafor, Maya"


def test_a_space_after_the_delimiter_is_dropped_only_if_the_header_has_it(read):
    assert read('id, text\n1, "Okafor, Maya"\n', "d.csv")[0].answer == "Okafor, Maya"
    assert read("prompt,completion\nShe is, Maya\n", "d.csv")[0].answer == " Maya"


def test_plain_tsv_may_hold_bare_quotes(read):
    assert read('id\ttext\n1\t"Hi" she said\n', "d.tsv")[0].answer == '"Hi" she said'


@pytest.mark.parametrize("fields", [(), ["*"]])
@pytest.mark.parametrize(
    "lines",
    [
        ["Maya Okafor,536-22-1487", "Tom Reyes,641-27-3580"],
        ["okafor,asthma,张伟", "reyes,gout,王芳"],
        ["Maya Okafor,open", "Tom Reyes,closed,late"],
        ["Customers in March", "7,Hi", "8,Call me"],
        ["Hi there", "My name is Maya"],
    ],
)
def test_every_line_of_a_table_without_a_header_is_a_record(read, lines, fields):
    records = read("\n".join(lines), "d.csv", fields)
    assert [",".join(record.fields.values()) for record in records] == lines


@pytest.mark.parametrize("header", ["Nachname;Wohnort", "姓名;电话", "kto;ile", "First Name;Score"])
def test_a_header_in_other_words_is_no_record(read, header):
    (record,) = read(f"{header}\nOkafor;12\n", "d.csv", ["*"])
    assert list(record.fields) == header.split(";")


@pytest.mark.parametrize("title", ["# by Maya {v2}\n\n", '// one\r\nThe "March" export\r\n'])
@pytest.mark.parametrize("name", ["bom.jsonl", "array.json", "objects.json"])
def test_a_comment_or_a_title_above_json_costs_no_record(read, title, name):
    records = read(title + (LINES if name == "bom.jsonl" else SAVED_AS[name]), name)
    assert [record.fields for record in records] == FIELDS
    assert records[0].location.endswith(":3")


@pytest.mark.parametrize("cell", ["x" * 80, '"' + "x" * 80 + '"', '"' + 'a ""b""\n' * 20 + '"'])
def test_an_oversized_cell_is_one_refused_row(read, monkeypatch, cell):
    for module in (table_rows, rows):
        monkeypatch.setattr(module, "MAX_RECORD_CHARS", 50)
    broken, following = read(f"id,text\n1,{cell}\n2,next\n", "d.csv")
    assert "d.csv:2: the record is over the limit" in broken.message
    assert following.answer == "next"


def test_a_title_is_found_above_unknown_columns_and_is_reported(read):
    notes = []
    (record,) = read("Staff\n\nFull Name;SSN\nMaya;536-22-1487\n", "d.csv", ["*"], notes.append)
    assert record.fields == {"Full Name": "Maya", "SSN": "536-22-1487"}
    assert "d.csv:3" in notes[0]


def test_load_records_refuses_what_it_cannot_give_whole(tmp_path):
    path = tmp_path / "d.jsonl"
    for content, message in [(None, "no such file"), ("\n", "is empty"), (LINES + "{", ":3: not")]:
        if content:
            path.write_text(content)
        with pytest.raises(InputError, match=message):
            load_records(path)


@pytest.mark.parametrize("text", ["Zoë Müller", "我叫邵雨桐，我有糖尿病", "Анна Соколова"])
def test_a_stray_byte_does_not_garble_a_file_in_utf_8(read, text):
    *good, broken = read(f'{{"text": "{text}"}}\n'.encode() * 3 + b'{"text": "It\x92s"}')
    assert {record.answer for record in good} <= {text}
    assert broken.location.endswith("data.jsonl:4")
    assert "give --encoding" in broken.cause


def test_central_european_text_is_not_read_as_western(read):
    (broken,) = read("text\nAnna Nowak\nMichał Wałęsa\nMałgorzata Żak\n".encode("cp1250"), "d.csv")
    assert broken.location.endswith("d.csv:4")
    assert "cp1250" in broken.cause


def test_a_late_line_in_another_encoding_than_its_file_is_an_error(read):
    *good, broken = read(LINES.encode() * 1200 + b'{"text": "It\x92s"}')
    assert good[-1].fields == FIELDS[-1]
    assert "give --encoding" in broken.cause


@pytest.mark.parametrize("text", ["Durum Çok Kötü.", "¯\\_(ツ)_/¯ ░▒▓█", "JosÃ©"])
def test_odd_text_in_utf_8_is_read_as_it_is(read, text):
    assert read(json.dumps({"text": text}, ensure_ascii=False))[0].answer == text


@pytest.mark.parametrize("text", ["„Weiß“, São João, informação", "El señor Muñoz"])
def test_windows_1252_is_read_wherever_it_starts(read, text):
    content = b'{"text": "a"}\n' * 999 + json.dumps({"text": text}, ensure_ascii=False).encode(
        "cp1252"
    )
    assert read(content)[-1].answer == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Меня зовут Анна Соколова"),
        ("gbk", "我叫邵雨桐，住在北京市"),
        ("cp932", "私の名前は山田花子です"),
    ],
)
def test_a_table_in_a_countrys_own_code_page_is_read_with_a_warning(read, encoding, text):
    notes = []
    assert read(f"text\n{text}\n".encode(encoding), "d.csv", (), notes.append)[0].answer == text
    assert "is not Unicode, and was read as" in notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(7))
def test_a_letter_across_the_end_of_the_sample_does_not_hide_the_encoding(read, encoding, shift):
    text = "a" * shift + "Hi 😀" * 30_000
    assert read(f"{text}\n".encode(encoding), "d.txt")[0].answer == text


def test_a_nul_does_not_make_utf_8_look_like_utf_16(read):
    assert read("text\nZoë\0\n", "d.csv")[0].answer == "Zoë\0"


@pytest.mark.parametrize("groups", ["Person,,,Billing\n", "A,A,B,B\n", "By,Ann,,\nUnit,West,,\n"])
def test_the_header_is_found_below_names_of_groups(read, groups):
    (record,) = read(f"{groups}id,name,dob,zip\n1,Maya,1990-03-14,60614\n", "d.csv", ["*"])
    assert record.fields == {"name": "Maya", "dob": "1990-03-14", "zip": "60614"}


@pytest.mark.parametrize("header", [",label,category", "id,note,"])
def test_a_header_with_an_unnamed_column_does_not_lose_its_first_record(read, header):
    assert len(read(f"{header}\nx,phone,email\ny,chat,other\n", "d.csv", ["*"])) == 2


def test_another_code_page_is_read_when_it_is_named(tmp_path):
    (tmp_path / "d.csv").write_bytes("text\nŁucja\n".encode("cp1250"))
    assert next(read_records(tmp_path / "d.csv", encoding="cp1250")).answer == "Łucja"
    with pytest.raises(InputError, match="--encoding klingon"):
        next(read_records(tmp_path / "d.csv", encoding="klingon"))


@pytest.mark.parametrize("rows", ["1,mail,Maya\n2,text,Hi\n", "a,mail,Maya\nb,text,Hi\nc,x,y\n"])
def test_a_row_that_holds_the_word_text_is_no_header(read, rows):
    first, *_ = read(f"id,source,note\n{rows}", "d.csv")
    assert "fields id, source, note" in first.cause


def test_a_text_file_gives_a_record_for_each_line(read):
    records = read("Dear Maya, hello\n\n[1] text\n{braces}\n", "letter.txt")
    assert [record.answer for record in records] == ["Dear Maya, hello", "[1] text", "{braces}"]


def test_load_records_warns_of_a_guessed_code_page(tmp_path):
    (tmp_path / "d.csv").write_text("text\nJosé López\n", "cp1252")
    with pytest.warns(UserWarning, match="d.csv: is not Unicode, and was read as cp1252"):
        assert load_records(tmp_path / "d.csv")[0].answer == "José López"
