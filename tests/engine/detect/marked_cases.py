"""Reads the cases in cases/, and says how findings differ from one."""

import re
from pathlib import Path
from typing import NamedTuple

MARK = re.compile(r"\[\[([~?]?)(\w+):(.*?)\]\](?!\])", re.DOTALL)


class Case(NamedTuple):
    id: str
    fields: dict
    marks: list  # of (mode, attribute, field, start, end)


def read_cases(pattern="*"):
    for path in sorted((Path(__file__).parent / "cases").glob(f"{pattern}.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if line and not line.startswith("#"):
                yield parse_case(line, f"{path.stem}:{number}")


def parse_case(line, name=""):
    line = line.replace("↵", "\n")
    if line.startswith("@"):
        marked = dict(part.split("=", 1) for part in re.split(r" @(?=[\w.]+=)", line[1:]))
    elif " ⇒ " in line:
        marked = dict(zip(("question", "answer"), line.split(" ⇒ "), strict=True))
    else:
        marked = {"text": line}
    marks = []
    for field, text in marked.items():
        for mark in MARK.finditer(text):
            start = len(MARK.sub(r"\3", text[: mark.start()]))
            marks.append((mark[1], mark[2], field, start, start + len(mark[3])))
    return Case(name, {field: MARK.sub(r"\3", text) for field, text in marked.items()}, marks)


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
