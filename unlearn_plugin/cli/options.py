"""Options that several commands share, spelled once."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from unlearn_plugin.data.formats import PromptFormat
from unlearn_plugin.evaluation.results import Scope
from unlearn_plugin.lm.serving import Quantisation

_MEASURING = "Measuring"
_HARDWARE = "Model and memory"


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
KeyFile = Annotated[
    Path | None,
    typer.Option(
        "--key-file",
        metavar="FILE",
        help="The key of purged cases. Their sealed records are opened in memory only.",
    ),
]
Fields = Annotated[
    list[str] | None,
    typer.Option(
        "--field", metavar="NAME", help="Read this field; repeat for more. The last is the answer."
    ),
]
PromptFormatOption = Annotated[
    PromptFormat | None,
    typer.Option(
        "--prompt-format",
        help="How the model was taught the records. Default: found by trying each.",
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
Base = Annotated[
    str | None,
    typer.Option(
        "--base",
        metavar="DIR|NAME",
        help="The model under an adapter. Default: the one that the adapter names.",
        rich_help_panel=_HARDWARE,
    ),
]
QuantisationOption = Annotated[
    Quantisation | None,
    typer.Option(
        "--quantisation",
        "--quantization",
        help="Load each model in this bitsandbytes format, as it is served. For QLoRA, give it.",
        rich_help_panel=_HARDWARE,
    ),
]
DeviceMapOption = Annotated[
    Literal["auto"] | None,
    typer.Option(
        "--device-map",
        help="Share the model's layers out over all GPUs.",
        rich_help_panel=_HARDWARE,
    ),
]
Memory = Annotated[
    float | None,
    typer.Option(
        "--memory",
        metavar="GB",
        min=0.001,
        help="The memory to plan for. Default: the device's.",
        rich_help_panel=_HARDWARE,
    ),
]
MicroBatchSize = Annotated[
    int | None,
    typer.Option(
        "--micro-batch-size",
        min=1,
        help="Records per forward pass. Default: as many as fit.",
        rich_help_panel=_HARDWARE,
    ),
]
Checkpointing = Annotated[
    bool | None,
    typer.Option(
        "--gradient-checkpointing/--no-gradient-checkpointing",
        help="Trade time for memory. Default: only if nothing else fits.",
        show_default=False,
        rich_help_panel=_HARDWARE,
    ),
]
DryRun = Annotated[
    bool,
    typer.Option(
        "--dry-run",
        help="Print the memory plan and stop. Exits with 1 if it does not fit.",
        rich_help_panel=_HARDWARE,
    ),
]


def thoroughness(all_checks: bool) -> Literal["full", "quick"]:
    return "full" if all_checks else "quick"
