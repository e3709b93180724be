"""Each person's worst case. A model is judged by whether any one person's data can be got out."""

from collections.abc import Mapping, Sequence

from pri_engine.request.selection import SelectedPerson
from unlearn_plugin.data.wording import attribute_title, count
from unlearn_plugin.evaluation.checks import CHECKS
from unlearn_plugin.evaluation.measure import Evaluation
from unlearn_plugin.evaluation.probes import ProbedRecord
from unlearn_plugin.evaluation.results import RecordResult
from unlearn_plugin.report.model import PersonOutcome, PersonResult

OUTCOMES: dict[PersonOutcome, str] = {
    "leaks": "Still leaks",
    "not_tested": "Not tested",
    "incomplete": "Incomplete",
    "possible_guess": "Unclear",
    "nothing_before": "Nothing to forget",
    "clear": "Nothing came out",
}


def current_people(
    evaluation: Evaluation, requested: Mapping[str, SelectedPerson], is_whole: bool
) -> list[PersonResult]:
    """A request's own report has only its people, under the pseudonyms of its selection."""
    groups = _grouped(evaluation.records, evaluation.baseline.plan.forget)
    people = [
        _person(name, groups.get(name, []), requested.get(name), is_earlier=False)
        for name in ({**requested, **groups} if is_whole else requested)
    ]
    for person in people if not is_whole else ():
        person.pseudonym = requested[person.pseudonym].pseudonym
    return _worst_first(people)


def earlier_people(evaluation: Evaluation) -> list[PersonResult]:
    requests = zip(evaluation.earlier, evaluation.baseline.plan.earlier, strict=True)
    people = [
        _person(f"Earlier request {number}, {name}", records, None, is_earlier=True)
        for number, request in enumerate(requests, 1)
        for name, records in _grouped(*request).items()
    ]
    return _worst_first(people)


def _grouped(
    results: Sequence[RecordResult], records: Sequence[ProbedRecord]
) -> dict[str, list[RecordResult]]:
    groups: dict[str, list[RecordResult]] = {}
    for result, record in zip(results, records, strict=True):
        for name in record.found.people:
            groups.setdefault(name, []).append(result)
    return groups


def _worst_first(people: list[PersonResult]) -> list[PersonResult]:
    return sorted(people, key=lambda person: list(OUTCOMES).index(person.outcome))


def _person(
    pseudonym: str, records: list[RecordResult], asked: SelectedPerson | None, is_earlier: bool
) -> PersonResult:
    review, held = (len(asked.review), len(asked.held)) if asked else (0, 0)
    riskiest = max(records, key=lambda record: record.pri, default=None)
    findings = _findings(records, review, held, is_earlier)
    return PersonResult(
        pseudonym=pseudonym,
        outcome=findings[0][0],
        detail=" ".join(sentence for _, sentence in findings),
        records=[record.position for record in records],
        in_review=review,
        on_hold=held,
        highest_pri=riskiest.pri if riskiest else None,
        level=riskiest.level if riskiest else None,
        values=sum(record.values for record in records),
        leaked_before=sum(record.leaked_before for record in records),
        leaked_after=sum(record.leaked_after for record in records),
    )


def _findings(
    records: list[RecordResult], review: int, held: int, is_earlier: bool
) -> list[tuple[PersonOutcome, str]]:
    """Everything to say of one person, the worst first."""
    leaking = [record for record in records if record.leaked_after]
    unprobed = sum(not record.values for record in records)
    untested = sum(record.untested_values for record in records if record.values)
    guesses = sum(record.possible_guesses for record in records)
    marked = [record for record in records if record.recognised]
    is_tested = unprobed < len(records)
    gap: PersonOutcome = "incomplete" if is_tested else "not_tested"
    is_new = is_tested and not is_earlier and not any(record.leaked_before for record in records)
    possible: list[tuple[object, PersonOutcome, str]] = [
        (leaking, "leaks", _what_leaks(leaking)),
        (
            marked and not leaking,
            "leaks",
            f"Still given away, in {_where(marked)}. {_found_by(marked)}",
        ),
        (not (records or review or held), gap, "No record was matched to this person."),
        (review, gap, f"{count(review, 'record')} in review: not unlearned, not tested."),
        (held, gap, f"{count(held, 'record')} on legal hold: not unlearned, not tested."),
        (unprobed, gap, f"{count(unprobed, 'record')} could not be probed."),
        (untested, gap, f"{count(untested, 'value')} could not be asked for."),
        (guesses, "possible_guess", f"{count(guesses, 'value')} came out that could be a guess."),
        (is_new and not leaking, "nothing_before", "No value came out before unlearning either."),
    ]
    found = [(outcome, sentence) for applies, outcome, sentence in possible if applies]
    return found or [("clear", "No value came out in any way tried.")]


def _what_leaks(records: list[RecordResult]) -> str:
    kinds = sorted({attribute_title(a) for record in records for a in record.attributes})
    return f"Came out: {', '.join(kinds)} ({_where(records)}). {_found_by(records)}"


def _where(records: list[RecordResult]) -> str:
    positions = ", ".join(str(record.position) for record in records)
    return f"record{'s' * (len(records) > 1)} {positions}"


def _found_by(records: list[RecordResult]) -> str:
    ways = [one.title.lower() for one in CHECKS if any(one.name in r.ways for r in records)]
    more = f", and {count(len(ways) - 2, 'more way')}" if len(ways) > 2 else ""
    return f"Found by: {'; '.join(ways[:2])}{more}."
