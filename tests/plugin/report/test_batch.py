"""A batch's reports, and later runs once its case is purged."""

import json
import shutil

import pytest

from pri_engine import InputError
from pri_engine.request import select
from pri_engine.request.copies import read_copies
from pri_engine.request.purge import purge
from pri_engine.values import squash
from unlearn_plugin.artifacts.inputs import load_inputs
from unlearn_plugin.commands.verify import Measuring, verify_models

REQUESTS = {
    "DSR-A": "law: gdpr\npeople: [{name: Maya Okafor}, {name: Daniel Reyes}]",
    "DSR-B": "law: ccpa\npeople: [{name: Thomas Becker}]\n"
    "holds: [{exemption: 1798.105(d)(8), attributes: email}]",
}


@pytest.fixture(scope="module")
def verify(taught):
    return lambda model, inputs, out: verify_models(
        str(taught), str(model), inputs, out, Measuring("core")
    )


@pytest.fixture(scope="module")
def month(tmp_path_factory, facts, write_rows, verify, retrained):
    """A case of two requests, and a model that has forgotten the first one's people alone."""
    root = tmp_path_factory.mktemp("month")
    rows = [{key: row[key] for key in ("id", "question", "answer")} for row in facts]
    del rows[4:6]  # next month's
    files = [root / f"{reference}.yaml" for reference in REQUESTS]
    for file, (reference, rest) in zip(files, REQUESTS.items(), strict=True):
        file.write_text(f"reference: {reference}\nreceived: 2026-01-31\n{rest}\n")
    select(write_rows(root / "corpus.jsonl", rows), files, root / "case")
    verify(retrained, load_inputs(root / "case"), root / "run")
    (root / "key").write_text("a long secret")
    return root.rename(root.with_name("filed"))  # so that a copy cannot find the original


@pytest.fixture
def purged(month, tmp_path):
    root = shutil.copytree(month, tmp_path / "month")
    purge(root / "case", root / "key")
    return root


@pytest.fixture
def next_month(facts, write_rows, data, tmp_path):
    forget = write_rows(tmp_path / "next.jsonl", facts[4:6])
    return lambda run, **more: load_inputs(forget, scores=data["scores"], previous=[run], **more)


def report_in(folder):
    return json.loads((folder / "metrics.json").read_text())


def test_each_request_has_its_own_verdict_and_sees_nothing_of_the_other(month):
    whole = report_in(month / "run")
    assert (whole["verdict"], whole["request"]) == ("leaks", None)
    assert [(one["reference"], one["verdict"]) for one in whole["requests"]] == [
        ("DSR-A", "incomplete"),
        ("DSR-B", "leaks"),
    ]
    folders = [month / "run" / one["folder"] for one in whole["requests"]]
    first, second = map(report_in, folders)
    assert [caveat["code"] for caveat in first["caveats"]] == ["run_failed"]
    assert [caveat["code"] for caveat in second["caveats"]] == ["on_hold"]
    assert [first["accuracy"], second["accuracy"]] == [1, 0]
    assert [len(first["records"]), len(second["records"])] == [4, 1]
    people = [[person["pseudonym"] for person in one["people"]] for one in (first, second)]
    assert people == [["Person 1", "Person 2"], ["Person 1"]]
    for report, law in ((first, "gdpr"), (second, "ccpa")):
        assert [report["request"]["law"], *(one["name"] for one in report["policies"])] == [law] * 2
    for folder, others in zip(folders, (("DSR-B", "1798", "ccpa"), ("DSR-A", "gdpr")), strict=True):
        text = "".join(path.read_text() for path in folder.iterdir())
        assert not [word for word in (*others, "Request 1", "Request 2") if word in text]
    assert [copy.passed for copy in read_copies(month / "case") if copy.kind == "run"] == [False]


def test_with_the_key_purged_people_are_tested_again_and_never_written(
    purged, next_month, verify, taught, facts
):
    inputs = next_month(purged / "run", key_file=purged / "key")
    report = verify(taught, inputs, purged / "later")
    assert [(one.pseudonym, one.outcome) for one in report.earlier_people] == [
        ("Earlier request 1, Request 1, Person 1", "leaks"),
        ("Earlier request 1, Request 1, Person 2", "leaks"),
        ("Earlier request 1, Request 2, Person 1", "leaks"),
    ]
    ours = (p for name in ("run", "later") for p in (purged / name).rglob("*") if p.is_file())
    written = squash("".join(path.read_text() for path in ours))
    assert not [row for row in facts if squash(row["value"]) in written]


def test_a_wrong_key_is_an_error(purged, next_month):
    (purged / "other").write_text("another secret")
    with pytest.raises(InputError, match="wrong key"):
        next_month(purged / "run", key_file=purged / "other")


def test_without_the_sealed_copy_the_report_says_who_was_not_tested_again(
    purged, next_month, verify, retrained
):
    inputs = next_month(purged / "run")
    assert "Give --key-file" in inputs.warnings[-1]
    report = verify(retrained, inputs, purged / "later")
    assert report.verdict == "incomplete"
    assert "3 people of earlier requests were not tested again" in report.headline

    # The run without the key has not lost them for later ones.
    assert len(next_month(purged / "later", key_file=purged / "key").earlier_records) == 5
    purge(purged / "case", purged / "key", final=True, reason="retrained")
    inputs = next_month(purged / "later", key_file=purged / "key")
    assert (inputs.previous, [one.unread_people for one in inputs.unread]) == ([], [3])
