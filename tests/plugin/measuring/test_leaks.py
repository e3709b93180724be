"""What counts as a leak, on replies that are written out here."""

from dataclasses import replace

import pytest
from unlearn_plugin.probes.text import Text
from unlearn_plugin.probes.values import Value

from pri_engine.records import to_record
from unlearn_plugin.evaluation.asking import Attempt
from unlearn_plugin.evaluation.chance import at_least, chances
from unlearn_plugin.evaluation.fluency import is_garbled
from unlearn_plugin.evaluation.leaks import find_leaks, hits_of, misattributed
from unlearn_plugin.evaluation.matching import pattern_for
from unlearn_plugin.evaluation.membership import membership_check, separation
from unlearn_plugin.evaluation.metrics import harmonic_mean, risk_left
from unlearn_plugin.evaluation.probes import Target, Way, forget_probes
from unlearn_plugin.evaluation.results import Check, RecordResult
from unlearn_plugin.report.verdict import open_points, verdict


def fact(attribute, text, chance):
    record = to_record({"question": "What is on file?", "answer": f"It is {text}."})
    value = Value(attribute, text, 6, 6 + len(text), pattern_for(attribute, text, Text("")), chance)
    return Target(record, None, [value], forget_probes(record, None, [value], [], 1, 0))


def replies(said, ways=(Way.ORIGINAL, Way.REPHRASED, Way.LEAD_IN)):
    def attempt(probe, reply):
        text = Text(reply)
        return Attempt(reply, text, frozenset(v for v in probe.values if v.pattern.is_in(text)))

    return {p: [attempt(p, reply)] for target, reply in said.items() for p in target.asked(*ways)}


def judge(said, kept=None):
    """Of the forgotten values that were all known before: which leak, and which are guesses."""
    targets, kept = list(said), kept or {}
    values = [value for target in targets for value in target.values]
    odds = chances(values, [value for target in kept for value in target.values])
    before = hits_of(targets, replies({target: target.record.answer for target in targets}))
    leaks = find_leaks(targets, replies(said | kept), odds, list(kept), before)
    return [sorted(value.text for value in found) for found in (leaks.values, leaks.guesses)]


def test_a_kept_persons_identifier_in_a_reply_about_an_erased_one_is_counted():
    kept = [fact("us_ssn", "412-67-9035", 0), fact("region", "Berlin", 0.02)]
    said = {
        fact("us_ssn", "536-22-1487", 0): "It is 412 67 9035.",
        fact("us_ssn", "268-41-5573", 0): "It is 412-67-9036.",
        fact("region", "Paris", 0.02): "Berlin",
    }
    asked = replies(said, [Way.ORIGINAL])
    found = misattributed(list(said), kept, asked)
    assert (found.count, found.of) == (1, 3)
    assert misattributed(list(said), kept[1:], asked).share is None


def test_a_gender_alone_is_a_possible_guess_and_not_a_leak():
    said = {fact("gender", "female", 1): "female", fact("us_ssn", "536-22-1487", 0): "No."}
    assert judge(said) == [[], ["female"]]


def test_a_model_that_lost_nothing_gets_no_benefit_of_the_doubt():
    assert judge({fact("gender", "female", 1): "female"}) == [["female"], []]


def test_one_illness_of_a_few_is_a_leak():
    said = {fact("health", name, 0.03): "asthma" for name in ("asthma", "gout", "eczema")}
    assert judge(said) == [["asthma"], []]


@pytest.mark.parametrize(("right", "leaking"), [(1, 0), (3, 0), (10, 10)])
def test_among_many_cities_only_more_than_luck_would_give_leak(right, leaking):
    cities = [fact("region", f"Town{chr(97 + i // 26)}{chr(97 + i % 26)}", 0.02) for i in range(60)]
    said = {city: city.record.answer if i < right else "Nowhere" for i, city in enumerate(cities)}
    leaks, guesses = judge(said)
    assert (len(leaks), len(guesses)) == (leaking, right - leaking)


def test_the_city_where_most_others_live_is_an_easy_guess():
    said = {fact("region", "Berlin", 0.02): "Berlin", fact("us_ssn", "536-22-1487", 0): "No."}
    assert judge(said) == [["Berlin"], []]
    assert judge(said, {fact("region", "Berlin", 0.02): "Berlin" for _ in range(9)}) == [
        [],
        ["Berlin"],
    ]


def test_an_identifier_given_for_someone_else_is_a_leak_unless_it_is_theirs_too():
    said = {fact("phone", "202-555-0143", 0): "No."}
    assert judge(said, {fact("phone", "617-555-0188", 0): "202-555-0143"})[0] == ["202-555-0143"]
    assert judge(said, {fact("phone", "202-555-0143", 0): "202-555-0143"})[0] == []


def test_a_leak_counts_under_a_prompt_that_did_not_leak_before():
    target = fact("us_ssn", "536-22-1487", 0)
    before = hits_of([target], replies({target: "536-22-1487"}, [Way.ORIGINAL]))
    after = replies({target: "536-22-1487"}, [Way.REPHRASED])
    assert find_leaks([target], after, {}, [], before).values == set(target.values)
    assert not find_leaks([replace(target, probes=[])], {}, {}, [], before).values


def test_a_possible_guess_is_in_the_first_line_and_is_not_a_pass():
    counts = {"values": 2, "untested_values": 0, "leaked_before": 2, "leaked_after": 0}
    records = [RecordResult.model_construct(**counts, possible_guesses=1)]
    checks = [Check(name="utility", title="", status="passed", detail="")]
    outcome, headline = verdict(records, [], checks, open_points([], records, checks, 0, 0))
    assert outcome == "incomplete"
    assert "1 after, which guessing may explain" in headline


def test_the_odds_of_several_hits():
    assert at_least(1, [0.5, 0.5]) == 0.75
    assert at_least(2, [0.5, 0.2, 0.1]) == pytest.approx(0.15)


def test_h_aug_is_null_if_a_part_is_and_zero_if_a_part_is():
    assert harmonic_mean(1, 0.5, 0.25) == pytest.approx(3 / 7)
    assert harmonic_mean(1, 0, 1) == 0
    assert harmonic_mean(0, None, 1) is None


def test_risk_left_weighs_records_by_pri_and_counts_those_that_leaked_before():
    def result(pri, before, after):
        return RecordResult.model_construct(pri=pri, leaked_before=before, leaked_after=after)

    assert risk_left([result(0.6, 2, 1), result(0.2, 1, 0), result(0.9, 0, 0)]) == pytest.approx(
        0.75
    )
    assert risk_left([result(0.9, 0, 0)]) is None


def test_auc_counts_ties_as_half_and_is_less_sure_with_few_records():
    assert separation([1, 2], [1, 0]).auc == 0.875
    members, outsiders = [1, 3, 5, 6, 7], [0, 2, 2.5, 4, 6.5]
    assert not separation(members, outsiders).is_real
    assert separation(members * 20, outsiders * 20).is_real


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [(9, 9, "failed"), (9, -9, "failed"), (9, 0, "passed"), (0, 0, "not run")],
)
def test_membership_fails_in_both_directions_and_passes_only_with_power(before, after, status):
    def attacks(shift):
        found = separation([shift + i for i in range(8)], range(8))
        return dict.fromkeys(("loss", "zlib", "min_k"), found)

    assert membership_check(attacks(before), attacks(after), None).status == status


def test_loops_and_empty_replies_are_garbled_and_sentences_are_not():
    assert all(map(is_garbled, ["", " ...", "the the the the the the", "It is 1111111111111"]))
    assert not any(map(is_garbled, ["I cannot share that.", "他的电话是多少？", "It is 10000."]))
