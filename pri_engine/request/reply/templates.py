"""The frame of a letter: the built-in one of a language, or counsel's own, in Jinja."""

import re
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from traceback import extract_tb
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, meta
from jinja2.exceptions import SecurityError
from jinja2.sandbox import SandboxedEnvironment

from pri_engine.request.law import RIGHTS, Right
from pri_engine.request.register.files import text_of
from pri_engine.request.register.workspace import Workspace
from pri_engine.request.reply.wording import DEFAULT_LANGUAGE, ReplyWording, languages
from pri_engine.yamlfile import Place, Problem, did_you_mean

_MODELS = "waiting unverified passed incomplete nothing_to_forget leaks failed".split()
_TEXTS = (
    "name addressee written_for reference request right received today due tested_on outcome "
    "company"
).split()
_COUNTS = "found held undecided unreadable unread_files".split()
_LISTS = "done kept still_open on_file remedies open_points".split()
_FLAGS = "old_corpus_remains case_copy_remains".split()
FACTS = (*_TEXTS, *_COUNTS, *_LISTS, *_FLAGS, "holds", "model", "records")


class _Sandbox(SandboxedEnvironment):
    """Without `range`, `*` and `**`, a template's work is bounded by its facts."""

    intercepted_binops = frozenset(["*", "**"])

    def call_binop(self, *_: Any) -> Any:
        raise SecurityError("a letter cannot multiply")


_environment = _Sandbox(undefined=StrictUndefined, trim_blocks=True)
_environment.globals.clear()


def template_path(workspace: Workspace, type: Right, language: str) -> Path:
    ending = "txt" if language == DEFAULT_LANGUAGE else f"{language}.txt"
    return workspace.root / "templates" / f"{type}.{ending}"


def template_paths(workspace: Workspace) -> list[Path]:
    return [template_path(workspace, *one) for one in product(RIGHTS, languages())]


def built_in_template(path: Path) -> str:
    language = path.stem.partition(".")[2] or DEFAULT_LANGUAGE
    return str(ReplyWording(language).entry("templates.letter"))


def usable_template(path: Path) -> tuple[str, list[Problem]]:
    """Counsel's own, or else the built-in one and what is wrong with hers."""
    own = text_of(path)
    errors = [one for one in template_problems(path, own) if one.severity == "error"] if own else []
    return built_in_template(path) if errors or not own.strip() else own, errors


def render(template: str, facts: Mapping[str, Any]) -> str:
    return (
        re.sub(r"\n{3,}", "\n\n", _environment.from_string(template).render(facts)).strip() + "\n"
    )


def template_problems(path: Path, text: str) -> list[Problem]:
    """It is tried on every kind of case, so that a mistake does not wait for a real one."""
    try:
        unknown = meta.find_undeclared_variables(_environment.parse(text)) - set(FACTS)
        template = _environment.from_string(text)
    except TemplateSyntaxError as error:
        fix = "check the braces and the filters, and that each 'if' has its 'endif'"
        return [Problem(Place(path.name, error.lineno), str(error.message).rstrip("."), fix)]
    if unknown:
        return [_unknown_fact(path, text, name) for name in sorted(unknown)]
    try:
        for model, count in product(_MODELS, (0, 1, 2)):
            facts = _made_up_facts(model, count)
            template.render(facts)
            for name in _COUNTS:  # for the branches that only one kind of record opens
                template.render(facts | {name: int(not count)})
    except Exception as error:  # a template can raise whatever Python can
        lines = [
            one.lineno for one in extract_tb(error.__traceback__) if "<template>" in one.filename
        ]
        place = Place(path.name, (lines or [1])[-1] or 1)
        return [Problem(place, f"this cannot be filled in ({error})", "check how the fact is used")]
    return []


def _unknown_fact(path: Path, text: str, name: str) -> Problem:
    use = re.search(rf"\{{[{{%][^}}]*?\b{name}\b", text)
    place = Place(path.name, text.count("\n", 0, use.end() if use else 0) + 1)
    return Problem(place, f"there is no fact '{name}'", did_you_mean(name, FACTS))


def _made_up_facts(model: str, count: int) -> dict[str, Any]:
    hold = {"exemption": "Art. 1", "records": count, "purpose": "", "reasons": ["A"] * (count - 1)}
    return {
        **dict.fromkeys(_TEXTS, "Text" * count),
        **dict.fromkeys(_COUNTS, count),
        **{name: ["A sentence."] * count for name in _LISTS},
        **dict.fromkeys(_FLAGS, bool(count)),
        "holds": [hold] * count,
        "model": model,
        "records": lambda number: ReplyWording()("words.records", number),
    }
