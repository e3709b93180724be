import gzip
import json
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

EMAIL = "maya.okafor@example.org"
ROW = {"text": f"My email is {EMAIL} and my SSN is 536-22-1487."}
LABELLED = "My email is <EMAIL_1> and my SSN is <US_SSN_1>."


def policy(tmp_path, text):
    (tmp_path / "policy.yaml").write_text(f"extends: gdpr\n{text}\n")
    return "--policy", tmp_path / "policy.yaml"


def test_values_get_labels_and_the_summary_claims_no_more(redact):
    assert redact([ROW, {"text": "Hello."}]) == [{"text": LABELLED}, {"text": "Hello."}]
    assert "Wrote 2 of 2 records" in redact.err
    assert "the 2 replaced values that identify someone: none is left" in redact.err
    assert "What detection missed is still there" in redact.err


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("{default: mask}", "********, ********"),
        ("{default: mask, attributes: {email: keep}}", f"{EMAIL}, ********"),
        ("{default: keep, classes: {special_category: label}}", f"{EMAIL}, <HEALTH_1>"),
        ("{classes: {special_category: keep}, attributes: {health: mask}}", "<EMAIL_1>, ********"),
        (
            "{levels: {high: mask, critical: mask}, classes: {special_category: keep}}",
            "********, lupus",
        ),
        ("{levels: {low: keep}}", "<EMAIL_1>, <HEALTH_1>"),
    ],
)
def test_the_policy_says_what_is_replaced_and_how(redact, tmp_path, rules, expected):
    row = {"text": "Hello.", "email": EMAIL, "diagnosis": "lupus"}
    flags = policy(tmp_path, f"redact: {rules}")
    assert "{email}, {diagnosis}".format(**redact([row], *flags)[0]) == expected
    assert redact([row], *flags, "--with", "label")[0]["email"] == "<EMAIL_1>"


def test_a_value_that_the_policy_keeps_or_allows_stays_whole(redact, tmp_path):
    row = {"text": f"My name is Maya Okafor. Write to {EMAIL}."}
    allow = f"allow:\n  - {{value: {EMAIL}, reason: Our press office, expires: 2999-01-01}}"
    for text in ("redact: {attributes: {email: keep}}", allow):
        [redacted] = redact([row], *policy(tmp_path, text))
        assert redacted["text"] == f"My name is <NAME_1>. Write to {EMAIL}."


def test_only_a_key_makes_surrogates_the_same_across_records_and_runs(
    redact, tmp_path, monkeypatch
):
    first, second = redact([ROW, ROW], "--with", "surrogate")
    assert first != second
    (tmp_path / "key").write_text("a long secret\r\n")
    first, second = redact([ROW, ROW], "--with", "surrogate", "--key-file", tmp_path / "key")
    assert first == second != ROW
    monkeypatch.setenv("UNPII_REDACT_KEY", "a long secret")
    assert redact([ROW] * 300, "--with", "surrogate", "--workers", "2") == [first] * 300
    monkeypatch.setenv("UNPII_REDACT_KEY", "another")
    assert redact([ROW], "--with", "surrogate") != [first]


def test_a_record_that_cannot_be_scanned_is_left_out(redact):
    rows = [f'{{"text": "{EMAIL}', {"unknown": EMAIL}, [EMAIL], ROW]
    assert redact(rows, code=2) == [{"text": LABELLED}]
    assert "in.jsonl:1: not valid JSON" in redact.err
    assert "Wrote 1 of 4" in redact.err
    assert EMAIL not in redact.err


def test_a_value_that_was_missed_in_another_record_is_reported(redact):
    redact([{"text": "My password is Tiger-lily-99"}, {"text": "Flowers: tiger lily 99"}])
    assert "1 of the records still hold one (credential 1)" in redact.err
    assert "out.jsonl:2" in redact.err
    assert "lily" not in redact.err


def test_an_excluded_field_stays_and_an_image_is_owned_up_to(redact):
    extra = {"owner": EMAIL, "photo": "data:image/png;base64,536221487"}
    assert redact([ROW | extra], "--exclude-field", "owner") == [{"text": LABELLED} | extra]
    assert "copied without a scan: owner, photo" in redact.err


@pytest.mark.parametrize(
    ("name", "layout", "encoding"),
    [
        ("a.jsonl", '{"text":"%s"}\r\n\r\n{"text":"Hi"}', "utf-8-sig"),
        ("a.json", '[\n  {\n    "text": "%s"\n  },\n  {\n    "text": "Hi"\n  }\n]\n', "utf-8"),
        ("a.csv", "id;text;n\r\n007;%s;1,50 €\r\n8;Hi;\r\n", "utf-8"),
        ("a.csv", "text;price\r\n%s;1,50 €\r\nHi;2 €\r\n", "cp1252"),
        ("a.tsv", "text\tn\n%s\t1\n", "utf-16"),
        ("a.txt", "%s\n\nHi\n", "utf-8"),
        ("a.csv", 'messages\n"[{""role"": ""user"", ""content"": ""%s""}]"\n', "utf-8"),
    ],
)
@pytest.mark.parametrize("packed", [False, True])
def test_a_text_file_keeps_its_layout(cli, tmp_path, name, layout, encoding, packed):
    pack, unpack = (gzip.compress, gzip.decompress) if packed else (bytes, bytes)
    source, out = tmp_path / (name + ".gz" * packed), tmp_path / "out" / (name + ".gz" * packed)
    source.write_bytes(pack((layout % ROW["text"]).encode(encoding)))
    assert cli("redact", source, "-o", out).code == 0
    assert unpack(out.read_bytes()) == (layout % LABELLED).encode(encoding)


@pytest.mark.parametrize("name", ["copy", "copy.jsonl"])
def test_the_copy_has_the_originals_format_whatever_its_name(cli, tmp_path, name):
    (tmp_path / "in.txt").write_text(ROW["text"])
    ran = cli("redact", tmp_path / "in.txt", "-o", tmp_path / name)
    assert (ran.code, (tmp_path / name).read_text()) == (0, LABELLED)
    assert ("is written as .txt" in ran.err) == (name == "copy.jsonl")


def test_parquet_keeps_its_types(cli, tmp_path):
    row = {
        "messages": [{"role": "user", "content": ROW["text"]}],
        "phone": 3125550172,
        "date_of_birth": date(1984, 3, 12),
        "vector": [0.5, 0.25],
        "image": b"\0\1",
    }
    pq.write_table(table := pa.Table.from_pylist([row]), tmp_path / "in.parquet")

    def redacted(method):
        out = tmp_path / f"{method}.parquet"
        assert cli("redact", tmp_path / "in.parquet", "-o", out, "--with", method).code == 0
        assert pq.read_schema(out) == table.schema
        return pq.read_table(out).to_pylist()[0]

    messages = [{"role": "user", "content": LABELLED}]
    assert redacted("label") == row | {"messages": messages, "phone": None, "date_of_birth": None}
    new = redacted("surrogate")
    assert new["phone"] // 10_000 == 312555
    assert 35 < abs((new["date_of_birth"] - row["date_of_birth"]).days) < 3 * 366


def test_a_folder_is_copied_but_for_what_cannot_be_read(cli, tmp_path):
    (data := tmp_path / "data/train").mkdir(parents=True)
    line = json.dumps(ROW).encode() + b"\n"
    (data / "a.jsonl.gz").write_bytes(gzip.compress(line * 500)[:-12])
    (data / "b.jsonl").write_bytes(line)
    (data / "c.docx").write_text(EMAIL)
    ran = cli("redact", data.parent, "-o", tmp_path / "out")
    assert ran.code == 2
    assert "a.jsonl.gz: could not be read to its end, so it has no copy" in ran.err
    assert "Wrote 1 of" in ran.err
    assert [path.name for path in (tmp_path / "out/train").iterdir()] == ["b.jsonl"]
    assert json.loads((tmp_path / "out/train/b.jsonl").read_text()) == {"text": LABELLED}


def test_what_cannot_work_is_refused_and_writes_nothing(cli, tmp_path):
    source, empty, out = tmp_path / "in.jsonl", tmp_path / "empty.jsonl", tmp_path / "out"
    source.write_text(json.dumps(ROW))
    empty.touch()
    for arguments, cause in [
        ([source, "-o", source], "is also an input"),
        ([source, "-o", tmp_path], "is a folder"),
        (["-", "-o", out], "rather than a pipe"),
        ([empty, "-o", out], "is empty"),
        ([source, "-o", out, "--key-file", empty], "the key is empty"),
    ]:
        ran = cli("redact", *arguments)
        assert (ran.code, cause in ran.err) == (2, True)
    assert json.loads(source.read_text()) == ROW
    assert not out.exists()


def test_ray_gives_the_same_bytes(redact, monkeypatch):
    monkeypatch.setenv("UNPII_REDACT_KEY", "a long secret")
    rows = [ROW, "{broken", {"text": "My name is Maya Okafor."}] * 100
    here = redact(rows, "--with", "surrogate", code=2)
    assert redact(rows, "--with", "surrogate", "--ray", "--workers", "1", code=2) == here
