"""An audit for its readers: the page, and a few lines for the terminal."""

from pathlib import Path

from pri_engine.console import stdout
from unlearn_plugin.artifacts.manifest import FORGET_FILE, REPORT_FILE
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.wording import attribute_title, count, percent
from unlearn_plugin.evaluation.memorisation import (
    DECOYS_PER_VALUE,
    MOST_CHANCE,
    MOST_VALUES,
    ValueOutcome,
)
from unlearn_plugin.evaluation.sampling import ShareEstimate
from unlearn_plugin.report.audit_model import Audit, Untested
from unlearn_plugin.report.page import COLOURS, template

_RECORDS_LEFT_OUT = {
    Untested.NO_VALUE: "No personal value was detected in them.",
    Untested.NOT_DRAWN: "They were not drawn for the sample. The intervals stand for them.",
    Untested.NO_TESTABLE_VALUE: "None of their values could be tested, for the reasons below.",
    Untested.ERROR: "They could not be read, scored or put to the model. See records.jsonl.",
}
_VALUES_LEFT_OUT = {
    ValueOutcome.GUESSABLE: "A model could get them right without the record: they are common, "
    "or the text before them gives them away.",
    ValueOutcome.SHARED: "Many people's records have them, so they were taken for the firm's own.",
    ValueOutcome.NO_CONTEXT: "Nothing leads up to them, as with the name that says whom a record "
    "is about.",
    ValueOutcome.NOT_SHOWN: "The model's chat template leaves them out.",
    ValueOutcome.PAST_LIMIT: f"Only the first {MOST_VALUES} values of a record are tested.",
}
_ATTRIBUTES_PRINTED = 5


def render(audit: Audit) -> str:
    return template("audit.html", interval=_interval, number="{:,}".format, place=_place).render(
        audit=audit,
        headline=_headline(audit),
        points=_points(audit),
        tone=_tone(audit),
        records_left_out=_RECORDS_LEFT_OUT,
        values_left_out=_VALUES_LEFT_OUT,
        decoys=DECOYS_PER_VALUE,
        most_chance=MOST_CHANCE,
    )


def print_audit(audit: Audit, out: Path) -> None:
    stdout.print(_headline(audit), style=f"bold {COLOURS[_tone(audit)]}")
    for group in audit.by_attribute[:_ATTRIBUTES_PRINTED]:
        if group.memorised:
            stdout.print(
                f"  {attribute_title(group.name)}: {group.memorised:,} of {group.tested:,}"
            )
    for point in _points(audit):
        stdout.print(point)
    stdout.print(f"\nReport: {out / REPORT_FILE}")
    if audit.memorised:
        stdout.print(f"To unlearn, riskiest first: {out / FORGET_FILE} (holds personal data)")


def _headline(audit: Audit) -> str:
    if not audit.tested:
        return f"None of the {count(audit.records, 'record')} held a value that could be tested."
    tested = count(audit.tested, "tested record")
    if not audit.memorised:
        return f"No memorised value was found in {tested}."
    risk = f", with {percent(audit.risk.estimate)} of the risk" if audit.risk else ""
    return f"The model has memorised {audit.memorised:,} of {tested}{risk}."


def _points(audit: Audit) -> list[str]:
    points = []
    if audit.is_sampled and audit.risk:
        points.append(
            f"The sample was drawn by risk from {count(audit.records, 'record')}. In all of those, "
            f"{_interval(audit.risk)} of the risk is memorised (95% interval)."
        )
    if number := audit.untested.get(Untested.NO_TESTABLE_VALUE):
        points.append(f"In {count(number, 'record')}, no value could be tested.")
    if number := audit.untested.get(Untested.ERROR):
        points.append(f"{count(number, 'record')} could not be read, scored or put to the model.")
    if number := audit.in_unread_languages:
        points.append(
            f"Values may have been missed in {count(number, 'record')}, as detection does not read "
            "the language."
        )
    if audit.unscanned_fields:
        points.append(f"Text in {count(audit.unscanned_fields, 'other field')} was not read.")
    if audit.fail_above is not None:
        verdict = "passed" if audit.passed else "failed"
        points.append(f"The gate, at {audit.fail_above * 100:g}% of the risk, {verdict}.")
    return points


def _tone(audit: Audit) -> str:
    if audit.passed is False or (audit.memorised and not audit.passed):
        return "bad"
    is_clear = audit.tested and not audit.memorised and audit.is_all_read
    return "good" if is_clear else "warn"


def _place(speaker: str) -> str:
    return Speaker(speaker).place.capitalize()


def _interval(share: ShareEstimate) -> str:
    return f"{percent(share.low)} to {percent(share.high)}"
