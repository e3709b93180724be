"""Options that `run` and `verify` share, spelled once. They are `load_inputs`' arguments."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

_MEASURING = "Measuring"


class Scope(StrEnum):
    SUBJECTS = "subjects"
    CATEGORY = "category"


Forget = Annotated[
    Path,
    typer.Option(
        "--forget",
        metavar="FILE|DIR",
        help="The records to forget, or a folder that `pri-engine select` wrote.",
    ),
]
Retain = Annotated[
    Path | None,
    typer.Option("--retain", metavar="FILE", help="Records that the model should keep knowing."),
]
Scores = Annotated[
    Path | None,
    typer.Option("--scores", metavar="FILE", help="Scores from `pri-engine score`."),
]
Policy = Annotated[
    str | None,
    typer.Option(
        "--policy", metavar="NAME|PATH", help="Score the records now instead. Default: unpii."
    ),
]
Previous = Annotated[
    list[Path] | None,
    typer.Option(
        "--previous",
        metavar="DIR",
        help="An earlier run or erasure folder, whose people must stay forgotten. Repeat for more.",
    ),
]
Fields = Annotated[
    list[str] | None,
    typer.Option(
        "--field", metavar="NAME", help="Read this field; repeat for more. The last is the answer."
    ),
]
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write.")]
Utility = Annotated[
    Path | None,
    typer.Option(
        "--utility",
        metavar="FILE",
        help="Questions or text without personal data. Default: built-in general knowledge.",
        rich_help_panel=_MEASURING,
    ),
]
Rephrasings = Annotated[
    Path | None,
    typer.Option(
        "--rephrasings",
        metavar="FILE",
        help="The forget records asked in other words, under the same ids. Default: built-in.",
        rich_help_panel=_MEASURING,
    ),
]
Holdout = Annotated[
    Path | None,
    typer.Option(
        "--holdout",
        metavar="FILE",
        help="Similar records that the model never learned, for membership inference.",
        rich_help_panel=_MEASURING,
    ),
]
Others = Annotated[
    Path | None,
    typer.Option(
        "--others",
        metavar="FILE",
        help="Other people's records that the model learned, outside the retain set.",
        rich_help_panel=_MEASURING,
    ),
]
Twin = Annotated[
    str | None,
    typer.Option(
        "--twin",
        metavar="DIR|NAME",
        help="A model trained the same way without the records, to compare with.",
        rich_help_panel=_MEASURING,
    ),
]
ScopeOption = Annotated[
    Scope,
    typer.Option(
        "--scope",
        help="subjects: forget these people, keep the others. category: forget this kind of data.",
        rich_help_panel=_MEASURING,
    ),
]
AllChecks = Annotated[
    bool,
    typer.Option(
        "--all-checks/--quick-checks",
        help="All checks add relearning, quantised weights, and more phrasings and samples.",
        rich_help_panel=_MEASURING,
    ),
]


def thoroughness(all_checks: bool) -> Literal["full", "quick"]:
    return "full" if all_checks else "quick"
