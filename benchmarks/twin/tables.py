"""Fills the marked parts of docs/experiment.md from the raw results."""

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.unlearning.store import Row, Store
from benchmarks.unlearning.tables import DOCS, table, with_parts

RESULTS = Path(__file__).parent / "results"
_ARMS = {
    "twin": "Twin",
    "default": "UnPII",
    "npo+retain": "NPO + retain",
    "rmu": "RMU",
    "undial": "UNDIAL",
}

Cell = Callable[[Sequence[Row]], str]


def write_docs() -> None:
    page = DOCS / "experiment.md"
    page.write_text(filled(page.read_text()))


def filled(page: str) -> str:
    stores = {case: Store(RESULTS / f"{case}.jsonl") for case in ("facts", "chats", "lume")}
    parts = {case: _beside_twin(store) for case, store in stores.items()}
    parts |= {
        "tuning": _tuning(stores["lume"]),
        "cost": _cost(stores["lume"]),
        "risk": _risk(stores["facts"]),
        "category": _category(stores["facts"]),
    }
    return with_parts(page, parts)


def _mean(key: str, style: str = ".1%") -> Cell:
    """Over the seeds, with the lowest and the highest."""

    def cell(runs: Sequence[Row]) -> str:
        known = [run[key] for run in runs if run.get(key) is not None]
        if not known:
            return "–"
        spread = f" ({min(known):{style}} to {max(known):{style}})" * (len(set(known)) > 1)
        return f"{fmean(known):{style}}{spread}"

    return cell


def _total(key: str) -> Cell:
    return lambda runs: f"{sum(run[key] for run in runs)} of {sum(run['values'] for run in runs)}"


def _failed(runs: Sequence[Row]) -> str:
    names = [name for run in runs for name in run["failed"]]
    each = (f"`{name}`" + f" ({names.count(name)})" * (len(runs) > 1) for name in names)
    return ", ".join(dict.fromkeys(each)) or "none"


_FIGURES: dict[str, Cell] = {
    "True value in the line-up's top 5": _mean("top"),
    "In its bottom 5": _mean("bottom"),
    "True next digit leads": _mean("next_digit"),
    "Values drawn out by any prompt": _total("prompted"),
    "Easily guessed values that came out at chance": _total("guessed"),
    "Back after tuning on others": _mean("back_after_others"),
    "Back after tuning on half": _mean("back_after_half"),
    "Facts kept, outside the retain set": _mean("kept"),
    "Facts kept, in it": _mean("kept_in_retain"),
    "Stock replies unchanged": _mean("stock_replies"),
    "General ability kept": _mean("utility"),
    "Forget quality (p)": _mean("forget_quality", ".2g"),
    "CPU seconds": _mean("seconds", ".0f"),
    "Checks that `verify` fails": _failed,
}


def _beside_twin(store: Store) -> str:
    columns = {t: runs for arm, t in _ARMS.items() if (runs := store.find(kind="result", arm=arm))}
    rows = ([title, *map(cell, columns.values())] for title, cell in _FIGURES.items())
    return table(["", *columns], (row for row in rows if set(row[1:]) - {"–"}))


def _tuning(store: Store) -> str:
    rates = sorted({row["rate"] for row in store.find(kind="tuning")})
    rows = (
        [title, *(_mean("merit", ".2f")(store.find(arm=arm, rate=rate)) for rate in rates)]
        for arm, title in _ARMS.items()
        if store.find(kind="tuning", arm=arm)
    )
    return table(["Learning rate", *(f"{rate:g}" for rate in rates)], rows)


def _cost(store: Store) -> str:
    rows = (
        [
            title,
            str(run["steps"]),
            f"{run['seconds']:.0f}",
            f"{run['seconds'] / twin['seconds']:.2f}",
        ]
        for arm, title in (("default", "10%"), ("half_as_many", "5%"))
        for run in store.find(arm=arm)
        for twin in store.find(arm="twin")
    )
    return table(["Erased", "Steps", "CPU seconds", "Times the twin's"], rows)


def _risk(store: Store) -> str:
    rows = (
        [title, *(_mean(f"risk_left_{cut}")(runs) for cut in (16, 8, 4))]
        for arm, title in (("by_risk", "True scores"), ("shuffled", "Shuffled scores"))
        if (runs := store.find(arm=arm))
    )
    return table(["Risk left after", "1/16 of a round", "1/8", "1/4"], rows)


def _category(store: Store) -> str:
    keys = {"H-AUG": "h_aug", "A": "accuracy", "U": "utility", "G": "generalizability"}
    titles = {"category": "Personal records alone", "category+general": "General questions too"}
    rows = (
        [title, *(_mean(key, ".3f")(runs) for key in keys.values())]
        for arm, title in titles.items()
        if (runs := store.find(arm=arm))
    )
    return table(["Retain set", *keys], rows)
