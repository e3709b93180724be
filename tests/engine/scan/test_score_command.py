import json

import pytest

from pri_engine import Engine, InputError, ScanError, load_policy, read_scores
from pri_engine.detect.base import BUILT_IN

SSN = "Maya Okafor's SSN is 536-22-1487"


@pytest.fixture
def data(tmp_path):
    def data(*rows):
        path = tmp_path / "data.jsonl"
        path.write_text("".join(f"{r if isinstance(r, str) else json.dumps(r)}\n" for r in rows))
        return path

    return data


def test_scores_go_to_stdout_and_the_summary_to_stderr(cli, data):
    row = {"id": 17, "question": "What is Maya Okafor's SSN?", "answer": "Her SSN is 536-22-1487."}
    ran = cli("score", data(row, {"text": "Hello."}))
    first, second = map(json.loads, ran.out.splitlines())
    assert (ran.code, first["id"], second["id"], second["pri"]) == (0, "17", "2", 0)
    assert first["attributes"] == ["name", "us_ssn"]
    assert first["pri"] == pytest.approx(0.636, abs=0.01)
    assert [first["findings"][1][key] for key in ("field", "start", "end")] == ["answer", 11, 22]
    assert (first["policy"]["name"], first["detectors"]) == ("unpii", [BUILT_IN])
    assert "error" not in first
    for expected in ("none 1", "high 1", "us_ssn 1", BUILT_IN):
        assert expected in ran.err
    assert "Okafor" not in ran.out + ran.err
    assert "536-22" not in ran.out + ran.err


def test_a_broken_line_gets_an_error_and_the_rest_are_scored(cli, data):
    ran = cli("score", data({"text": SSN}, "{oops", {"text": SSN}), "--fail-above", "0.1")
    scores = list(map(json.loads, ran.out.splitlines()))
    assert [score["pri"] is None for score in scores] == [False, True, False]
    assert "data.jsonl:2: not valid JSON" in scores[1]["error"]
    assert ran.code == 2


def test_duplicate_ids_and_unscanned_fields_are_reported(cli, data):
    ran = cli("score", data({"text": "a", "notes": SSN}, {"text": "b"}, {"id": 1, "text": "c"}))
    assert (ran.code, len(ran.out.splitlines())) == (0, 3)
    assert "'1' (records 1 and 3)" in ran.err
    assert "not scanned: notes" in ran.err


def test_a_repeated_id_is_not_printed_if_it_may_be_personal(cli, data):
    rows = [{"id": f"maya{number}@example.org", "text": "a"} for number in range(7)]
    said = cli("score", data(*rows, *rows)).err
    assert "duplicate ids (7): one (records 1 and 8); " in said
    assert "maya" not in said


def test_an_empty_file_says_so_and_writes_nothing(cli, data, tmp_path):
    ran = cli("score", data(), "-o", tmp_path / "out.jsonl")
    assert (ran.code, "is empty" in ran.err) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["data.jsonl"]


@pytest.mark.parametrize(
    ("limit", "code"),
    [("0.5", 1), ("0.9", 0), ("medium", 1), ("high", 0), ("critical", 2), ("nan", 2), ("80", 2)],
)
def test_fail_above_gates_on_a_pri_or_a_level(cli, data, limit, code):
    assert cli("score", data({"text": SSN}), "--fail-above", limit).code == code


def test_an_input_is_never_overwritten_under_another_name(cli, data, tmp_path):
    path = data({"text": SSN})
    (tmp_path / "link").symlink_to(path)
    assert cli("score", path, "-o", tmp_path / "link").code == 2
    assert SSN in path.read_text()


def test_a_file_scores_the_same_from_python(cli, corpus, tmp_path):
    cli("score", corpus, "--policy", "gdpr", "-o", tmp_path / "out.jsonl")
    from_python = Engine(load_policy("gdpr")).score_file(corpus)
    assert list(read_scores(tmp_path / "out.jsonl")) == list(from_python)


def test_a_hugging_face_dataset_is_scored_and_a_dict_of_them_refused():
    from datasets import Dataset, DatasetDict

    engine, dataset = Engine(load_policy("gdpr")), Dataset.from_list([{"text": SSN}])
    assert [score.pri for score in engine.score_many(dataset)] == [engine.score(SSN).pri]
    for wrong in (DatasetDict(train=dataset), dataset.to_pandas(), "data.jsonl"):
        with pytest.raises(InputError, match="iterable of records"):
            engine.score_many(wrong)


def test_python_callers_are_warned_of_unscanned_fields_too(data):
    engine, row = Engine(load_policy("gdpr")), {"text": "Hello.", "notes": SSN}
    with pytest.warns(UserWarning, match="not scanned: notes"):
        engine.score(row)
    with pytest.warns(UserWarning, match="not scanned: notes"):
        list(engine.score_file(data(row)))
    assert engine.score(row, fields="*").attributes == ["name", "us_ssn"]


def test_one_record_that_fails_raises():
    with pytest.raises(ScanError, match="body"):
        Engine(load_policy("gdpr")).score({"body": SSN})


def test_scores_that_were_gathered_into_an_array_are_read(tmp_path):
    score = Engine(load_policy("gdpr")).score(SSN)
    (tmp_path / "all.json").write_text(json.dumps([score.model_dump()] * 2, indent=2))
    assert list(read_scores(tmp_path / "all.json")) == [score, score]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade"),
        ({"version": "1"}, "should be 1"),
        ({"pri": None}, "pri or an error"),
    ],
)
def test_a_scores_file_is_checked_as_it_is_read(data, change, message):
    score = json.loads(Engine(load_policy("gdpr")).score(SSN).to_json())
    with pytest.raises(InputError, match=f"data.jsonl:2: .*{message}"):
        list(read_scores(data(score, score | change)))
