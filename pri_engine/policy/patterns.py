"""Checks a policy's own regular expressions before any record meets them."""

import math
import re
import warnings

import regex

MAX_PATTERN_LENGTH = 2_000
MAX_REPEATS = 100_000
_PROBE_SECONDS = 0.25
_PROBE_LENGTH = 2_000
_COUNT = re.compile(r"\\.|[()]|\{(\d+)(?:,\d*)?\}")


def pattern_error(pattern: str) -> tuple[str, str] | None:
    """Why the pattern cannot be used, and the fix."""
    if len(pattern) > MAX_PATTERN_LENGTH:
        return f"the pattern is over {MAX_PATTERN_LENGTH:,} characters", "split it into several"
    if _unrolled_size(pattern) > MAX_REPEATS:
        return f"the pattern repeats over {MAX_REPEATS:,} times", "lower the counts in { }"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            empty = regex.compile(pattern).fullmatch("", timeout=_PROBE_SECONDS)
    except regex.error as error:
        fix = r"pair every bracket, and put \ before any of ( ) [ ] + * ? . that is meant as itself"
        return f"the pattern is not a valid regular expression: {error}", fix
    except Exception:  # the parser also fails with RecursionError, KeyError and others
        return "the pattern is not a usable regular expression", "simplify it"
    if empty:
        return "the pattern matches empty text", "require at least one character: + in place of *"
    return None


def _unrolled_size(pattern: str) -> int:
    """Compiling writes out each counted repeat, so nested counts multiply the memory needed."""
    groups, last = [1], 1
    for token in _COUNT.finditer(pattern):
        if token[0] == "(":
            groups.append(1)
        elif token[0] == ")" and len(groups) > 1:
            last = groups.pop()
            groups[-1] += last
        elif token[1]:
            after_group = pattern[token.start() - 1 : token.start()] == ")"
            groups[-1] += (last if after_group else 1) * int(token[1])
    return math.prod(groups)


def backtracks(pattern: str) -> bool:
    """True if a near miss made from the pattern's own characters takes far too long."""
    compiled = regex.compile(pattern)
    literal = re.sub(r"\\\w|\{.*?\}|\[.*?\]|\?:|[\\()|*+?^$]", "", pattern)
    lead = re.match(r"(?:\^|\\b)?([\w@ -]*)", pattern)
    prefix = lead[1] if lead else ""
    for unit in dict.fromkeys(["1", "a", "A", " ", "a ", *literal[-8:]]):
        # A search gives up at once unless the pattern's fixed text occurs somewhere.
        near_miss = f"{prefix}{unit * _PROBE_LENGTH}\0{literal}\0"
        try:
            compiled.search(near_miss, timeout=_PROBE_SECONDS)
        except (TimeoutError, MemoryError):
            return True
    return False
