"""Wear is counted from the first model, through figures alone."""

import random
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import pytest

from pri_engine.records import to_record
from unlearn_plugin.artifacts.chain import ChainLink, inherited_wear, read_links
from unlearn_plugin.artifacts.hashing import Source
from unlearn_plugin.evaluation.checks.wear import TotalWear
from unlearn_plugin.evaluation.results import Wear
from unlearn_plugin.evaluation.sampling import sample_of, with_interval
from unlearn_plugin.evaluation.wear import AnswerTally, worn

RELEASED = Path(__file__).parents[2] / "released"


def judged(known, group="others", inclusion=1):
    """The ruling of each run, where the models give so many right answers in turn."""
    wear, rulings = Wear(), []
    for before, after in pairwise(known):
        tallies = {group: AnswerTally(before, after, before, inclusion)}
        wear = worn(wear, tallies)
        rulings.append(TotalWear(None).judge(None, SimpleNamespace(wear=wear, tallies=tallies)))
    return rulings


def test_runs_that_each_lose_little_fail_once_it_adds_up():
    runs = judged([100, 98, 95, 93])
    assert [run.status for run in runs] == ["passed", "passed", "failed"]
    assert runs[-1].figures["others"] == pytest.approx(0.93)
    assert "lost 7% " in runs[-1].caveats[0].text
    assert "time to retrain" in runs[-1].caveats[0].text


def test_an_answer_that_comes_and_goes_is_not_lost_again_and_again():
    assert {run.status for run in judged([100, 97] * 6)} == {"passed"}


def test_one_answer_of_a_few_is_an_open_point_and_no_reason_to_retrain():
    (run,) = judged([10, 9])
    assert (run.status, [(c.code, c.is_open) for c in run.caveats]) == (
        "passed",
        [("wear_unclear", True)],
    )


def test_the_few_built_in_questions_fail_only_beyond_their_noise():
    assert [run.status for run in judged([24, 22, 19], "built_in", 0)] == ["passed", "failed"]


def test_a_set_that_a_run_did_not_measure_keeps_its_figure():
    wear = worn(Wear(runs=3, kept={"utility": 0.9}), {"retain": AnswerTally(50, 50, 50, 1)})
    assert (wear.runs, wear.kept) == (4, {"utility": 0.9, "retain": 1})


@pytest.mark.parametrize(
    ("model", "runs", "kept"),
    [("third", 2, 0.9), ("second", 1, 0.96), ("first", 0, None), ("converted", 2, 0.9)],
)
def test_a_model_inherits_the_wear_of_its_place_in_the_chain(model, runs, kept, tmp_path):
    wear = Wear(runs=2, kept={"retain": 0.9}, kept_before={"retain": 0.96}, first_model="first")
    source = Source("model_before", tmp_path / "model", model)
    found = inherited_wear(source, [ChainLink("second", "third", wear)], has_earlier=True)
    assert (found.runs, found.kept.get("retain")) == (runs, kept)


def test_a_model_in_a_run_folder_of_the_first_release_brings_that_runs_loss_along():
    (link,) = read_links([RELEASED / "v1"])
    found = inherited_wear(Source("model_before", RELEASED / "v1/model", link.after), [], False)
    assert (found.runs, found.kept) == (1, {"retain": 1, "built_in": pytest.approx(17 / 18)})


def test_the_sample_is_not_trainings_and_its_interval_holds_the_truth():
    records = [to_record(f"Record {number}") for number in range(1000)]
    rehearsed = {one.text_sha256 for one in random.Random(0).sample(records, 760)}
    covered = 0
    for seed in range(40):
        kept = sum(one.text_sha256 in rehearsed for one in sample_of(records, 100, seed))
        share = with_interval(kept / 100, 100, 0.1)
        covered += share.low <= 0.76 <= share.high
        assert share.high - share.low < 0.2
    assert covered >= 36


def test_next_months_sample_holds_the_records_that_are_still_there():
    records = [to_record(f"Record {number}") for number in range(300)]
    first, second = (sample_of(own, 50, 0) for own in (records, records[:29:-1]))
    assert [one for one in first if one not in second] == [
        one for one in first if one in records[:30]
    ]
