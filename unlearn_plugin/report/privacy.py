"""Spots personal values in the few texts that users name: paths, references and settings."""

from collections.abc import Iterable
from itertools import chain
from typing import Self

import regex

from pri_engine.attributes import about
from pri_engine.values import squash, words
from unlearn_plugin.artifacts.inputs import Inputs
from unlearn_plugin.data.findings import values_in
from unlearn_plugin.data.population import whole_text
from unlearn_plugin.data.terms import terms_of
from unlearn_plugin.evaluation.plan import ProbePlan

HIDDEN = "[hidden]"
_CAPITALISED = regex.compile(r"(?<=[\p{L},] )\p{Lu}\p{Ll}{3,}")


class Censor:
    def __init__(self, values: Iterable[tuple[str, str]], suspects: Iterable[str] = ()) -> None:
        """`values` come with their attributes. `suspects` are hidden in paths alone."""
        self._values = {piece for attribute, text in values for piece in _pieces(attribute, text)}
        self._suspects = set(map(squash, suspects)) - {""}

    @classmethod
    def of_run(cls, inputs: Inputs, plan: ProbePlan) -> Self:
        erased = [*inputs.forget, *inputs.undecided, *inputs.earlier_records]
        known = [*erased, *(kept.found.record for kept in plan.kept)]
        scored = ((record, inputs.scores.get(record.text_sha256)) for record in known)
        pairs = chain(inputs.requested, *(values_in(r, score) for r, score in scored if score))
        # Hiding a path costs nothing, so there a name that no detector found is hidden too.
        capitalised = (word for one in erased for word in _CAPITALISED.findall(whole_text(one)))
        return cls(pairs, chain(capitalised, (one.id for one in known if len(one.id) > 4)))

    def text(self, text: str) -> str:
        return HIDDEN if _holds(text, self._values) else text

    def is_personal_path(self, part: str) -> bool:
        return _holds(part, self._values) or _holds(part, self._suspects)


def _holds(text: str, pieces: set[str]) -> bool:
    """A short piece counts only as a word of its own; a longer one also inside `mokafor2`."""
    said, letters = words(regex.sub(r"(?<=\p{Ll})(?=\p{Lu})", " ", text)), squash(text)
    return "@" in text or any(
        piece in (said if len(piece) < 5 and piece.isascii() else letters) for piece in pieces
    )


def _pieces(attribute: str, value: str) -> list[str]:
    pieces = [squash(value)]
    if about(attribute).compare == "name":
        pieces += terms_of(value)
    elif about(attribute).compare == "email":
        pieces.append(squash(value.partition("@")[0]))
    return [piece for piece in pieces if len(piece) >= (5 if piece.isdigit() else 2)]
