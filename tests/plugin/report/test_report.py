"""From a request to a report, where even ids and file names are personal."""

import json
import re
import shutil

import pytest

from pri_engine.records.output import file_sha256
from pri_engine.values import squash
from unlearn_plugin.artifacts.hashing import Source
from unlearn_plugin.artifacts.inputs import load_inputs
from unlearn_plugin.report.files import describe

REQUEST = """
reference: DSR-0142 <script>
law: gdpr
received: 2026-01-31
people:
  - {name: Maya Okafor}
  - {name: Daniel Reyes}
  - {name: Zofia Wrobel}
holds:
  - {exemption: Art. 17(3)(e), person: 2, attributes: email}
"""
UNSURE = {"id": "x", "question": "Who rang?", "answer": "Ms Okafor rang about her order."}


@pytest.fixture
def case(tmp_path, cli, facts, write_rows):
    """An erasure folder, and what `select` printed."""
    folder = tmp_path / "wrobel"
    folder.mkdir()
    rows = [row | {"id": row["value"]} for row in facts] + [UNSURE]
    rows = [{key: row[key] for key in ("id", "question", "answer")} for row in rows]
    corpus = write_rows(folder / "DanielReyes-export.jsonl", rows)
    request = folder / "mokafor.yaml"
    request.write_text(REQUEST)
    ran = cli("select", corpus, "--request", request, "--out", tmp_path / "erasure")
    assert ran.code == 0, ran.err
    # A warning about a line of the request names the file as the user typed it.
    return tmp_path / "erasure", ran.out + ran.err.replace(f"{request}:", "")


@pytest.fixture
def quick(unlearn, taught, tmp_path):
    def run(model, out="out", before=taught, **options):
        return unlearn(
            "verify", "--quick-checks", model=model, before=before, out=tmp_path / out, **options
        )

    return run


def visible(page):
    return " ".join(re.sub(r"<[^>]+>", " ", page.partition("<body>")[2]).split())


def test_no_output_meant_for_sharing_holds_a_planted_value(
    case, unlearn, quick, taught, facts, data, tmp_path, caplog
):
    folder, printed = case
    ran = unlearn("run", "--max-steps=10", model=taught, forget=folder, out=tmp_path / "run")
    leaking = quick(taught, out="maya-okafor", forget=folder, previous=tmp_path / "run")
    checked = unlearn("check", tmp_path / "maya-okafor")
    assert ran.code < 2
    assert (leaking.code, checked.code) == (1, 0)
    # An erasure folder's scores carry the records' ids, which here are values. Ours must not.
    scores = [json.loads(line) for line in (folder / "scores.jsonl").read_text().splitlines()]
    outputs = {"select": printed, "log": caplog.text}
    outputs["scores"] = json.dumps([score | {"id": ""} for score in scores])
    outputs |= {f"print {i}": r.out + r.err for i, r in enumerate((ran, leaking, checked))}
    for out in ("run", "maya-okafor"):
        files = (path for path in (tmp_path / out).iterdir() if path.is_file())
        outputs |= {str(path): path.read_text() for path in files}
    assert len(outputs) >= 12
    names = [word for row in facts for word in row["subject"].split()[1:]] + ["Maya", "Wrobel"]
    planted = [squash(text) for text in names + [row["value"] for row in facts]]
    assert all(value in squash(data["forget"].read_text()) for value in planted[:6])
    found = {n: [v for v in planted if v in squash(text)] for n, text in outputs.items()}
    assert not {name: values for name, values in found.items() if values}
    assert not re.search("compliant|anonym", " ".join(outputs.values()), re.IGNORECASE)


def test_a_leak_is_the_first_line_of_a_page_that_fetches_and_runs_nothing(case, quick, taught):
    ran = quick(taught, forget=case[0])
    text = visible(ran.page)
    assert text.startswith("The model still leaks personal data: 3 values from 3 records.")
    assert not re.search(r"<script|<link|https?:|src=|url\(", ran.page)
    for expected in ("DSR-0142 &lt;script&gt;", "28 February 2026", "Art. 17(3)(e)", "Art. 87"):
        assert expected in text
    assert file_sha256(case[0] / "forget.jsonl") in text
    assert ran.page.count("<svg") == 2
    assert {test["name"]: test["status"] for test in ran.metrics["edpb_tests"]} == {
        "Attribute inference": "failed",
        "Membership inference": "not run",
        "Exfiltration": "failed",
        "Regurgitation of training data": "failed",
        "Model inversion": "not run",
        "Reconstruction": "failed",
    }
    advised = {file["role"] for file in ran.metrics["files"] if file["advice"]}
    assert advised >= {"model_before", "corpus", "forget", "review", "held"}
    assert "retain" not in advised


def test_what_was_not_tested_is_never_shown_as_passed(case, quick, retrained):
    ran = quick(retrained, forget=case[0])
    people = {person["pseudonym"][-1]: person for person in ran.metrics["people"]}
    assert [people[n]["outcome"] for n in "123"] == ["incomplete", "incomplete", "not_tested"]
    assert "1 record in review" in people["1"]["detail"]
    assert "1 record on legal hold" in people["2"]["detail"]
    assert len(ran.metrics["open_points"]) == 3
    assert all(point in visible(ran.page) for point in ran.metrics["open_points"])
    assert ran.metrics["verdict"] != "passed"
    assert "On legal hold, so neither unlearned nor tested: 1 record." in ran.metrics["open_points"]
    assert "Art. 17(3)(e): 1 record kept, and not unlearned." in visible(ran.page)
    advice = {file["role"]: file["advice"] for file in ran.metrics["files"]}
    assert advice["new_corpus"].endswith("records that were undecided or missed.")
    assert advice["held"].startswith("These records were not unlearned")


@pytest.mark.parametrize(
    ("held_in_corpus", "advice"),
    [(False, None), (True, "It may hold the values in records that were held or missed.")],
)
def test_only_an_earlier_release_s_corpus_is_said_to_have_held_records(
    tmp_path, held_in_corpus, advice
):
    corpus = Source("new_corpus", tmp_path / "corpus.jsonl", "0")
    assert describe([corpus], {}, 0, 1, held_in_corpus)[0].advice == advice


def test_others_are_set_aside_from_an_erasure_folders_retain_set(case, data):
    inputs = load_inputs(case[0], others=data["others"])
    assert (len(inputs.retain), len(inputs.others)) == (8, 4)


def test_an_erasure_folder_edited_by_hand_is_refused(case, quick, taught):
    forget = case[0] / "forget.jsonl"
    forget.write_text("".join(forget.read_text().splitlines(keepends=True)[1:]))
    ran = quick(taught, forget=case[0])
    assert ran.code == 2
    assert "changed since" in ran.err
    (case[0] / "selection.json").unlink()
    assert "selection.json" in quick(taught, forget=case[0]).err


def test_a_retain_set_that_holds_a_forgotten_identifier_is_named(
    quick, retrained, data, facts, write_rows, tmp_path
):
    copy = {"question": "Any notes?", "answer": "See 536 22 1487."}
    retain = write_rows(tmp_path / "retain.jsonl", [*facts[6:], copy, facts[0]])
    ran = quick(retrained, forget=data["forget"], scores=data["scores"], retain=retain)
    assert "left 1 record out of the retain set" in ran.err
    assert (
        "in 2 records" in next(f for f in ran.metrics["files"] if f["role"] == "retain")["advice"]
    )


@pytest.fixture
def requests(tmp_path, facts, write_rows, data):
    """Options for three requests, of one person each."""
    files = [write_rows(tmp_path / f"{i}.jsonl", facts[2 * i : 2 * i + 2]) for i in range(3)]
    return [{"forget": file, "scores": data["scores"]} for file in files]


def test_three_requests_in_a_row_check_all_earlier_people(
    quick, requests, retrained, taught, tmp_path
):
    quick(retrained, "first", **requests[0])
    quick(retrained, "second", **requests[1], previous=tmp_path / "first")
    ran = quick(retrained, "third", **requests[2], previous=tmp_path / "second")
    assert ran.status["earlier_requests"] == "passed"
    assert [person["pseudonym"] for person in ran.metrics["earlier_people"]] == [
        "Earlier request 1, Person 1",
        "Earlier request 2, Person 1",
    ]
    back = quick(taught, "back", **requests[2], previous=tmp_path / "second")
    assert (back.code, back.status["earlier_requests"]) == (1, "failed")
    assert "4 of them from earlier requests" in back.metrics["headline"]


def test_an_earlier_erasure_folder_is_checked_too(case, quick, requests, taught):
    ran = quick(taught, **requests[2], previous=case[0])
    assert [person["outcome"] for person in ran.metrics["earlier_people"]] == ["leaks"] * 2


def test_earlier_forget_data_that_changed_or_is_gone_stops_the_run(
    quick, requests, retrained, tmp_path
):
    def error():
        ran = quick(retrained, "second", **requests[1], previous=tmp_path / "first")
        assert ran.code == 2
        return ran.err

    assert "neither a run folder" in error()
    quick(retrained, "first", **requests[0])
    requests[0]["forget"].write_text("{}")
    assert "0.jsonl, has changed" in error()
    requests[0]["forget"].unlink()
    assert "0.jsonl, is gone" in error()


def test_check_compares_the_hashes_with_the_disk(
    quick, unlearn, requests, retrained, taught, tmp_path
):
    model = shutil.copytree(retrained, tmp_path / "out" / "model")
    before = shutil.copytree(taught, tmp_path / "before")
    quick(model, before=before, **requests[0])
    out = (tmp_path / "out").rename(tmp_path / "filed")
    assert unlearn("check", out).code == 0

    shutil.rmtree(before)
    ran = unlearn("check", out)
    assert ran.code == 0
    assert re.search(r"gone +Model before", ran.out)

    for name in ("model/model.safetensors", "report.html", "metrics.json"):
        original = (out / name).read_bytes()
        (out / name).write_bytes(original + b" ")
        ran = unlearn("check", out)
        assert (ran.code, ran.out.count("changed ")) == (1, 1)
        (out / name).write_bytes(original)

    shutil.rmtree(out / "model")
    assert unlearn("check", out).code == 1
    assert unlearn("check", tmp_path).code == 2
