"""Nothing changes but the personal data, and nothing of a file is passed over."""

import csv
import json
import os
import signal
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

EMAIL = "maya.okafor@example.org"
TEXT, LABELLED = f"Write to {EMAIL} today.", "Write to <EMAIL_1> today."
CHOICES = {"validate": "list", "source": ["open", "closed"]}


@pytest.fixture
def copy_of(cli, tmp_path):
    def run(name, content=None, *flags):
        if content is not None:
            (tmp_path / name).write_text(content, "utf-8")
        ran = cli("redact", tmp_path / name, "-o", tmp_path / f"out-{name}", *flags)
        assert ran.code == 0, ran.err
        return tmp_path / f"out-{name}"

    return run


@pytest.mark.parametrize("method", ["label", "mask", "surrogate"])
def test_ids_that_are_addresses_stay_distinct_stable_and_joined(redact, method):
    ids = [f"user{number}@example.org" for number in range(3)]
    rows = [{"id": id, "text": "Hello.", "meta": {"parent_id": ids[0]}} for id in ids]
    copy = redact(rows, "--with", method)
    assert len({row["id"] for row in copy}) == 3
    assert {row["meta"]["parent_id"] for row in copy} == {copy[0]["id"]}
    assert "user" not in redact.text
    assert redact(rows, "--with", method) == copy


def test_with_a_key_an_id_is_the_same_in_another_export(redact, monkeypatch):
    rows = [{"id": EMAIL, "text": "Hello."}, {"id": "b", "text": "Bye."}]
    assert redact(rows)[0] != redact(rows[:1])[0]
    monkeypatch.setenv("UNPII_REDACT_KEY", "a long secret")
    assert redact(rows)[0] == redact(rows[:1])[0] != rows[0]


def test_a_pin_is_not_the_year_of_a_date(redact):
    same = {"created": "2023-05-14", "seen": "14 May 2023", "year": 2023, "v": "1.2023"}
    row = {"question": "My PIN is 2023. A customer since 2023.", "answer": "2023"}
    assert redact([row | same]) == [
        {"question": "My PIN is <CREDENTIAL_1>. A customer since 2023.", "answer": "<CREDENTIAL_1>"}
        | same
    ]


def test_a_value_that_recurs_inside_markup_leaves_the_markup(redact):
    row = {"question": "My phone is 312 555 0172.", "answer": "<b>312 555</b> 0172"}
    assert redact([row])[0]["answer"] == "<b><PHONE_1></b> <PHONE_1>"


def test_a_column_of_numbers_gets_no_text(redact, copy_of, tmp_path):
    row = {"text": "Hello.", "phone": 3125550172, "count": 3}
    assert redact([row]) == [row | {"phone": None}]
    assert redact([row], "--with", "surrogate")[0]["phone"] // 10_000 == 312555
    table = "text,phone,mobile\nHello.,3125550172,3125550188\nBye.,,(312) 555-0199\n"
    rows = list(csv.reader(copy_of("a.csv", table).read_text().splitlines()))
    assert rows[1:] == [["Hello.", "", "<PHONE_2>"], ["Bye.", "", "<PHONE_1>"]]
    pq.write_table(pa.Table.from_pylist([row | {"phone": "3125550172"}]), tmp_path / "a.parquet")
    assert pq.read_table(copy_of("a.parquet")).to_pylist() == [row | {"phone": "<PHONE_1>"}]


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("a.jsonl", '# {0}\n{{"text": "{0}"}}\n{{"text": "{0}"}}\n'),
        ("a.csv", "{0}\n\nid,text\n1,{0}\n2,{0}\n"),
        ("a.csv", "1,{0}\n2,{0}\n3,{0}\n"),
    ],
)
def test_a_title_and_every_record_below_it_are_redacted(copy_of, name, layout):
    assert copy_of(name, layout.format(TEXT)).read_text() == layout.format(LABELLED)


def test_a_workbook_keeps_long_cells_and_numbers(copy_of, tmp_path):
    long = "So it goes. " * 2700
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        rows = [[TEXT], ["text", "phone", "price"], [long + TEXT, 3125550172, 1.5]]
        for at, cells in enumerate(rows):
            sheet.write_row(at, 0, cells)
    rows = CalamineWorkbook.from_path(copy_of("a.xlsx")).get_sheet_by_index(0).to_python()
    assert (rows[0][0], rows[2]) == (LABELLED, [long + LABELLED, "", 1.5])


@pytest.mark.parametrize(
    ("cause", "add"),
    [
        ("formulas", lambda _, sheet: sheet.write_formula("B2", "=1+1", value=2)),
        ("comments", lambda _, sheet: sheet.write_comment("A2", "Checked.")),
        ("links", lambda _, sheet: sheet.write_url("B2", "https://example.org/7", string="File")),
        ("data validation", lambda _, sheet: sheet.data_validation("B2", CHOICES)),
        ("charts", lambda book, sheet: sheet.insert_chart("D2", _chart(book))),
    ],
)
def test_a_workbook_that_would_lose_more_than_values_is_refused(cli, tmp_path, cause, add):
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["text", TEXT])
        add(book, sheet)
    ran = cli("redact", tmp_path / "a.xlsx", "-o", tmp_path / "out.xlsx")
    assert (ran.code, f"would lose its {cause}," in " ".join(ran.err.split())) == (2, True)
    assert not (tmp_path / "out.xlsx").exists()


def _chart(book):
    chart = book.add_chart({"type": "line"})
    chart.add_series({"values": "=Sheet1!$B$2:$B$3"})
    return chart


def test_a_link_to_a_cells_own_text_stays_or_goes_with_that_text(copy_of, tmp_path):
    with Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["text", "email", "site"])
        sheet.write_row("A2", ["Hello.", f"mailto:{EMAIL}", "https://example.org/"])
    cells = openpyxl.load_workbook(copy_of("a.xlsx")).active[2][1:]
    assert [(cell.value, cell.hyperlink and cell.hyperlink.target) for cell in cells] == [
        ("<EMAIL_1>", None),
        ("https://example.org/", "https://example.org/"),
    ]


def test_a_folders_readme_and_file_names_are_redacted(copy_of, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "README.md").write_text(TEXT)
    for name in ("train-00000-of-00002", EMAIL):
        (data / f"{name}.jsonl").write_text(json.dumps({"text": TEXT}))
    out = copy_of("data")
    assert sorted(os.listdir(out)) == ["EMAIL_1.jsonl", "README.md", "train-00000-of-00002.jsonl"]
    assert (out / "README.md").read_text() == LABELLED


_KILLED_AT_THE_SECOND_FILE = """
import os, signal
from pri_engine.cli import main
from pri_engine.redact.run import RedactionRun
RedactionRun.count = lambda _, row: row.position == 2 and os.kill(os.getpid(), signal.SIGKILL)
main()
"""


def test_a_killed_run_leaves_no_folder_that_looks_complete(copy_of, tmp_path):
    (data := tmp_path / "data").mkdir()
    for name in "ab":
        (data / f"{name}.jsonl").write_text(json.dumps({"text": TEXT}))
    arguments = ["redact", data, "-o", tmp_path / "out-data", "--workers", "1"]
    ran = subprocess.run([sys.executable, "-c", _KILLED_AT_THE_SECOND_FILE, *arguments])
    assert ran.returncode == -signal.SIGKILL
    assert sorted(os.listdir(tmp_path)) == [".out-data.unpii-unfinished", "data"]
    assert sorted(os.listdir(copy_of("data"))) == ["a.jsonl", "b.jsonl"]
    assert sorted(os.listdir(tmp_path)) == ["data", "out-data"]
