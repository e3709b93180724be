"""Reads the public training sets, and makes more of them: other names, and other letter case."""

import ast
import json
import random
import re
import sysconfig
from collections.abc import Callable, Iterator
from pathlib import Path

from pri_engine.detect.lexicon import derived
from tools.tagger.examples import WORDS, Case, Mark
from tools.tagger.generate import Generator

NAMES_ONLY = frozenset(("name",))
_RENAMED = 0.6  # of the records that hold a name
_LOWER_CASED = 0.15
_WITH_ODD_WORD = 0.3
_WITH_ADDRESSEE = 0.3
_WITH_ILLNESS = 0.2
_STAND_INS = {code: re.compile(pattern) for code, pattern in WORDS["stand_ins"].items()}
_ADDRESSED, _OWNED = re.compile(WORDS["addressed"]), re.compile(WORDS["owned"])
_SHORTEST_FUNCTION, _LONGEST_FUNCTION = 80, 450  # characters


def read_real(folder: Path) -> Iterator[Case]:
    """A case's id starts with its set's name, and so with its language."""
    for path in sorted(folder.glob("*.train.jsonl")):
        for line in path.read_text(encoding="utf-8").rstrip("\n").split("\n"):
            row = json.loads(line)
            marks = [Mark("", s["attribute"], "text", s["start"], s["end"]) for s in row["spans"]]
            marks += [Mark("?", "name", "text", *span) for span in row.get("unsure", ())]
            yield Case(row["id"], {"text": row["text"]}, marks, frozenset(row["labelled"]))


def source_code() -> Iterator[Case]:
    """Short functions of Python's standard library, but for those that may credit someone."""
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        source = path.read_text(encoding="utf-8")
        lines = source.split("\n")
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef):
                text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
                capitalised = map(str.lower, re.findall(r"\b[A-Z][a-z]+\b", text))
                if _SHORTEST_FUNCTION < len(text) < _LONGEST_FUNCTION and derived(
                    "popular_given_names"
                ).isdisjoint(capitalised):
                    yield Case("code", {"text": text}, [])


def variants(case: Case, rng: random.Random, generator: Generator) -> Iterator[Case]:
    text, language = case.fields["text"], case.language
    if case.labelled != NAMES_ONLY:
        return

    def rename(old: str) -> str:
        new = generator.draw(_slot_like(old, language, rng), language)
        return new.lower() if old.islower() else new.upper() if old.isupper() else new

    has_name = any(not mark.mode for mark in case.marks)
    if has_name and rng.random() < _RENAMED:
        yield _replaced(case, lambda old: old if len(old) == 1 else rename(old))
    if language in _STAND_INS and (found := list(_STAND_INS[language].finditer(text))):
        yield from _pronoun_named(case, rng.choice(found), rename, rng)
    if language == "en" and _ADDRESSED.search(text) and rng.random() < _WITH_ADDRESSEE:
        yield _with_addressee(case, rename(rng.choice(["Name", "Name", "name"])), rng)
    owned = language == "en" and not case.marks and _OWNED.search(text)
    if owned and rng.random() < _WITH_ILLNESS:
        marked = case._replace(marks=[Mark("", "health", "text", *owned.span())])
        yield _replaced(marked, lambda _: generator.draw("ailment"))
    if language == "en" and rng.random() < _WITH_ODD_WORD:
        yield with_odd_word(case, rng, generator)
    share = _LOWER_CASED * (2 if has_name else 1) * {"en": 1, "zh": 0}.get(language, 0.5)
    if rng.random() < share and len(text.lower()) == len(text):
        yield case._replace(fields={"text": text.lower()})


def with_odd_word(case: Case, rng: random.Random, generator: Generator) -> Case:
    """With one plain word mistyped, or swapped for a rare one: not all strange words are names."""
    text = case.fields.get("text", "")
    plain = [
        word
        for word in re.finditer(r"(?:^[A-Z]|(?<= )[a-z])[a-z]{3,}(?=[ ,.!?]|$)", text)
        if word[0].lower() in derived("english_frequent")
        and not any(mark.start < word.end() and word.start() < mark.end for mark in case.marks)
    ]
    if not plain or any(mark.start == mark.end for mark in case.marks):
        return case
    word = rng.choice(plain)
    old, at = word[0], rng.randrange(1, len(word[0]) - 1)
    rare = generator.draw("no_name")
    rare = rare.capitalize() if old.istitle() else rare
    new = rng.choice(
        [
            old[:at] + old[at + 1 :],
            old[:at] + old[at] * rng.choice([2, 2, 4]) + old[at + 1 :],
            old[:at] + old[at + 1] + old[at] + old[at + 2 :],
            old[:at] + rng.choice("aeiouyzk") + old[at + 1 :],
            rare,
            rare,
        ]
    )
    shift = len(new) - len(old)
    marks = [
        mark._replace(start=mark.start + shift, end=mark.end + shift)
        if mark.start >= word.end()
        else mark
        for mark in case.marks
    ]
    changed = text[: word.start()] + new + text[word.end() :]
    return case._replace(fields={"text": changed}, marks=marks)


def _pronoun_named(
    case: Case, pronoun: re.Match[str], rename: Callable[[str], str], rng: random.Random
) -> Iterator[Case]:
    """Wherever "she" stands, a name could."""
    if any(mark.start < pronoun.end() and pronoun.start() < mark.end for mark in case.marks):
        return
    is_casual = case.language == "en" and rng.random() < 0.3
    name = rename("name" if is_casual else rng.choice(["Name", "Name", "Name", "Full Name"]))
    name = rename(pronoun[0] * 2) if case.language == "zh" else name
    marked = case._replace(marks=[*case.marks, Mark("", "name", "text", *pronoun.span())])
    yield _replaced(marked, lambda old: name if old == pronoun[0] else old)


def _with_addressee(case: Case, name: str, rng: random.Random) -> Case:
    text, between = case.fields["text"], rng.choice([" ", " ", ", "])
    end = len(text.rstrip(".!? "))
    if rng.random() < 0.5 and text[:end][-1:].isalpha() and all(m.end < end for m in case.marks):
        mark = Mark("", "name", "text", end + len(between), end + len(between + name))
        changed, marks = text[:end] + between + name + text[end:], [*case.marks, mark]
    else:
        shift = len(name + between)
        marks = [
            mark._replace(start=mark.start + shift, end=mark.end + shift) for mark in case.marks
        ]
        marks.append(Mark("", "name", "text", 0, len(name)))
        changed = name + between + text[0].lower() + text[1:]
    return case._replace(fields={"text": changed}, marks=marks)


def _slot_like(name: str, language: str, rng: random.Random) -> str:
    if language == "zh" and not name.isascii():
        return "zh_full" if len(name) <= 3 and "·" not in name else "zh_foreign"
    slot = "full" if " " in name else rng.choice(["given", "given", "family"])
    return f".{slot}" if language in WORDS["locales"] else slot


def _replaced(case: Case, replace: Callable[[str], str]) -> Case:
    source, text, done, marks = case.fields["text"], "", 0, []
    for mark in sorted(case.marks, key=lambda mark: mark.start):
        old = source[mark.start : mark.end]
        new = old if mark.mode else replace(old)
        text += source[done : mark.start]
        marks.append(mark._replace(start=len(text), end=len(text) + len(new)))
        text, done = text + new, mark.end
    return case._replace(fields={"text": text + source[done:]}, marks=marks)
