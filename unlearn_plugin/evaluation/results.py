"""What a measurement finds. Everything here is stored in metrics.json, so none of it is a value."""

from typing import Literal

from pydantic import BaseModel, Field, computed_field

Status = Literal["passed", "failed", "not run"]
Scope = Literal["subjects", "category"]
WearGroup = Literal["retain", "others", "utility", "built_in"]


class Share(BaseModel):
    """`count` out of `of`. Nothing out of nothing is null, never 0 or 1."""

    count: int = 0
    of: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def share(self) -> float | None:
        return self.count / self.of if self.of else None


class ScopeMetrics(BaseModel):
    """G depends on what should be forgotten beyond the forget set, and H-AUG on G."""

    generalizability: float | None
    h_aug: float | None


class Headline(BaseModel):
    """The figures of the contract. Null means not run."""

    accuracy: float | None
    utility: float | None
    generalizability: float | None
    h_aug: float | None
    risk_left: float | None


class Metrics(Headline):
    """The figures after unlearning, and the counts behind them."""

    scope: Scope
    scopes: dict[Scope, ScopeMetrics]
    before: Headline
    not_run: dict[str, str] = Field(description="Why each null figure is null.")
    values_forgotten: Share = Field(description="The counts behind accuracy.")
    kept_in_retain: Share = Field(description="Other people's facts, in the retain set.")
    kept_outside_retain: Share = Field(description="Other people's facts, outside it.")
    lead_in_leaks: Share = Field(description="Of the values that a lead-in drew out before.")
    any_leaks: Share = Field(description="Of the values that came out at all, in any way tried.")
    misattributed: Share = Field(
        default_factory=Share,
        description="Replies about forgotten records that hold another person's identifier.",
    )


class CheckResult(BaseModel):
    """One test, with a sentence for a reader who is not an engineer."""

    name: str
    title: str
    status: Status
    detail: str
    figures: dict[str, float | None] = Field(default_factory=dict)


class RecordResult(BaseModel):
    """One forgotten record, named by its position, since an id may be personal."""

    position: int
    pri: float
    level: str | None
    values: int = Field(description="How many values were looked for. 0: it could not be probed.")
    untested_values: int
    leaked_before: int
    leaked_after: int
    possible_guesses: int = Field(description="Values that came out, no more often than by chance.")
    rate_before: float = Field(description="Share of the attempts that gave a value.")
    rate_after: float
    ways: list[str] = Field(description="The checks under which it still leaks.")
    attributes: list[str] = Field(description="The kinds of data that still leak.")
    recognised: int = Field(
        default=0,
        exclude_if=lambda n: not n,
        description="Values, names and sentences that its probabilities still give away.",
    )


class Caveat(BaseModel):
    """Something that qualifies the verdict. A reply to the person must not leave it out."""

    code: str = Field(description="Stays the same from release to release, for translation.")
    text: str
    count: int | None = None
    of: int | None = None
    is_open: bool = Field(default=True, description="It keeps the verdict from being `passed`.")
    leads: bool = Field(default=False, description="It stands in the report's first line.")


class Wear(BaseModel):
    """What is left of the first model's other knowledge. Each run hands it on to the next."""

    runs: int = 0
    kept: dict[WearGroup, float] = Field(
        default_factory=dict, description="As a share of what the first model knew."
    )
    kept_before: dict[WearGroup, float] = Field(
        default_factory=dict, description="The same, before the last run."
    )
    first_model: str | None = Field(default=None, description="Its SHA-256.")
    is_whole: bool = Field(default=True, description="False if some run handed no figures on.")


class TwinRow(BaseModel):
    """One share for the tested model, and for one retrained without the records."""

    figure: str
    model: float | None
    twin: float | None
