"""Small losses add up over a year of requests, so they are counted from the first model."""

from transformers import PreTrainedModel

from unlearn_plugin.data.wording import count, percent
from unlearn_plugin.evaluation.checks.base import Check
from unlearn_plugin.evaluation.evaluation import Evaluation
from unlearn_plugin.evaluation.results import Caveat, WearGroup
from unlearn_plugin.evaluation.ruling import Ruling, not_run
from unlearn_plugin.evaluation.sampling import ShareEstimate, with_interval

_LEAST_KEPT = 0.95
_ROUNDING = 1e-6
_GROUPS: dict[WearGroup, str] = {
    "retain": "other people's facts in the retain set",
    "others": "other people's facts outside the retain set",
    "utility": "its score on the utility records",
    "built_in": "its score on the built-in questions",
}


class TotalWear(Check):
    name, title, kind, least = "wear", "Little is lost since the first model", "cost", "core"

    def judge(self, model: PreTrainedModel, after: Evaluation) -> Ruling:
        wear = after.wear
        if not wear.kept:
            return not_run(
                "It needs something that the model knew (--retain, --others, --utility)."
            )
        figures: dict[str, float | None] = {"runs": wear.runs}
        parts = []
        worn: list[tuple[float, WearGroup]] = []
        unclear: list[tuple[float, WearGroup]] = []
        for group, share in wear.kept.items():
            tally = after.tallies.get(group)
            kept = with_interval(share, *(tally[2:] if tally else (1, 1)))
            figures |= {group: kept.estimate, f"{group}_low": kept.low, f"{group}_high": kept.high}
            parts.append(_in_words(group, kept) + ("" if tally else " when last measured"))
            # A sound model may lose a few built-in questions by chance.
            judged = kept.high if group == "built_in" else kept.estimate
            if judged < _LEAST_KEPT - _ROUNDING:
                is_one_answer = tally and (1 - share) * tally.before <= 1 + _ROUNDING
                (unclear if is_one_answer and wear.runs == 1 else worn).append(
                    (kept.estimate, group)
                )
        detail = (
            f"After {count(wear.runs, 'run')}, it has kept {'; '.join(parts)}. "
            f"At most {percent(1 - _LEAST_KEPT)} may be lost in all."
        )
        caveats = []
        if not wear.is_whole:
            text = (
                "Some earlier runs handed no figures on, so the model may be more worn than stated."
            )
            detail += f" {text}"
            caveats.append(Caveat(code="wear_unknown", text=text, is_open=False))
        if worn or unclear:
            share, group = min(worn or unclear)
            text = f"Since the first model, it has lost {percent(1 - share)} of {_GROUPS[group]}"
            if worn:
                text += ": it is time to retrain."
            else:
                text += ". That is one answer, so measure on more records."
            code = "worn" if worn else "wear_unclear"
            caveats.append(Caveat(code=code, text=text, is_open=not worn, leads=bool(worn)))
        if worn:
            detail += " It is time to retrain, without the erased records (run --retrain)."
        return Ruling("failed" if worn else "passed", detail, figures, caveats=caveats)


def _in_words(group: WearGroup, kept: ShareEstimate) -> str:
    interval = f" (95% interval: {percent(kept.low)} to {percent(kept.high)})"
    return f"{percent(kept.estimate)} of {_GROUPS[group]}{interval * (kept.low < kept.high)}"
