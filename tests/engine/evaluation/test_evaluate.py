import json

import pytest

from pri_engine.detect.recognizers import network

LABELLED = [
    {"id": "hit", "text": "Maya Okafor, maya@example.org", "attributes": ["name", "email"]},
    {"id": "miss", "text": "Nobody is here.", "attributes": ["name"]},
    {"id": "alarm", "text": "Write to ana@example.org", "attributes": []},
    {"id": "unjudged", "text": "Her SSN is 536-22-1487", "attributes": []},
]


def span(attribute, start, end):
    return {"attribute": attribute, "start": start, "end": end}


@pytest.fixture
def write(tmp_path):
    def to_file(rows):
        path = tmp_path / "labelled.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return to_file


def test_figures_cover_the_attributes_that_the_file_labels(cli, write):
    ran = cli("evaluate", write(LABELLED), "--json")
    result = json.loads(ran.out)
    assert ran.code == 0
    assert (result["version"], result["records"], result["passed"]) == (1, 4, 2)
    assert result["micro"] == {
        "labelled": 3,
        "found": 2,
        "precision": 0.6667,
        "recall": 0.6667,
        "f1": 0.6667,
    }
    assert list(result["attributes"]) == ["email", "name"]
    name, email = result["attributes"]["name"], result["attributes"]["email"]
    assert (name["precision"], name["recall"], name["missed"]) == (1, 0.5, ["miss"])
    assert (email["precision"], email["recall"], email["false_alarms"]) == (0.5, 1, ["alarm"])


def test_spans_are_matched_one_to_one_in_each_language(cli, write):
    text = "Write to ana@example.org or ben@example.org"
    rows = [
        {"id": "en", "language": "en", "text": text, "spans": [span("email", 9, 43)]},
        {"id": "de", "language": "de", "text": text[:24], "spans": [span("email", 9, 12)]},
        {"id": "none", "text": "Write to me", "spans": [span("email", 9, 11)]},
    ]
    spans = json.loads(cli("evaluate", write(rows), "--json").out)["spans"]
    figures = {
        key: (own["email"]["precision"], own["email"]["recall"]) for key, own in spans.items()
    }
    assert figures == {"de": (1, 1), "en": (0.5, 1), "und": (None, 0)}
    assert "en email" in cli("evaluate", write(rows)).out


def test_a_handle_is_neither_a_missed_name_nor_a_false_one(cli, write):
    rows = [
        {"text": "thanks @zq_bot", "spans": [span("name", 8, 14)]},
        {"text": "My name is @Maya.", "spans": []},
    ]
    name = json.loads(cli("evaluate", write(rows), "--json").out)["spans"]["und"]["name"]
    assert (name["missed"], name["false_alarms"]) == ([], [])


def test_a_row_is_judged_on_its_labelled_attributes_and_on_any_finding_if_it_has_no_pii(cli, write):
    email = {"text": "Write to ana@example.org", "attributes": [], "labelled": ["name"]}
    rows = [
        {"id": "unjudged", **email},
        {"id": "flagged", **email, "no_pii": True},
        {"id": "clean", "text": "Hello", "attributes": [], "labelled": ["email"], "no_pii": True},
    ]
    result = json.loads(cli("evaluate", write(rows), "--json").out)
    assert result["attributes"]["email"]["false_alarms"] == []
    assert result["no_pii"] == {"records": 2, "flagged": ["flagged"]}
    assert "1 of 2 records without personal data are flagged" in cli("evaluate", write(rows)).out


def test_attributes_can_be_chosen(cli, write):
    result = json.loads(cli("evaluate", write(LABELLED), "--attribute", "us_ssn", "--json").out)
    assert list(result["attributes"]) == ["us_ssn"]
    assert result["attributes"]["us_ssn"]["false_alarms"] == ["unjudged"]
    assert result["attributes"]["us_ssn"]["recall"] is None


def test_a_case_is_judged_only_on_what_it_names(cli, write):
    rows = [
        {"id": "a", "text": "Maya Okafor has asthma", "must_find": ["health"], "must_not_find": []},
        {"id": "b", "text": "Maya Okafor", "must_find": [], "must_not_find": ["name"]},
    ]
    result = json.loads(cli("evaluate", write(rows), "--json").out)
    assert result["passed"] == 1
    assert result["attributes"]["name"]["false_alarms"] == ["b"]


def test_the_table_names_mistakes_by_id_and_shows_no_value(cli, write):
    ran = cli("evaluate", write(LABELLED))
    assert "name, missed: miss" in ran.out
    assert "email, false alarm: alarm" in ran.out
    assert "2 of 4 records" in ran.out
    assert "example.org" not in ran.out + ran.err


def test_labels_are_read_under_a_spreadsheets_own_headings(cli, tmp_path):
    path = tmp_path / "labelled.csv"
    path.write_text("Text,Attributes,No PII\nm@example.org,email,no\nt@example.org,,Yes\n")
    result = json.loads(cli("evaluate", path, "--json").out)
    assert (result["passed"], result["no_pii"]) == (1, {"records": 1, "flagged": ["2"]})


def test_labels_may_stand_in_a_csv_cell_and_are_not_scanned(cli, tmp_path):
    path = tmp_path / "labelled.csv"
    path.write_text(
        'attributes,text\n"name, email","Maya Okafor, m@example.org"\npassport,X4821907\n'
    )
    result = json.loads(cli("evaluate", path, "--field", "*", "--json").out)
    assert result["passed"] == 1
    assert result["attributes"]["passport"]["missed"] == ["2"]


@pytest.mark.parametrize(("threshold", "code"), [(0.6, 0), (0.7, 1)])
def test_a_low_f1_can_fail_a_build(cli, write, threshold, code):
    assert cli("evaluate", write(LABELLED), "--fail-below", threshold).code == code


def test_a_record_that_fails_counts_as_missed_and_exits_with_2(cli, write, monkeypatch):
    monkeypatch.setattr(network, "_is_personal", lambda *_: 1 / 0)
    ran = cli("evaluate", write(LABELLED), "--json")
    result = json.loads(ran.out)
    assert ran.code == 2
    assert result["failed"] == ["hit", "alarm"]
    assert (result["passed"], result["micro"]["found"]) == (1, 0)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({}, "labelled.jsonl:1: has no labels"),
        ({"attributes": ["emial"]}, "did you mean 'email'?"),
        ({"attributes": ["Maya Okafor"]}, "entry 1 is not an attribute"),
        ({"attributes": [{"name": 1}]}, "must be a list of attribute names"),
        ({"must_find": ["name"], "must_not_find": ["name"]}, "both present and absent"),
        ({"spans": ["name"]}, '"spans" must be a list of'),
        ({"spans": [span("name", 2, 60)]}, "entry 1 does not lie inside its field"),
        ({"spans": [span("Okafor", 0, 5)]}, "entry 1 is not an attribute"),
        ({"spans": [span("name", 0, 5) | {"field": "body"}]}, 'needs a "field", one of text'),
        ({"labelled": ["name"]}, "has no labels"),
        ({"attributes": []}, "nothing to measure"),
    ],
)
def test_bad_labels_are_explained(cli, write, labels, message):
    ran = cli("evaluate", write([{"text": "Hello", **labels}]))
    assert ran.code == 2
    assert message in ran.err
    assert "Okafor" not in ran.err


def test_a_guessed_code_page_is_said_and_another_can_be_named(cli, tmp_path):
    path = tmp_path / "labelled.csv"
    path.write_text("text,attributes\nJosé López paid for the café,name\n", "cp1252")
    assert "was read as cp1252" in cli("evaluate", path).err
    path.write_text("text,attributes\nMy name is Michał Wałęsa,name\n", "cp1250")
    ran = cli("evaluate", path, "--encoding", "cp1250", "--json")
    assert (json.loads(ran.out)["passed"], "Unicode" in ran.err) == (1, False)
