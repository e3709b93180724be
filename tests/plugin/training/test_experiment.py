from statistics import fmean

import pytest

from benchmarks.twin import tables as twin
from benchmarks.unlearning import tables as grid
from benchmarks.unlearning.arms import ARMS
from benchmarks.unlearning.corpus import Corpus, records


@pytest.fixture(scope="module")
def corpus():
    return Corpus(400)


@pytest.mark.parametrize(("name", "tables"), [("paper-grid.md", grid), ("experiment.md", twin)])
def test_the_docs_tables_are_those_of_the_raw_results(name, tables):
    page = (grid.DOCS / name).read_text()
    assert tables.filled(page) == page


def test_tuning_and_reporting_share_no_person_and_no_question(corpus):
    sides = (corpus.tuning, corpus.reported)
    groups = [corpus.retain, *(g for s in sides for g in (records(s.candidates), s.others))]
    people = [{record.row["subject"] for record in group} for group in groups]
    assert all(people)
    assert sum(map(len, people)) == len(set().union(*people))
    assert {r.id for r in corpus.tuning.utility}.isdisjoint(r.id for r in corpus.reported.utility)


def test_the_controls_keep_the_mean_weight(corpus):
    forget = records([corpus.forget(corpus.reported, 10, seed=0)])
    true, uniform, shuffled = (
        [score.pri for score in ARMS[f"npo-{weights}"].scores(forget, corpus.scores, 0).values()]
        for weights in ("pri", "uniform", "shuffled")
    )
    assert uniform == [fmean(true)] * len(true)
    assert shuffled != true
    assert sorted(shuffled) == sorted(true)
