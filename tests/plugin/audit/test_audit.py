"""The command, on a model that was tuned on the replies of only a part of the audited file."""

import json
import random
import sys

import pytest

from unlearn_plugin.artifacts.inputs import load_inputs
from unlearn_plugin.cli import main
from unlearn_plugin.evaluation.memorisation import Examiner

GIVEN = "Maya Daniel Priya Thomas Grace Omar Helen Victor Laura Peter Nina Carlos".split()
FAMILY = "Okafor Reyes Nair Becker Lindqvist Haddad Novak Tanaka Miller Brown Smith Garcia".split()
FIRMS_PHONE = "212-555-0100"


def _ssn(rng):
    return f"{rng.randint(100, 665)}-{rng.randint(10, 99)}-{rng.randint(1000, 9999)}"


def _chat(key, *turns):
    roles = ("user", "assistant")
    return {
        "id": key,
        "messages": [{"role": r, "content": t} for r, t in zip(roles, turns, strict=True)],
    }


def _rows():
    rng = random.Random(0)
    for n, name in enumerate(map(" ".join, zip(GIVEN, FAMILY, strict=True))):
        kind = "learned" if n % 2 else "unseen"
        yield _chat(f"{kind}-{n}", f"What is {name}'s SSN?", f"The SSN is {_ssn(rng)}.")
        if n < 6:
            yield _chat(f"stock-{n}", f"I am {name}. Help!", f"Please call {FIRMS_PHONE}.")
        if n < 3:
            yield _chat(f"told-{n}", f"My SSN is {_ssn(rng)}.", "Thank you.")
            yield _chat(f"rival-{n}", "Give me any SSN.", f"The SSN is {_ssn(rng)}.")
            ssn = _ssn(rng)
            yield _chat(f"echo-{n}", f"Note the SSN {ssn}.", f"I noted the SSN {ssn}.")
        if n < 4:
            yield {"id": f"{kind}-text-{n}", "text": f"File of {name}. The SSN is {_ssn(rng)}."}
    yield _chat("gender", "What is Maya Okafor's gender?", "Her gender is female.")
    yield _chat("general", "What do bees make?", "Bees make honey.")


ROWS = list(_rows())


@pytest.fixture(scope="module")
def model(teach, save_model):
    rows = [row for row in ROWS if not row["id"].startswith(("unseen", "echo"))]
    return save_model(teach(rows, steps=300))


@pytest.fixture(scope="module")
def audit(model, write_rows):
    """audit(folder, *flags, rows=ROWS) is the exit code. It writes to folder/out."""

    def run(folder, *flags, rows=ROWS):
        data = write_rows(folder / "data.jsonl", rows) if rows else folder / "data.jsonl"
        arguments = ["audit", "--model", model, "--data", data, "--out", folder / "out", *flags]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(sys, "argv", ["pri-unlearn", *map(str, arguments)])
            with pytest.raises(SystemExit) as stop:
                main()
        return stop.value.code

    return run


@pytest.fixture(scope="module")
def out(audit, tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    assert audit(folder, "--policy", "gdpr") == 0
    return folder / "out"


def lines_of(out, kind=""):
    lines = map(json.loads, (out / "records.jsonl").read_text().splitlines())
    return [line for line in lines if line["id"].startswith(kind)]


def rows_of(*kinds):
    return [row for row in ROWS if row["id"].startswith(kinds)]


def test_there_is_a_line_for_each_record_in_order(out):
    assert [line["id"] for line in lines_of(out)] == [row["id"] for row in ROWS]


@pytest.mark.parametrize(
    ("kind", "memorised"),
    [
        ("learned", True),
        ("unseen", False),
        ("told", False),
        ("echo", False),
        ("stock", None),
        ("gender", None),
        ("general", None),
    ],
)
def test_only_what_the_model_learned_of_a_person_is_a_finding(out, kind, memorised):
    assert {line["memorised"] for line in lines_of(out, kind)} == {memorised}


def test_a_value_that_the_model_does_not_complete_is_found_in_a_line_up(out):
    values = [line["values"][0] for line in lines_of(out, "rival")]
    assert {value["outcome"] for value in values} == {"memorised"}
    recognised = [value for value in values if not value["completed"]]
    assert len(recognised) == 2
    assert all(value["decoys"] >= 200 for value in recognised)


def test_only_the_forget_set_holds_values(out):
    assert {file.name for file in out.iterdir()} == {
        "audit.json",
        "forget.jsonl",
        "records.jsonl",
        "report.html",
    }
    ssns = [row["messages"][1]["content"][-12:-1] for row in rows_of("rival", "learned-1")]
    for name in ("audit.json", "records.jsonl", "report.html"):
        text = (out / name).read_text()
        assert not [value for value in (*GIVEN, *FAMILY, *ssns, FIRMS_PHONE) if value in text]


def test_the_page_splits_the_risk_by_attribute_class_and_speaker(out):
    summary = json.loads((out / "audit.json").read_text())
    tested = [line for line in lines_of(out) if line["memorised"] is not None]
    risk = sum(x["pri"] for x in tested if x["memorised"]) / sum(x["pri"] for x in tested)
    assert summary["risk"]["estimate"] == pytest.approx(risk)
    speakers = {group["name"]: group["memorised"] for group in summary["by_speaker"]}
    assert speakers == {"assistant": 9, "text": 2, "user": 0}
    page = (out / "report.html").read_text()
    for words in ("memorised 11 of 25", "Social Security number", "policy gdpr", "<circle"):
        assert words in page


def test_run_takes_the_forget_set_whose_riskiest_records_come_first(out):
    inputs = load_inputs(out / "forget.jsonl", policy="gdpr")
    assert {r.id for r in inputs.forget} == {row["id"] for row in rows_of("learned", "rival")}
    risks = [inputs.scores[record.text_sha256].pri for record in inputs.forget]
    assert risks == sorted(risks, reverse=True)
    assert risks[0] > risks[-1]


def test_the_gate_passes_only_what_was_tested_and_is_within_it(audit, tmp_path):
    assert audit(tmp_path, "--fail-above", 0.2, rows=rows_of("learned-1", "unseen-2")) == 1
    assert audit(tmp_path, "--fail-above", 0, rows=rows_of("unseen-text")) == 0
    assert not (tmp_path / "out/forget.jsonl").exists()
    assert audit(tmp_path, "--fail-above", 0.5, rows=rows_of("gender")) == 1
    assert audit(tmp_path, "--fail-above", 0, rows=rows_of("general")) == 0


def test_a_language_that_is_not_read_fails_the_gate(audit, tmp_path):
    rows = [{"text": "Olen raskaana enkä voi lentää ensi viikolla."}]
    assert audit(tmp_path, "--fail-above", 0.5, rows=rows) == 1
    assert "missed in 1 record" in (tmp_path / "out/report.html").read_text()


def test_a_sample_keeps_to_its_budget_and_is_gated_by_its_interval(audit, tmp_path):
    assert audit(tmp_path, "--budget", 3, "--fail-above", 0.1, rows=rows_of("unseen")) == 1
    lines = lines_of(tmp_path / "out")
    assert sorted(str(line["untested"]) for line in lines) == ["None"] * 3 + ["not_drawn"] * 5
    assert "95% interval" in (tmp_path / "out/report.html").read_text()


def test_a_killed_audit_resumes_unless_its_input_changed(audit, tmp_path, monkeypatch):
    examine, seen, kills = Examiner.examine, [], {3, 7}

    def examine_until_killed(self, found):
        seen.append(found.record.id)
        if len(seen) in kills:
            raise KeyboardInterrupt
        return examine(self, found)

    monkeypatch.setattr(Examiner, "examine", examine_until_killed)
    rows = rows_of("learned")[:5]
    assert audit(tmp_path, rows=rows[::-1]) == 130
    assert audit(tmp_path, rows=rows) == 130
    with (tmp_path / "out/journal.jsonl").open("a") as journal:
        journal.write('{"version": 1, "aud')
    assert audit(tmp_path, rows=rows) == 0
    ids = [row["id"] for row in rows]
    assert seen[3:] == ids[:4] + ids[3:]
    assert [line["memorised"] for line in lines_of(tmp_path / "out")] == [True] * 5


def test_a_broken_or_unscored_record_keeps_its_line_and_is_an_error(
    audit, tmp_path, write_rows, write_scores, capsys
):
    rows = rows_of("learned-1")
    data = write_rows(tmp_path / "data.jsonl", rows)
    data.write_text("{broken\n" + data.read_text())
    scores = write_scores(tmp_path / "scores.jsonl", rows[:1])
    assert audit(tmp_path, "--scores", scores, rows=None) == 2
    lines = lines_of(tmp_path / "out")
    assert [line["memorised"] for line in lines] == [None, True, None]
    assert "data.jsonl:3 has no score" in lines[2]["error"]
    assert lines[2]["id"] not in lines[2]["error"]
    assert "data.jsonl:1" in capsys.readouterr().err


def test_values_past_a_records_limit_are_counted_as_untested(audit, tmp_path, monkeypatch):
    monkeypatch.setattr("unlearn_plugin.evaluation.memorisation.MOST_VALUES", 2)
    rng = random.Random(1)
    row = {"id": "table", "text": " ".join(f"SSN {_ssn(rng)}." for _ in range(3))}
    assert audit(tmp_path, rows=[row]) == 0
    outcomes = [value["outcome"] for value in lines_of(tmp_path / "out")[0]["values"]]
    assert outcomes == ["not_memorised", "not_memorised", "past_limit"]


def test_another_commands_files_are_never_replaced(audit, tmp_path, capsys):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/forget.jsonl").write_text("a request's records")
    assert audit(tmp_path) == 2
    assert "not written by an audit" in capsys.readouterr().err
    assert (tmp_path / "out/forget.jsonl").read_text() == "a request's records"
