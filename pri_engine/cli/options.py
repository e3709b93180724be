"""Options that several commands take, spelled once."""

from pathlib import Path
from typing import Annotated

import typer

_DETECTORS = "Detectors"

Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE...",
        help="JSON Lines, JSON, CSV, TSV or Parquet, gzipped or not; a folder; or - for stdin.",
    ),
]
PolicyName = Annotated[
    str,
    typer.Option(
        "--policy", metavar="NAME|PATH", help="unpii, gdpr, ccpa, pipl, or a policy file."
    ),
]
Fields = Annotated[
    list[str] | None,
    typer.Option(
        "--field",
        metavar="NAME",
        help="Scan this field; repeat for more. The last is the answer. '*' scans them all.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Ner = Annotated[
    str | None,
    typer.Option(
        "--ner",
        metavar="MODEL",
        help="Add a spaCy or Hugging Face model for names and places.",
        rich_help_panel=_DETECTORS,
    ),
]
LlmUrl = Annotated[
    str | None,
    typer.Option(
        "--llm-url",
        metavar="URL",
        help="Also send each record to this OpenAI-compatible server. Key: UNPII_LLM_API_KEY.",
        rich_help_panel=_DETECTORS,
    ),
]
LlmModel = Annotated[
    str | None,
    typer.Option(
        "--llm-model", metavar="NAME", help="The model on that server.", rich_help_panel=_DETECTORS
    ),
]
LlmCache = Annotated[
    Path | None,
    typer.Option(
        "--llm-cache",
        metavar="DIR",
        help="Where LLM findings are cached, as offsets. Default: the user's cache folder.",
        rich_help_panel=_DETECTORS,
    ),
]
