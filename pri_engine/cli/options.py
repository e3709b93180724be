"""Options that several commands take, spelled once."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pri_engine.console import stderr
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.detect.llm import LLMSettings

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
LlmConcurrency = Annotated[
    int | None,
    typer.Option(
        min=1, help="Requests at once, per worker. Default: 8.", rich_help_panel=_DETECTORS
    ),
]
LlmTimeout = Annotated[
    float | None,
    typer.Option(help="Seconds to wait for a reply. Default: 120.", rich_help_panel=_DETECTORS),
]
LlmChunkChars = Annotated[
    int | None,
    typer.Option(help="Characters per request. Default: 4000.", rich_help_panel=_DETECTORS),
]


def llm_settings(url: str | None, model: str | None, **tuning: Any) -> "LLMSettings | None":
    """The LLM detector's settings from its options, or None where none was given."""
    from pri_engine.detect.llm import LLMSettings

    given = {name: value for name, value in tuning.items() if value is not None}
    if url is None and model is None and not given:
        return None
    if not url or not model:
        raise InputError("the LLM detector needs both --llm-url and --llm-model")
    return LLMSettings(url, model, **given)


def name_llm_host(llm: "LLMSettings | None") -> None:
    if llm:
        stderr.print(f"Text was sent to {llm.host}.")
