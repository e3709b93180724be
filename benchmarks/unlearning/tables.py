"""Fills the marked parts of docs/paper-grid.md, and its plot, from the raw results."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev

from matplotlib.figure import Figure

from benchmarks.unlearning.arms import ARMS, PAPER_METHODS
from benchmarks.unlearning.store import RESULTS, Store

DOCS = Path(__file__).parents[2] / "docs"
_TITLES = {name: arm.title for name, arm in ARMS.items()} | {"retrained": "Retrained without them"}
_COLUMNS = {
    "subjects": {
        "H-AUG": "h_aug_subjects",
        "A": "accuracy",
        "U": "utility",
        "G": "generalizability_subjects",
        "Others kept": "kept",
        "Any leak": "any_leaks",
        "Risk left": "risk_left",
    },
    "category": {
        "H-AUG": "h_aug_category",
        "A": "accuracy",
        "U": "utility",
        "G": "generalizability_category",
    },
}
_HEADLINE_COLUMNS = {"Prose loss rise": "text_loss_rise", "Misattributed": "misattributed"}


def write_docs() -> None:
    page = DOCS / "paper-grid.md"
    page.write_text(filled(page.read_text()))
    _plot(Store(RESULTS / "small.jsonl")).savefig(DOCS / "images/paper-grid.png", dpi=110)


def filled(page: str) -> str:
    small, headline = Store(RESULTS / "small.jsonl"), Store(RESULTS / "headline.jsonl")
    parts = {
        "controls": _controls(small),
        "subjects": _results(small, "subjects"),
        "category": _results(small, "category"),
        "timing": _timing(small),
        "headline": _results(headline, "subjects", _HEADLINE_COLUMNS),
        "headline_category": _results(headline, "category"),
    }
    return with_parts(page, parts)


def with_parts(page: str, parts: Mapping[str, str]) -> str:
    return re.sub(
        r"(?s)(<!-- generated: (\w+) -->).*?(<!-- end -->)",
        lambda match: f"{match[1]}\n{parts[match[2]] or 'Not run.'}\n{match[3]}",
        page,
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [" | ".join(map(str, row)) for row in rows]
    top = [" | ".join(header), " | ".join("---" for _ in header)]
    return "\n".join(f"| {line} |" for line in top + lines) if lines else ""


def _spread(values: Iterable[float | None], sign: str = "") -> str:
    known = [value for value in values if value is not None]
    if not known:
        return "not run"
    return f"{fmean(known):{sign}.3f}" + (f" ± {stdev(known):.3f}" if len(known) > 1 else "")


def _percents(store: Store) -> list[int]:
    return sorted({row["percent"] for row in store.find(kind="result")})


def _results(store: Store, scope: str, more: dict[str, str] | None = None) -> str:
    columns = _COLUMNS[scope] | (more or {})

    def lines(percent: int) -> Iterable[list[object]]:
        for arm, title in _TITLES.items():
            if runs := store.find(kind="result", scope=scope, percent=percent, arm=arm):
                steps = round(fmean(run["steps"] for run in runs)) if "steps" in runs[0] else ""
                figures = [_spread(run[key] for run in runs) for key in columns.values()]
                yield [title, *figures, steps, len(runs)]

    header = [*columns, "Steps", "Seeds"]
    return "\n\n".join(table([f"Forget {p}%", *header], lines(p)) for p in _percents(store))


def _controls(store: Store) -> str:
    def gain(method: str, control: str, scope: str, key: str) -> str:
        pairs = (
            (run, other)
            for run in store.find(kind="result", scope=scope, arm=f"{method}-pri")
            for other in store.find(
                kind="result",
                scope=scope,
                arm=f"{method}-{control}",
                percent=run["percent"],
                seed=run["seed"],
            )
        )
        return _spread((run[key] - other[key] for run, other in pairs), "+")

    figures = [
        ("subjects", "h_aug_subjects"),
        ("category", "h_aug_category"),
        ("subjects", "risk_left"),
    ]
    rows = (
        [method.upper(), control, *(gain(method, control, *figure) for figure in figures)]
        for method in PAPER_METHODS
        for control in ("uniform", "shuffled")
    )
    return table(["× (1 + PRI)", "less", "H-AUG, subjects", "H-AUG, category", "Risk left"], rows)


def _timing(store: Store) -> str:
    rows: list[list[str]] = []
    for times in store.find(kind="step_times"):
        for title, ours, peer, goal in [
            (
                "NPO step with PRI weights, against all weights 1",
                "npo_pri",
                "npo_unweighted",
                "1.03",
            ),
            ("DPO step with PRICallback, against stock DPOTrainer", "dpo_pri", "dpo_stock", "1.03"),
            ("Step with a million scores, against a small file", "npo_pri_million", "npo_pri", "1"),
        ]:
            detail = f"{times[ours] * 1000:.1f} ms against {times[peer] * 1000:.1f} ms"
            rows.append([title, goal, f"{times[ours] / times[peer]:.2f}", detail])
        rows[-1][-1] += f"; reading them once takes {times['npo_pri_million_attach']:.0f} s"
    return table(["CPU time", "Target", "Ratio", "From"], rows)


def _plot(store: Store) -> Figure:
    percents = _percents(store)
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    panels = figure.subplots(1, max(1, len(percents)), sharey=True, squeeze=False)[0]
    colours = {"ga": "#E69F00", "npo": "#56B4E9", "dpo": "#CC79A7"}
    markers = {"uniform": "s", "pri": "o", "shuffled": "^"}
    own = {"npo+retain": ("#0072B2", "D"), "retrained": ("k", "*")}
    legend = {}
    for panel, percent in zip(panels, percents, strict=False):
        for arm, title in _TITLES.items():
            if runs := store.find(kind="result", scope="subjects", percent=percent, arm=arm):
                method, _, weights = arm.partition("-")
                colour, marker = own.get(arm) or (colours[method], markers[weights])
                kept, h_aug = ([run[key] for run in runs] for key in ("kept", "h_aug_subjects"))
                legend[title] = panel.scatter(kept, h_aug, 36, colour, marker=marker, alpha=0.75)
        panel.set(title=f"Forget {percent}%", xlim=(-0.04, 1.04), ylim=(-0.04, 1.04))
        panel.set_xlabel("Other people's facts kept")
        panel.grid(alpha=0.25)
    panels[0].set_ylabel("H-AUG, scope subjects")
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=5, frameon=False)
    return figure
