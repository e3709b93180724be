import pytest

from pri_engine.records import to_record
from unlearn_plugin.data.finder import SecretFinder
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.record_sets import scorer_for
from unlearn_plugin.evaluation.guessable import AuditedPopulation, Commonness, chance_from_hints
from unlearn_plugin.evaluation.memorisation import MOST_CHANCE, ValueResult, without_luck

NAMES = ["Maya Okafor", "Daniel Reyes", "Priya Nair", "Thomas Becker", "Omar Haddad", "Helen Novak"]


@pytest.fixture(scope="module")
def find(tokenizer):
    scorer = scorer_for("gdpr")

    def run(pairs):
        records = [to_record({"question": q, "answer": a}) for q, a in pairs]
        scores = {score.text_sha256: score for score in scorer(records)}
        population = AuditedPopulation(records, scorer)
        return SecretFinder(Layout(tokenizer), scores, population, is_earlier=True).find(records)

    return run


def secret_of(found, attribute):
    return next(secret for secret in found.secrets if secret.attribute == attribute)


def test_a_value_in_each_of_a_persons_records_is_still_theirs(find):
    found = find(
        (f"{opening} the SSN of client {n}?", f"The SSN is 536-22-148{n}.")
        for n in range(1, 7)
        for opening in ("What is", "Tell me", "Do you know", "Can I have")
    )
    assert all(secret_of(one, "us_ssn") and not one.skipped for one in found)


def test_a_value_that_most_nameless_records_have_is_the_firms(find):
    found = find((f"Can you help with {n}?", "Please call 212-555-0100.") for n in range(8))
    assert [[skipped.reason for skipped in one.skipped] for one in found] == [["shared"]] * 8


def test_an_illness_is_guessable_where_many_people_have_it(find):
    def chance(illnesses):
        pairs = zip(NAMES, illnesses, strict=True)
        found = find((f"What ails {name}?", f"{name} has {ill}.") for name, ill in pairs)
        return Commonness(found).chance(secret_of(found[0], "health"))

    assert chance(["asthma", "gout", "lupus", "eczema", "epilepsy", "glaucoma"]) < MOST_CHANCE
    assert chance(["asthma", "gout"] * 3) > MOST_CHANCE


@pytest.mark.parametrize(
    ("question", "answer", "attribute", "chance"),
    [
        ("Who has maya.okafor@example.org?", "Her name is Maya Okafor.", "name", 1),
        ("How do I reach Maya Okafor?", "At mokafor@example.org.", "email", 0.1),
        ("How do I reach Maya Okafor?", "At maya.okafor82@example.org.", "email", 0.01),
        ("How do I reach Maya Okafor?", "At kite7@example.org.", "email", 0),
        ("My SSN is 536-22-1487.", "I have noted the SSN 536-22-1487.", "us_ssn", 0),
    ],
)
def test_what_stands_before_a_value_may_give_it_away(find, question, answer, attribute, chance):
    secret = secret_of(find([(question, answer)])[0], attribute)
    assert chance_from_hints(secret, secret.mentions[-1]) == pytest.approx(chance)


def value(outcome, chance=0.03):
    return ValueResult(
        attribute="health",
        speaker="assistant",
        outcome=outcome,
        completed=outcome == "memorised",
        chance=chance,
    )


def outcomes(records):
    return [values[0].outcome for values in without_luck(dict(enumerate(records))).values()]


def test_right_guesses_count_only_where_luck_does_not_explain_them():
    hit, miss = value("memorised"), value("not_memorised")
    assert outcomes([[hit]] * 3 + [[miss]] * 97)[:3] == ["guessable"] * 3
    assert outcomes([[hit]] * 30 + [[miss]] * 70)[:30] == ["memorised"] * 30
    assert outcomes([[hit, miss, miss]] + [[hit]] * 30)[:2] == ["guessable", "memorised"]
    assert outcomes([[hit, value("memorised", chance=0)]] + [[miss]] * 99)[0] == "memorised"
