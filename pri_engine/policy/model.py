"""A policy with everything that it inherits filled in."""

import hashlib
import json
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from pri_engine.policy.allow import AllowList
from pri_engine.policy.file import Allowance, Redaction
from pri_engine.policy.patterns import as_matched
from pri_engine.policy.terms import When
from pri_engine.yamlfile import KeyPath, Place

NO_RISK = "none"
ORDINARY = "ordinary"


class _Resolved(BaseModel):
    model_config = ConfigDict(frozen=True, serialize_by_alias=True)


class Cited(_Resolved):
    cite: str = ""
    reason: str = ""
    secondary_source: bool = False

    @property
    def citation(self) -> str:
        return self.cite + ("†" if self.secondary_source else "")


class LegalClass(Cited):
    title: str = ""
    sensitive: bool = False
    minimum: float = 0


class Attribute(Cited):
    legal_class: str = Field(default=ORDINARY, alias="class")
    factors: dict[str, float]
    weights: dict[str, float] = {}
    min_confidence: float | None = None
    patterns: tuple[str, ...] = ()


class Condition(Cited):
    when: When
    applies_to: tuple[str, ...] = ()
    legal_class: str = Field(alias="class")
    factors: dict[str, float] = {}


class Rule(Cited):
    when: When
    minimum: float


class Policy(_Resolved):
    """What `load_policy` returns. Two policies with the same `sha256` score alike."""

    name: str
    description: str = ""
    lambda_: float = Field(alias="lambda")
    weighting: Literal["relative", "product"]
    weights: dict[str, float]
    min_confidence: float
    levels: dict[str, float]
    classes: dict[str, LegalClass]
    attributes: dict[str, Attribute]
    conditions: dict[str, Condition] = {}
    rules: dict[str, Rule] = {}
    allow: tuple[Allowance, ...] = ()
    redefined: tuple[str, ...] = ()
    """Built-in attributes that this policy defines in its own sense, by its patterns alone."""
    redact: Redaction = Field(default=Redaction(), exclude=True)
    """Not in `sha256`, since it changes no score."""

    files: tuple[Path, ...] = Field(exclude=True, repr=False)
    """This policy's file, then each that it extends."""
    file_labels: tuple[str, ...] = Field(exclude=True, repr=False)
    """The same files, as `places` names them."""
    places: dict[KeyPath, Place] = Field(exclude=True, repr=False)
    """Where each value was set."""

    @cached_property
    def sha256(self) -> str:
        content = json.dumps(self.model_dump(mode="json"), sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()

    @cached_property
    def patterns(self) -> Mapping[str, tuple[str, ...]]:
        """As they are matched. `attributes` has them as they were written."""
        written = {name: a.patterns for name, a in self.attributes.items() if a.patterns}
        return {name: tuple(map(as_matched, patterns)) for name, patterns in written.items()}

    @cached_property
    def allow_list(self) -> AllowList:
        return AllowList(self.allow)

    @property
    def level_names(self) -> list[str]:
        return [NO_RISK, *self.levels]

    @property
    def rule_names(self) -> list[str]:
        """Every name that can appear in a score's `rules`."""
        minimums = (minimum_rule_name(name) for name, c in self.classes.items() if c.minimum)
        return [*self.conditions, *minimums, *self.rules]

    def level_of(self, pri: float) -> str:
        if pri == 0:
            return NO_RISK
        return next(name for name, start in reversed(self.levels.items()) if pri >= start)

    def weights_of(self, attribute: str) -> dict[str, float]:
        return self.weights | self.attributes[attribute].weights

    def threshold_of(self, attribute: str) -> float:
        own = self.attributes[attribute].min_confidence
        return self.min_confidence if own is None else own

    def citation_of(self, attribute: str) -> str:
        """The attribute's own citation, or else its class's."""
        entry = self.attributes[attribute]
        if entry.cite:
            return entry.citation
        citation = self.classes[entry.legal_class].citation
        return citation.rstrip("†") + "†" if entry.secondary_source else citation

    def source(self, *path: str | int) -> str:
        """`file:line` of the value at that path, such as ("attributes", "phone", "class")."""
        place = self.places.get(path)
        return f"{place.file}:{place.line}" if place else ""

    def sets(self, *path: str | int) -> bool:
        """Whether the value at that path is this file's own, and not inherited."""
        return path in self.places and self.places[path].file == self.file_labels[0]

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Scores are cached by the hash, so an edited copy must work its own out."""
        copy = super().model_copy(update=update, deep=deep)
        for cached in copy.__dict__.keys() - type(self).model_fields.keys():
            del copy.__dict__[cached]
        return copy

    def __hash__(self) -> int:
        return hash(self.sha256)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Policy) and self.sha256 == other.sha256


def minimum_rule_name(legal_class: str) -> str:
    """What a class's minimum score is called among the rules that fired."""
    return f"{legal_class}_minimum"
