"""Says how findings differ from a case in cases/."""

from pathlib import Path

from pri_engine.detect.base import UNCOUNTED
from tools.tagger import examples

FOLDER = Path(__file__).with_name("cases")
TAUGHT = list(examples.read_cases(examples.TRAINING_CASES))


def read_cases(pattern="*"):
    return list(examples.read_cases(FOLDER, pattern))


def faults(case, findings):
    """Pairs of an attribute and what is wrong with it."""
    counted = [finding for finding in findings if finding.confidence > UNCOUNTED]
    found = {finding.attribute for finding in counted}
    needed = {attribute for mode, attribute, *_ in case.marks if mode != "?"}
    allowed = {attribute for _, attribute, *_ in case.marks}
    return [
        *((attribute, "missed") for attribute in sorted(needed - found)),
        *((attribute, "false") for attribute in sorted(found - allowed)),
        *((attribute, "span") for attribute in _misplaced(case, counted) if attribute in found),
    ]


def _misplaced(case, findings):
    for mode, attribute, field, start, end in case.marks:
        spans = [(f.start, f.end) for f in findings if (f.attribute, f.field) == (attribute, field)]
        overlaps = any(first < end and start < last for first, last in spans)
        if (mode == "" and (start, end) not in spans) or (mode == "~" and not overlaps):
            yield attribute
