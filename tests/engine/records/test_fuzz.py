import csv
import gzip
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pri_engine.records import BrokenRecord, read_records

KEYS = st.sampled_from(
    "id text Text question answer prompt completion chosen rejected messages conversations role "
    "content from value type tool_calls function arguments system name".split()
) | st.text(max_size=4)
ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=12)  # lone surrogates too
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=12,
)
FRAGMENTS = st.sampled_from(
    [
        b"{",
        b"}",
        b"[",
        b"]",
        b'"',
        b"\\",
        b",",
        b";",
        b"\t",
        b"\n",
        b"\r",
        b":",
        b"text",
        b"\0",
        b'{"text": "a"}',
        b"\xff\xfe",
        b"\xef\xbb\xbf",
        b"\x1f\x8b",
        b"PAR1",
        b"sep=",
        b"\xe9",
    ]
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")

    def read(content, suffix, fields=()):
        (folder / f"data{suffix}").write_bytes(content)
        return list(read_records(folder / f"data{suffix}", fields))

    return read


def assert_can_be_written(record):
    texts = [record.message] if isinstance(record, BrokenRecord) else [*record.fields.items()]
    assert json.dumps([record.id, texts], ensure_ascii=False).encode()


@given(
    st.lists(FRAGMENTS | st.binary(max_size=3), max_size=25).map(b"".join),
    st.sampled_from([".jsonl", ".json", ".csv", ".tsv", ""]),
    st.sampled_from([(), ["*"]]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_any_bytes_give_records_or_placed_errors(read, content, suffix, fields, pack):
    for record in read(pack(content), suffix, fields):
        assert record.location.rpartition(":")[2].isdigit()
        assert_can_be_written(record)


@given(
    st.lists(st.dictionaries(KEYS, VALUES, max_size=5), min_size=1, max_size=4),
    st.sampled_from([(), ["*"], ["text", "messages.0"]]),
)
def test_any_objects_give_one_result_each_as_lines_or_as_an_array(read, rows, fields):
    lines = read("\n".join(map(json.dumps, rows)).encode(), ".jsonl", fields)
    array = read(json.dumps(rows, indent=1).encode(), ".json", fields)
    assert len(lines) == len(array) == len(rows)
    for one, other in zip(lines, array, strict=True):
        assert_can_be_written(one)
        assert getattr(one, "fields", None) == getattr(other, "fields", None)


@given(st.dictionaries(KEYS, VALUES, max_size=3), KEYS.filter(lambda key: key.lower() != "id"))
def test_text_is_scanned_or_named_or_refused(read, row, key):
    (record,) = read(json.dumps({**row, key: "planted"}).encode(), ".jsonl")
    assert (
        isinstance(record, BrokenRecord) or record.unscanned or "planted" in record.fields.values()
    )


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\0")), max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_text_survives_a_table(read, texts, delimiter):
    table = io.StringIO()
    csv.writer(table, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    assert [record.answer for record in read(table.getvalue().encode(), ".csv")] == texts
