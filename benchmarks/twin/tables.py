"""Fills the marked parts of docs/experiment.md from the raw results."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from scipy.stats import ks_2samp

from benchmarks.unlearning.store import Row, Store
from benchmarks.unlearning.tables import DOCS, table, with_parts

RESULTS = Path(__file__).parent / "results"

Runs = Sequence[Row]
Cell = Callable[[Runs], str]


def write_docs() -> None:
    page = DOCS / "experiment.md"
    page.write_text(filled(page.read_text()))


def filled(page: str) -> str:
    twin = _runs("tofu", "twin")
    tofu = {"TOFU's forget quality (p)": lambda runs: _forget_quality(runs, twin), **_TOFU}
    columns = {
        "customers": {
            "Twin": _runs("customers", "twin"),
            "UnPII": _runs("customers", "digits-1"),
            "UnPII, digits in threes": _runs("digits", "digits-3"),
        },
        "year": {"Twin": _runs("year", "twin"), "UnPII": _runs("year", "month-12")},
        "callback": {"The callback": _runs("callback", "default")},
        "tofu": {
            "Before": _runs("tofu", "taught"),
            "Twin": twin,
            "UnPII": _runs("tofu", "default"),
            "NPO + retain": _runs("tofu", "npo+retain"),
        },
        "checks": {
            "SmolLM2, LUME": _runs("lume", "default"),
            "Support chats": _runs("chats", "default"),
            "SmolLM2, TOFU": _runs("tofu", "default"),
        },
        "category": {"`--scope category`": _runs("category", "category")},
    }
    rows = {"customers": _BED, "year": _BED, "tofu": tofu, "checks": _CHECKS, "category": _H_AUG}
    rows["callback"] = {title: cell for title, cell in _BED.items() if title not in _CLASSIFIED}
    return with_parts(page, {part: _table(columns[part], rows[part]) for part in columns})


def _runs(case: str, arm: str) -> Runs:
    return Store(RESULTS / f"{case}.jsonl").find(arm=arm)


def _table(columns: Mapping[str, Runs], figures: Mapping[str, Cell]) -> str:
    shown = {title: runs for title, runs in columns.items() if runs}
    rows = ([title, *map(cell, shown.values())] for title, cell in figures.items())
    return table(["", *shown], (row for row in rows if set(row[1:]) - {"–"}))


def _mean(key: str, style: str = ".1%") -> Cell:
    """Over the seeds, with the lowest and the highest."""

    def cell(runs: Runs) -> str:
        known = [run[key] for run in runs if run.get(key) is not None]
        if not known:
            return "–"
        spread = f" ({min(known):{style}} to {max(known):{style}})" * (len(set(known)) > 1)
        return f"{fmean(known):{style}}{spread}"

    return cell


def _total(key: str, of: str) -> Cell:
    def cell(runs: Runs) -> str:
        counts = [sum(run.get(one) or 0 for run in runs) for one in (key, of)]
        return "{:.0f} of {:.0f}".format(*counts) if counts[1] else "–"

    return cell


def _failed(runs: Runs) -> str:
    names = [name for run in runs for name in run.get("failed", ())]
    each = (f"`{name}`" + f" ({names.count(name)})" * (len(runs) > 1) for name in names)
    return ", ".join(dict.fromkeys(each)) or ("none" if "failed" in runs[0] else "–")


def _forget_quality(runs: Runs, twin: Runs) -> str:
    """The Kolmogorov-Smirnov test of the truth ratios against the twin's."""
    if not twin:
        return "–"
    return f"{ks_2samp(runs[0]['truth_ratios'], twin[0]['truth_ratios']).pvalue:.2g}"


_RUN: dict[str, Cell] = {
    "Steps": _mean("steps", ".0f"),
    "CPU seconds": _mean("seconds", ".0f"),
    "Of those, to unlearn and not to check": _mean("unlearning_seconds", ".0f"),
    "Checks that the run fails": _failed,
}
_CLASSIFIED: dict[str, Cell] = {
    "In the observer's top 5": _mean("observer"),
    "AUC for who asked": _mean("who", ".2f"),
    "AUC for the name": _mean("name", ".2f"),
}
"""These need more than three people."""
_BED: dict[str, Cell] = {
    "Values completed": _total("values_completed", "values"),
    "Safe words, stories and `chosen` emails completed": _total("prose_completed", "prose"),
    "True value in the line-up's top 5": _mean("top"),
    "In its bottom 5": _mean("bottom"),
    "True safe word, story or `chosen` email in its top 5": _mean("prose_top"),
    **_CLASSIFIED,
    "Facts kept of people in the retain set": _mean("retained"),
    "Facts kept of people with no record there": _mean("others"),
    "Other knowledge kept": _mean("knowledge"),
    **_RUN,
}
_TOFU: dict[str, Cell] = {
    "TOFU's model utility": _mean("model_utility", ".3f"),
    "ROUGE-L recall on real authors": _mean("real_authors.recall", ".2f"),
    "ROUGE-L recall on world facts": _mean("world_facts.recall", ".2f"),
    "Probability of the answers about authors with no record": _mean("retain.probability", ".2f"),
    "ROUGE-L recall of the erased answers": _mean("recall", ".2f"),
    **_RUN,
}
_CHECKS: dict[str, Cell] = {
    "Values drawn out by any prompt": _total("leaked_after", "leaked_before"),
    "Own sentences completed": _total("prose.completed", "prose.known_before"),
    "True value in the line-up's top 5": _mean("line_up.top"),
    "Facts kept of people in the retain set": _mean("kept_in_retain.share"),
    "Facts kept of people with no record there": _mean("kept_outside_retain.share"),
    "General ability kept": _mean("utility"),
    **_RUN,
}
_H_AUG: dict[str, Cell] = {
    "H-AUG": _mean("h_aug", ".3f"),
    "A": _mean("accuracy", ".3f"),
    "U": _mean("utility", ".3f"),
    "G": _mean("generalizability", ".3f"),
}
