"""Reads a scalar as the type that is wanted, never as the type that YAML would guess."""

import math
import re
from collections.abc import Callable
from datetime import date

import yaml

from pri_engine.yamlfile.syntax import BACKSLASH_FIX, CURLY_QUOTES, STRAIGHT_QUOTES_FIX

_NUMBER = re.compile(r"[+-]?(\d{1,20}(\.\d{0,30})?|\.\d{1,30})([eE][+-]?\d{1,3})?", re.ASCII)
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


class Slip(Exception):
    """A scalar that cannot be used. Only `tailored_fix` may repeat any of the file's text."""

    def __init__(self, message: str, fix: str, tailored_fix: str | None = None) -> None:
        self.message, self.fix, self.tailored_fix = message, fix, tailored_fix


def typed_text(node: yaml.ScalarNode) -> str:
    """The text that was meant, or a Slip where quoting has changed it."""
    text: str = node.value
    if node.style is None and len(text) > 1 and {text[0], text[-1]} <= set(CURLY_QUOTES + "'\""):
        raise Slip("is in curly quotes, which would become part of it", STRAIGHT_QUOTES_FIX)
    end = node.end_mark.pointer
    if node.style is None and re.match(r" #[\d\\]", (node.end_mark.buffer or "")[end : end + 3]):
        raise Slip("ends at the #, which starts a comment", "put the whole text in single quotes")
    if node.style != '"':
        return text
    source = (node.start_mark.buffer or "")[node.start_mark.pointer : node.end_mark.pointer]
    if set(re.findall(r"\\(.)", source)) - set('\\"/ nrtxuU'):
        raise Slip("has a backslash inside double quotes, which changes it", BACKSLASH_FIX)
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", text.replace("\r", "")):
        raise Slip("has an escape for a control character", BACKSLASH_FIX)
    try:  # JSON writes a character beyond the first plane as two escapes
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        raise Slip("has an escape that is not a character", "type the character itself") from None


def _number(text: str) -> float:
    if _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    fix = "write digits with a decimal point, such as 0.8"
    if _NUMBER.fullmatch(pointed := text.replace(",", ".")) and pointed != text:
        raise Slip("has a decimal comma", fix, f"write {pointed}")
    if text.endswith("%") and _NUMBER.fullmatch(percent := pointed[:-1].strip()):
        raise Slip("is a percentage", fix, f"write {float(percent) / 100:g}")
    raise Slip("must be a finite number", fix)


def _whole_number(text: str) -> int:
    if not re.fullmatch(r"[+-]?\d{1,20}", text, re.ASCII):
        raise Slip("must be a whole number", "write digits only")
    return int(text)


def _truth(text: str) -> bool:
    if text.lower() not in _TRUTH:
        raise Slip("must be true or false", "write true or false")
    return _TRUTH[text.lower()]


def _date(text: str) -> date:
    fix = "write year-month-day, such as 2027-01-31"
    if not (match := re.fullmatch(r"(\d{4})-(\d\d?)-(\d\d?)", text, re.ASCII)):
        raise Slip("must be a date", fix)
    try:
        return date(*map(int, match.groups()))
    except ValueError:
        raise Slip("is not a day in the calendar", fix) from None


READERS: dict[object, Callable[[str], object]] = {
    float: _number,
    int: _whole_number,
    bool: _truth,
    date: _date,
}
