"""Checks a policy's own regular expressions before any record meets them."""

import math
import re
import warnings
from contextlib import suppress
from typing import NamedTuple

import regex

from pri_engine.errors import InputError
from pri_engine.policy.by_example import patterns_from

MAX_PATTERN_LENGTH = 2_000
MAX_REPEATS = 100_000
_PROBE_SECONDS = 0.25
_PROBE_LENGTH = 2_000
_STRING = re.compile(
    r"""(?P<prefix>(?:re\.compile\(|(?:new )?RegExp\()?(?:[rR@]|rb|br)?)"""
    r"""(?P<quote>"{3}|["'`])(?P<body>.+?)(?P=quote)\)?"""
)
_SLASHED = re.compile(r"/(?P<body>(?:[^/\\]|\\.)+)/(?P<flags>[gimsuy]{0,4})")
_DOUBLED = re.compile(r"\\\\[dwsDWS](?![a-z])|^\\\\b|\\\\b$")
_COUNT = re.compile(r"\\.|[()]|\{(\d+)(?:,\d*)?\}")
_MASK = re.compile(r"(?=.*##)[\w#][\w#/ .-]{1,99}")
_EDGE = re.compile(r"\\[^b]|\[\^?\]?(?:\\.|[^\]\\])*\]|(?P<edge>\\b)")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"


def as_matched(pattern: str) -> str:
    r"""KD-###### stands for its digits, and \b also holds beside a script that has no spaces."""
    if _MASK.fullmatch(pattern):
        with suppress(InputError):  # a few bare digits would match any number
            (pattern,) = patterns_from([pattern])
    edge = rf"(?:\b|(?<={_UNSPACED})|(?={_UNSPACED}))"
    return _EDGE.sub(lambda token: edge if token["edge"] else token[0], pattern)


class Pasted(NamedTuple):
    """A pattern that still has a programming language's wrapping."""

    cause: str
    meant: str
    certain: bool


def pasted_from_code(pattern: str) -> Pasted | None:
    if quoted := _STRING.fullmatch(pattern.strip()):
        cause = "the quotes of a program's string are part of this pattern"
        inner = pasted_from_code(quoted["body"])
        return Pasted(cause, inner.meant if inner else quoted["body"], bool(quoted["prefix"]))
    if slashed := _SLASHED.fullmatch(pattern.strip()):
        flags = "".join(flag for flag in "ims" if flag in slashed["flags"])
        meant = f"(?{flags})" * bool(flags) + slashed["body"]
        # With no flags it could be a part of a path, unless it has edges or anchors.
        certain = bool(slashed["flags"]) or bool(re.match(r"\^|\\b", slashed["body"]))
        return Pasted("JavaScript's slashes are part of this pattern", meant, certain)
    if _DOUBLED.search(pattern) and "\\" not in pattern.replace("\\\\", ""):
        cause = "this pattern's backslashes are doubled, and each pair stands for a real one"
        return Pasted(cause, pattern.replace("\\\\", "\\"), True)
    return None


def pattern_error(pattern: str) -> tuple[str, str] | None:
    """Why the pattern cannot be used, and the fix."""
    if len(pattern) > MAX_PATTERN_LENGTH:
        return f"the pattern is over {MAX_PATTERN_LENGTH:,} characters", "split it into several"
    if _unrolled_size(pattern) > MAX_REPEATS:
        return f"the pattern repeats over {MAX_REPEATS:,} times", "lower the counts in { }"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            empty = regex.compile(as_matched(pattern)).fullmatch("", timeout=_PROBE_SECONDS)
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
