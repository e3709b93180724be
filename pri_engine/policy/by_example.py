"""A pattern for a company's identifier, from examples such as KD-004217 or KD-######."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pri_engine.errors import InputError

_WORD = re.compile(r"([^\W_]+)")
_RUN = re.compile(r"\d+|\D+")
_MOST_RUNS = 3  # a word with more changes between letters and digits is a random mix of both
_FEWEST_BARE_DIGITS = 7
_LONGEST_EXAMPLE = 100


def patterns_from(examples: Iterable[str]) -> list[str]:
    """One for each layout among the examples. No example's digits are kept."""
    layouts: dict[tuple[str, ...], list[list[str]]] = {}
    for example in filter(None, (" ".join(example.split()) for example in examples)):
        parts = _WORD.split(_with_digits(example))
        layouts.setdefault(tuple(parts[::2]), []).append(parts[1::2])
    if not layouts:
        raise InputError("give at least one example, such as KD-004217 or KD-######")
    return [_pattern(marks, words) for marks, words in layouts.items()]


def _with_digits(example: str) -> str:
    """One # before a number is a number sign. Any other stands for a digit."""
    example = re.sub(r"##+|#(?!\d)", lambda run: "0" * len(run[0]), example)
    if len(example) > _LONGEST_EXAMPLE or not re.search(r"\d", example):
        raise InputError("an example is one identifier with its digits, or with # for each digit")
    if example.isdigit() and len(example) < _FEWEST_BARE_DIGITS:
        raise InputError(
            f"any number of {len(example)} digits would match; "
            "give the word that stands before it too, as in Kunde ######"
        )
    return example


def _pattern(marks: Sequence[str], examples: Sequence[Sequence[str]]) -> str:
    pattern, has_prefix = "", False
    for at, words in enumerate(zip(*examples, strict=True)):
        if at == 0 and len({word.lower() for word in words}) == 1 and words[0].isalpha():
            pattern, has_prefix = _literal(marks[0]) + words[0], True
            continue
        # People leave out the dash after a prefix, or type a space for it.
        is_loose = at == 1 and has_prefix and marks[at] in ("-", " ")
        pattern += "[- ]?" if is_loose else _literal(marks[at])
        pattern += "".join(_runs(words, is_first=at == 0))
    start, end = (r"\b" * (not mark) for mark in (marks[0], marks[-1]))
    flags = "(?i)" * has_prefix  # without one, a class of letters would match ordinary words
    return f"{flags}{start}{pattern}{_literal(marks[-1])}{end}"


def _runs(words: Sequence[str], is_first: bool) -> Iterator[str]:
    runs = [_RUN.findall(word) for word in words]
    shapes = {tuple(run.isdigit() for run in word) for word in runs}
    if len(shapes) > 1 or len(runs[0]) > _MOST_RUNS:
        letters = _letters("".join(words))
        yield rf"(?=[{letters}]*\d)" * is_first  # or it would match words
        yield rf"[{letters}\d]{_count(words)}"
        return
    for at, alike in enumerate(zip(*runs, strict=True)):
        if alike[0].isdigit():
            yield rf"\d{_count(alike)}"
        elif len(set(alike)) == 1 and (len(alike) > 1 or (is_first and at == 0)):
            yield alike[0]
        else:
            yield f"[{_letters(''.join(alike))}]{_count(alike)}"


def _letters(text: str) -> str:
    if not text.isascii():
        return r"\p{L}"
    return "A-Z" * (text != text.lower()) + "a-z" * (text != text.upper())


def _count(texts: Sequence[str]) -> str:
    fewest, most = min(map(len, texts)), max(map(len, texts))
    return f"{{{fewest},{most}}}" if fewest < most else f"{{{most}}}" * (most > 1)


def _literal(text: str) -> str:
    return re.sub(r"[\\.^$*+?()[\]{}|]", r"\\\g<0>", text)
