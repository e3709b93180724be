"""Reads the public training sets, and makes more of them: other names, and other letter case."""

import ast
import json
import random
import re
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pri_engine.detect.lexicon import derived
from pri_engine.detect.passage import Passage
from tools.tagger.examples import Case, Mark

NAMES_ONLY = frozenset(("name",))
_RENAMED = 0.6  # of the records that hold a name
_LOWER_CASED = 0.15
_WITH_ODD_WORD = 0.5
_PRONOUN = {
    "en": re.compile(r"\b(?:[Hh]e|[Ss]he|him)\b(?! ?['’])"),
    "de": re.compile(r"\b(?:[Ee]r|ihn)\b"),
    "zh": re.compile("(?<!其)[他她](?![们人])"),
}
_SHORTEST_FUNCTION, _LONGEST_FUNCTION = 80, 450  # characters


def read_real(folder: Path) -> Iterator[Case]:
    """A case's id starts with its set's name, and so with its language."""
    for path in sorted(folder.glob("*.train.jsonl")):
        for line in path.read_text(encoding="utf-8").rstrip("\n").split("\n"):
            row = json.loads(line)
            marks = [Mark("", s["attribute"], "text", s["start"], s["end"]) for s in row["spans"]]
            yield Case(row["id"], {"text": row["text"]}, marks, frozenset(row["labelled"]))


def small_talk(cases: Iterable[Case]) -> Iterator[str]:
    """Real English clauses about nobody, for the templates to stand between.

    Without them the model learns that only a template's wording holds a diagnosis.
    """
    for case in cases:
        if case.marks or not case.id.startswith("en") or "health" in (case.labelled or ()):
            continue
        for clause in re.split(r"[.?!]+(?: |$)", case.fields["text"]):
            if re.fullmatch(r"[A-Za-z](?:[a-z,' ]|\bI\b){15,70}", clause) and not any(
                ":" in tag or tag == "home" for tag in Passage(clause).tagged
            ):
                yield clause[0].lower() + clause[1:]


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


def variants(case: Case, rng: random.Random, draw: Callable[[str], str]) -> Iterator[Case]:
    """`draw` fills one of the templates' slots."""
    text, language = case.fields["text"], case.id[:2]
    if case.labelled != NAMES_ONLY:
        return

    def rename(old: str) -> str:
        new = draw(_slot_like(old, language, rng))
        return new.lower() if old.islower() else new.upper() if old.isupper() else new

    if case.marks and rng.random() < _RENAMED:
        yield _replaced(case, lambda old: old if len(old) == 1 else rename(old))
    if pronoun := _PRONOUN[language].search(text):
        yield from _pronoun_named(case, pronoun, rename, rng)
    if language == "en" and rng.random() < _WITH_ODD_WORD:
        yield with_odd_word(case, rng, draw)
    share = _LOWER_CASED * (2 if case.marks else 1) * {"en": 1, "de": 0.4, "zh": 0}[language]
    if rng.random() < share and len(text.lower()) == len(text):
        yield case._replace(fields={"text": text.lower()})


def with_odd_word(case: Case, rng: random.Random, draw: Callable[[str], str]) -> Case:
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
    rare = draw("no_name").capitalize() if old.istitle() else draw("no_name")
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
    is_casual = case.id.startswith("en") and rng.random() < 0.3
    name = rename("name" if is_casual else rng.choice(["Name", "Name", "Name", "Full Name"]))
    name = rename("某人") if case.id.startswith("zh") else name
    marked = case._replace(marks=[*case.marks, Mark("", "name", "text", *pronoun.span())])
    yield _replaced(marked, lambda old: name if old == pronoun[0] else old)


def _slot_like(name: str, language: str, rng: random.Random) -> str:
    if language == "zh" and not name.isascii():
        return "zh_full" if len(name) <= 3 and "·" not in name else "zh_foreign"
    return "full" if " " in name else rng.choice(["given", "family"])


def _replaced(case: Case, replace: Callable[[str], str]) -> Case:
    source, text, done, marks = case.fields["text"], "", 0, []
    for mark in sorted(case.marks, key=lambda mark: mark.start):
        new = replace(source[mark.start : mark.end])
        text += source[done : mark.start]
        marks.append(mark._replace(start=len(text), end=len(text) + len(new)))
        text, done = text + new, mark.end
    return case._replace(fields={"text": text + source[done:]}, marks=marks)
