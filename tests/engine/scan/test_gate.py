import json

import pytest
import xlsxwriter

SSN = "Her SSN is 536-22-1487"
TOOL = {
    "type": "function",
    "function": {
        "name": "get_weather",
        "description": "The weather in a city, e.g. San Francisco, CA",
        "parameters": {"properties": {"email": {"type": "string"}}, "required": ["email"]},
    },
}
HARMLESS = {
    "id": "5f0c7e1a-9b34-4c1d-8a77-0c2f4e6d9b10",
    "messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello."}],
    "tools": [TOOL],
    "meta": {"source": "zendesk", "model": "claude", "lang": "en", "version": "2.10.4"},
    "created_at": "2024-03-01T10:22:31Z",
    "timestamp": 1709288551,
    "tokens": 48213,
    "embedding": [0.3125550172, -0.536221487],
    "category": "billing",
}


@pytest.fixture
def gate(cli, tmp_path):
    def gate(files, *flags):
        for name, content in files.items():
            (tmp_path / name).write_text(
                content if isinstance(content, str) else json.dumps(content)
            )
        return cli("score", tmp_path, "--fail-above", "0", *flags)

    return gate


def test_harmless_fields_and_a_data_sets_own_files_pass(gate):
    about = {"README.md": "By Maya Okafor", "dataset_info.json": "{}", ".gitattributes": "x"}
    ran = gate({"a.jsonl": HARMLESS, **about})
    assert (ran.code, "warning" in ran.err) == (0, False), ran.out


def test_a_field_outside_the_shape_fails_unless_it_is_excluded(gate):
    files = {"a.jsonl": {"text": "Hello.", "crm": {"agent_notes": SSN}}}
    ran = gate(files)
    assert (ran.code, json.loads(ran.out)["findings"][0]["field"]) == (1, "crm.agent_notes")
    assert gate(files, "--exclude-field", "crm").code == 0


@pytest.mark.parametrize(
    "files",
    [
        {"notes.txt": SSN},
        {"b.csv": f"{SSN}\n\nid,text\n1,Hello.\n"},
        {"b.csv": "id,text\n536-22-1487,Hello.\n"},
        {"b.jsonl": {"text": "Hello.", "seen by": {"maya okafor": 1, "tom@example.org": 2}}},
    ],
)
def test_data_fails_wherever_it_stands(gate, files):
    assert gate({"a.jsonl": {"text": "Hello."}, **files}).code == 1


@pytest.mark.parametrize("name", ["scan.pdf", ".old.jsonl"])
def test_an_unread_file_fails_unless_it_is_excluded(gate, name):
    files = {"a.jsonl": {"text": "Hello."}, name: "x"}
    ran = gate(files)
    assert (ran.code, name in ran.err, "--exclude" in ran.err) == (1, True, True)
    assert gate(files, "--exclude", f"*{name[-7:]}").code == 0


def test_a_parent_policy_is_never_overwritten(cli, tmp_path):
    (tmp_path / "parent.yaml").write_text("extends: gdpr\n")
    (tmp_path / "child.yaml").write_text("extends: parent.yaml\n")
    (tmp_path / "a.jsonl").write_text('{"text": "a"}')
    where = ["--policy", tmp_path / "child.yaml", "-o", tmp_path / "parent.yaml"]
    assert "also an input" in cli("score", tmp_path / "a.jsonl", *where).err


def test_a_metadata_file_passes_only_if_it_holds_no_records(gate):
    assert gate({"a.jsonl": HARMLESS, "metadata.json": {"name": "chats", "rows": 1}}).code == 0
    assert gate({"metadata.json": {"text": SSN}}).code == 1


def test_a_card_number_as_an_id_fails(gate):
    assert gate({"a.jsonl": {"id": "4539187026451135", "text": "Hello."}}).code == 1


def test_a_sheets_default_name_is_not_reported_as_unread(cli, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Sheet").write_column(0, 0, ["text", "Hello."])
    assert json.loads(cli("score", tmp_path).out)["unscanned"] == []


def test_a_comment_on_a_cell_fails(gate, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "Hello."])
        sheet.write_comment(1, 0, SSN)
    assert json.loads(gate({}).out)["attributes"] == ["us_ssn"]


def test_an_image_fails_unless_it_is_excluded_and_its_score_names_it_either_way(gate):
    files = {"a.jsonl": {"text": "Hello.", "photo": "data:image/png;base64,iVBORw0KGgo="}}
    for flags, code in [((), 1), (("--exclude-field", "photo"), 0)]:
        ran = gate(files, *flags)
        assert (ran.code, json.loads(ran.out)["unscanned"]) == (code, ["photo"])
        assert "1 scored 0 and may still hold personal data" in ran.err


def test_an_unread_language_fails_unless_it_is_accepted(gate):
    files = {"a.jsonl": {"text": "Olen raskaana enkä voi lentää ensi viikolla."}}
    for flags, code in [(("--accept-language", "sv"), 1), (("--accept-language", "FI"), 0)]:
        ran = gate(files, *flags)
        assert (ran.code, json.loads(ran.out)["unread_languages"]) == (code, ["fi"])
        assert "fi (1)" in ran.err
        assert "none 0, low 0, medium 0, high 0, critical 0, unknown 1" in ran.err


def test_a_title_is_named_as_unscanned_unless_the_gate_scans_it(cli, gate, tmp_path):
    assert gate({"a.jsonl": f'# {SSN}\n{{"text": "Hello."}}'}).code == 1
    assert json.loads(cli("score", tmp_path).out)["unscanned"] == ["above_header"]
