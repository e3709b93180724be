"""report.html: one page, with no scripts and nothing to fetch."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Template

from pri_engine.scoring.report.page import page_environment
from unlearn_plugin.data.wording import attribute_title, percent
from unlearn_plugin.evaluation.checks import BY_NAME
from unlearn_plugin.evaluation.results import RecordResult
from unlearn_plugin.report.model import Report
from unlearn_plugin.report.people import OUTCOMES
from unlearn_plugin.report.values import REASONS

FIGURES = {
    "accuracy": ("Forgotten (A)", "Tested values that the original prompts no longer draw out"),
    "utility": ("Ability kept (U)", "Score on questions without personal data"),
    "generalizability": ("New cases (G)", "Forgetting where unlearning never practised"),
    "h_aug": ("Overall (H-AUG)", "Harmonic mean of A, U and G"),
    "risk_left": ("Risk left", "Risk of the records that leak in any way, as a share of before"),
}
COLOURS = {"good": "green", "bad": "red", "idle": "dim", "warn": "yellow"}
_TONES = {
    "passed": "good",
    "clear": "good",
    "failed": "bad",
    "leaks": "bad",
    "not run": "idle",
    "nothing_before": "idle",
}


class Dot(NamedTuple):
    """The records that fall on one spot of the plot."""

    risk: float
    rate: float
    records: int


def template(name: str, **filters: Callable[..., str]) -> Template:
    environment = page_environment(Path(__file__).parent / "templates")
    environment.filters.update(percent=percent, **filters)
    return environment.get_template(name)


def tone(word: str) -> str:
    return _TONES.get(word, "warn")


def render(report: Report) -> str:
    probed = [record for record in report.records if record.values]
    return template("erasure.html", kind=attribute_title, tone=tone).render(
        report=report,
        figures=FIGURES,
        outcomes=OUTCOMES,
        tone=tone_of(report),
        checks={
            kind: [one for one in report.checks if BY_NAME[one.name].kind == kind]
            for kind in ("leak", "trace", "cost")
        },
        reasons=REASONS,
        panels={"Before": _dots(probed, "rate_before"), "After": _dots(probed, "rate_after")},
    )


def tone_of(report: Report) -> str:
    """A model that leaks other people's data is never shown in green, whatever it has forgotten."""
    leaks_others = any(caveat.code == "leaks_other_people" for caveat in report.caveats)
    return "warn" if report.verdict == "passed" and leaks_others else tone(report.verdict)


def _dots(records: Sequence[RecordResult], rate: str) -> list[Dot]:
    def rounded(share: float) -> float:
        return max(round(share * 20), share > 0) / 20  # a leak is never drawn at zero

    spots = Counter((round(r.pri * 25) / 25, rounded(getattr(r, rate))) for r in records)
    return [Dot(*spot, records) for spot, records in spots.most_common()]
