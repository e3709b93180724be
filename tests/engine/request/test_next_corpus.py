"""The next corpus is in the format that came in, with no trace of the person."""

import json
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pri_engine.records.limits import MAX_RECORD_CHARS

NAMES = ["Maya Okafor", "Tom Reyes"]
TEXTS = ["Asked for a refund.", "Paid."]
CODES = pa.array([0, 1], pa.int8())
LABELS = {"info": {"features": {"who": {"names": NAMES, "_type": "ClassLabel"}}}}


@pytest.fixture
def select(office):
    office.request("A", {"name": "Maya Okafor"})
    return lambda source: office.run(f"select {source} --request A.yaml --out case")


@pytest.mark.parametrize(
    ("column", "metadata"),
    [
        (pa.DictionaryArray.from_arrays(CODES, NAMES, ordered=True), {}),
        (pa.StructArray.from_arrays([pa.DictionaryArray.from_arrays(CODES, NAMES)], ["n"]), {}),
        (pa.array([0, 1]), {"huggingface": json.dumps(LABELS)}),
        (pa.array(NAMES), {"note": "Exported for Maya Okafor"}),
    ],
    ids=["ordered", "nested", "class label", "metadata"],
)
def test_parquet_keeps_her_name_nowhere(office, select, column, metadata):
    pq.write_table(pa.table({"text": TEXTS, "who": column}, metadata=metadata), "d.parquet")
    assert (select("d.parquet").code, office.piles()) == (0, {"forget": "1", "retain": "2"})
    file = pq.ParquetFile("case/corpus.parquet")
    everything = [
        file.read().column("who").chunks,
        file.metadata.to_dict(),
        file.schema_arrow.metadata,
    ]
    assert "Okafor" not in repr(everything) + str(everything[0][0])
    assert file.read().column("text").to_pylist() == ["Paid."]


def test_arrow_with_views_and_batches_comes_out_as_arrow(select):
    table = pa.table({"text": pa.array([f"{name} called." for name in NAMES], pa.string_view())})
    with pa.ipc.new_file("d.arrow", table.schema) as writer:
        writer.write_table(table, max_chunksize=1)
    assert select("d.arrow").code == 0
    written = pa.ipc.open_file("case/corpus.arrow").read_all()
    assert (written.schema, written.to_pylist()) == (table.schema, [{"text": "Tom Reyes called."}])
    assert b"Okafor" not in Path("case/corpus.arrow").read_bytes()


def test_her_name_leaves_a_readme_and_a_files_name(office, select):
    Path("in").mkdir()
    Path("in/README.md").write_text("Chats with **Maya Okafor** and Ben Okafor.\n")
    office.corpus("in/maya_okafor.jsonl", "Rain.")
    assert "'erased' in its place" in select("in").err
    assert Path("case/corpus/README.md").read_text() == "Chats with **erased** and Ben Okafor.\n"
    assert office.rows("case/corpus/erased.jsonl") == [{"text": "Rain."}]


def test_her_name_leaves_a_sheets_name_and_a_title(select):
    book = openpyxl.Workbook()
    book.active.title = "Maya Okafor"
    for row in (["Notes on Maya Okafor"], ["id", "text"], [1, "Rain."]):
        book.active.append(row)
    book.save("d.xlsx")
    assert select("d.xlsx").code == 0
    with zipfile.ZipFile("case/corpus.xlsx") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert (b"Okafor" in content, b"Rain." in content) == (False, True)


def test_a_cell_past_the_limit_is_refused(select):
    Path("d.csv").write_text('text\n"' + "a" * MAX_RECORD_CHARS + '"\nRain.\n')
    ran = select("d.csv")
    assert (ran.code, "d.csv:2" in ran.err, "over the limit" in ran.err) == (2, True, True)
