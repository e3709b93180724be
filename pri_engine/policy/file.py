"""One policy file as it is written. The descriptions here are the editor's tooltips."""

import re
from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, WithJsonSchema

_NAME = r"[a-z][a-z0-9_]*"


def _check_name(name: str) -> str:
    if not re.fullmatch(_NAME, name):
        raise ValueError("not a usable name; use small letters, digits and _, as in employee_id")
    return name


Name = Annotated[
    str, AfterValidator(_check_name), WithJsonSchema({"type": "string", "pattern": f"^{_NAME}$"})
]
Text = Annotated[str, Field(min_length=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Weight = Annotated[float, Field(ge=0, le=100)]
Method = Literal["label", "mask", "surrogate", "keep"]


class Section(BaseModel):
    """Whatever a section leaves out is inherited."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Factors(Section):
    """Seven judgements about an attribute, each from 0 to 1."""

    identifiability: Share | None = None
    """How nearly does it single out one person?"""
    sensitivity: Share | None = None
    """How much harm or distress would its disclosure cause?"""
    usability: Share | None = None
    """How readily could someone misuse it?"""
    linkability: Share | None = None
    """How well does it join this record to others about the same person?"""
    permanency: Share | None = None
    """How hard is it to change once it is out?"""
    exposability: Share | None = None
    """How likely is it to be repeated and spread?"""
    compliancy: Share | None = None
    """How heavy are the legal duties and penalties attached to it?"""


FACTORS = tuple(Factors.model_fields)


class Weights(Section):
    """How much each factor counts. 1 is the usual weight."""

    identifiability: Weight | None = None
    sensitivity: Weight | None = None
    usability: Weight | None = None
    linkability: Weight | None = None
    permanency: Weight | None = None
    exposability: Weight | None = None
    compliancy: Weight | None = None


class Judgement(Section):
    cite: Text | None = None
    """The provision that this rests on. It is shown beside scores."""
    reason: Text | None = None
    """Why, in your own words."""
    secondary_source: bool | None = None
    """True if the point was seen only in commentary. It is then marked †."""


class ClassSection(Judgement):
    """A legal class of data, such as the GDPR's special categories."""

    title: Text | None = None
    """What the law calls it."""
    sensitive: bool | None = None
    """True if the law protects it more than ordinary personal data."""
    minimum: Share | None = None
    """A record with any data of this class scores at least this."""


class AttributeSection(Judgement):
    """A kind of personal data. A new one needs patterns and all seven factors."""

    legal_class: Text | None = Field(default=None, alias="class")
    """One of the policy's classes. Left out of a new attribute, it is 'ordinary'."""
    factors: Factors | None = None
    weights: Weights | None = None
    """Weights for this attribute alone, in place of the policy's."""
    min_confidence: Share | None = None
    """A threshold for this attribute alone, in place of the policy's."""
    patterns: list[Text] | None = None
    """In single quotes: 'KD-######', or a regular expression. They add to inherited ones."""


class Clause(Judgement):
    when: Annotated[list[Text], Field(min_length=1)] | None = None
    """What a record must hold: every item. An item can offer a choice, as in 'name or email'."""
    enabled: bool | None = None
    """False switches off one that is inherited."""


class ConditionSection(Clause):
    """Puts attributes in a further class because of what else the record holds."""

    applies_to: Annotated[list[Text], Field(min_length=1)] | None = None
    """The attributes that take the class. Left out, everything in the record does."""
    legal_class: Text | None = Field(default=None, alias="class")
    """The class that they take."""
    factors: Factors | None = None
    """Their factors are raised to at least these."""


class RuleSection(Clause):
    """A minimum score for a combination."""

    minimum: Share | None = None
    """A record with this combination scores at least this."""


class Allowance(Section):
    """A value that is not to count, such as the company's switchboard."""

    value: Text = Field(repr=False)
    """The value, written in full. Letter case and the spacing of numbers do not matter."""
    attribute: Text | None = None
    """Allow it only where it is found as this attribute."""
    reason: Text
    """Why it is not personal data, or who agreed."""
    expires: date
    """The last day on which it is allowed, as year-month-day."""


class Redaction(Section):
    """What `pri-engine redact` puts in a value's place. The most specific entry applies."""

    attributes: dict[Name, Method] = {}
    """By attribute. This comes first."""
    classes: dict[Name, Method] = {}
    """By the attribute's legal class, or a class that a condition gives it in that record."""
    levels: dict[Name, Method] = {}
    """By the level of the whole record."""
    default: Method | None = None
    """For all else. Left out, it is 'label'."""


class PolicyFile(Section):
    """An UnPII policy. Whatever it leaves out comes from the policy that it extends."""

    version: Literal[1] = 1
    """The version of this file format."""
    extends: Text | None = Field(default=None, examples=["gdpr", "ccpa", "pipl", "unpii", "base"])
    """A preset, or the path of a policy file from this file's folder. Left out, it is 'base'."""
    name: Text | None = None
    """The name on scores and reports. Left out, it is the file's name."""
    description: Text | None = None
    """What the policy is for, and who owns it."""
    lambda_: Share | None = Field(default=None, alias="lambda")
    """How much each attribute adds just by being there. The presets use 0.025."""
    weighting: Literal["relative", "product"] | None = None
    """With 'relative', weights can reorder attributes. 'product' is the paper's formula."""
    weights: Weights | None = None
    min_confidence: Share | None = None
    """Findings of which the detector is less sure than this do not count."""
    levels: dict[Name, Share] | None = None
    """The score at which each level starts. A set that starts at 0 replaces the inherited one."""
    classes: dict[Name, ClassSection] | None = None
    """Legal classes, with their citations and minimum scores."""
    attributes: dict[Name, AttributeSection] | None = None
    """Changes to the known attributes, and your own identifiers."""
    conditions: dict[Name, ConditionSection] | None = None
    """Classes that depend on the rest of the record, such as a card with its code."""
    rules: dict[Name, RuleSection] | None = None
    """Minimum scores for combinations."""
    allow: list[Allowance] | None = None
    """Values that do not count. They add to inherited ones."""
    redact: Redaction | None = None
    """What `pri-engine redact` replaces, and how. It changes no score."""
