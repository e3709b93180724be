"""Says how findings differ from a case in cases/."""

from tools.tagger.examples import read_cases

__all__ = ["attribute_faults", "read_cases", "span_faults"]


def attribute_faults(case, findings):
    found = {finding.attribute for finding in findings}
    needed = {attribute for mode, attribute, *_ in case.marks if mode != "?"}
    allowed = {attribute for _, attribute, *_ in case.marks}
    return [f"missed {a}" for a in sorted(needed - found)] + [
        f"false {a}" for a in sorted(found - allowed)
    ]


def span_faults(case, findings):
    faults = []
    for mode, attribute, field, start, end in case.marks:
        spans = [(f.start, f.end) for f in findings if (f.attribute, f.field) == (attribute, field)]
        overlaps = any(first < end and start < last for first, last in spans)
        if (mode == "" and (start, end) not in spans) or (mode == "~" and not overlaps):
            faults.append(f"span of {attribute}")
    return faults
