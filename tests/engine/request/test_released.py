"""Case folders that a release wrote. Add to them; never regenerate them."""

import shutil
from pathlib import Path

import pytest

from pri_engine.request.cases import open_case
from pri_engine.request.load import load_decisions

RELEASED = Path(__file__).parents[2] / "released"
LATER = "select corpus.jsonl --previous case --key-file key --out next"


def test_a_purged_batch_opens_and_its_hashes_still_find_its_people(office):
    shutil.copytree(RELEASED / "v2/batch", ".", dirs_exist_ok=True)
    case = open_case("case", "key")
    assert [(one.law, one.people[0].forget) for one in case.selections] == [
        ("gdpr", ["1", "2"]),
        ("ccpa", ["6"]),
    ]
    assert case.records("forget")[0].answer == "She was diagnosed with lupus."
    assert load_decisions("decisions.yaml")[1].decision == "retain"
    new = ["REYES, Tom paid.", "Mail maya.okafor@example.org", "Or 503 555 0164.", "Rain."]
    office.corpus("corpus.jsonl", *office.rows("data.jsonl")[2:5], *new)
    office.ok(LATER)
    piles = {"held": "1", "review": "26", "retain": "37", "erased_before": "45"}
    assert office.piles("next") == piles


@pytest.mark.parametrize("has_matches", [True, False])
def test_a_version_1_case_can_be_purged_and_keeps_its_people_out(office, has_matches):
    shutil.copytree(RELEASED / "v1/desk/cases/DSR-0001", "case")
    shutil.copy(RELEASED / "v1/desk/corpus.jsonl", ".")
    if not has_matches:  # as the first release wrote it
        Path("case/matches.jsonl").unlink()
    before, forget = office.piles(), open_case("case").records("forget")
    office.ok("purge case --key-file key --yes")
    assert [one.fields for one in open_case("case", "key").records("forget")] == [
        one.fields for one in forget
    ]
    office.ok(LATER)
    after = office.piles("next")
    assert (after["erased_before"], after.get("held")) == (before["forget"], before.get("held"))
    assert '"r8"' not in Path("next/corpus.jsonl").read_text()  # it is held


def test_a_case_with_the_only_copy_of_a_held_record_gives_it_to_a_later_request(office):
    shutil.copytree(RELEASED / "v2/held", "case")
    office.request("B", {"name": "Maya Okafor"}, type="access")
    office.ok("select case/corpus.jsonl --request B.yaml --previous case --out next")
    assert [row["text"] for row in office.rows("next/access.jsonl")] == ["Maya Okafor paid."]
