"""Options that several commands take, spelled once."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pri_engine.console import stderr, warn
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.detect.llm import LLMSettings
    from pri_engine.detect.presidio import PresidioDetector
    from pri_engine.policy import Policy
    from pri_engine.scoring.engine import DetectorSettings, Engine

Command = Callable[..., None]

_DETECTORS = "Detectors"
_ROWS_PER_BATCH_WITH_A_MODEL = 32

Sources = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE...",
        help="JSON Lines, JSON, CSV, TSV, text, Excel, Parquet or Arrow, compressed or not; "
        "a folder; or - for stdin.",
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
PresidioFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--presidio",
        metavar="YAML",
        help="Add Presidio, with this recognizer, analyzer or NLP file; repeat for more.",
        rich_help_panel=_DETECTORS,
    ),
]
PresidioEntities = Annotated[
    list[str] | None,
    typer.Option(
        "--presidio-entity",
        metavar="ENTITY=ATTRIBUTE",
        help="Score a Presidio entity type as this attribute, or as 'none'; repeat for more.",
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


@dataclass
class Detectors:
    """The detectors that the command line adds to the built-in one."""

    ner: str | None = None
    llm: "LLMSettings | None" = None
    presidio: "PresidioDetector | None" = None
    _host_to_name: str | None = None

    def keywords(self) -> "DetectorSettings":
        """For `Engine`, or a function that builds one."""
        self._host_to_name = self.llm.host if self.llm else None
        return {
            "ner": self.ner,
            "llm": self.llm,
            "detectors": [self.presidio] if self.presidio else [],
        }

    def engine(self, policy: "Policy") -> "Engine":
        from pri_engine.scoring.engine import Engine

        return Engine(policy, **self.keywords())

    @property
    def batch_rows(self) -> int | None:
        """Fewer rows at a time for a slow detector, or None if there is none."""
        if self.llm:
            return max(_ROWS_PER_BATCH_WITH_A_MODEL, 4 * self.llm.concurrency)
        return _ROWS_PER_BATCH_WITH_A_MODEL if self.ner or self.presidio else None

    @property
    def fingerprint(self) -> dict[str, object]:
        """The settings that change findings, which a resumed scan must share."""
        presidio = {"presidio": self.presidio.fingerprint} if self.presidio else {}
        llm = self.llm and [self.llm.model, self.llm.chunk_chars]
        return {"ner": self.ner, "llm": llm, **presidio}

    def summary(self) -> list[str]:
        """One item per detector, for a command's closing summary. It names the LLM's host."""
        from pri_engine.detect.base import BUILT_IN

        self._host_to_name = None
        items = [BUILT_IN]
        items += [f"ner ({self.ner})"] if self.ner else []
        items += [self.presidio.name] if self.presidio else []
        items += [f"llm ({self.llm.model}, text sent to {self.llm.host})"] if self.llm else []
        return items

    def name_llm_host(self) -> None:
        if self._host_to_name:
            stderr.print(f"Text was sent to {self._host_to_name}.")


def _read_detectors(
    ner: Ner = None,
    presidio: PresidioFiles = None,
    presidio_entities: PresidioEntities = None,
    llm_url: LlmUrl = None,
    llm_model: LlmModel = None,
    llm_cache: LlmCache = None,
    llm_concurrency: LlmConcurrency = None,
    llm_timeout: LlmTimeout = None,
    llm_chunk_chars: LlmChunkChars = None,
) -> Detectors:
    """Each parameter here is an option of every command that detects."""
    llm = llm_settings(
        llm_url,
        llm_model,
        cache=llm_cache,
        concurrency=llm_concurrency,
        timeout=llm_timeout,
        chunk_chars=llm_chunk_chars,
    )
    return Detectors(ner, llm, _presidio_detector(presidio or [], presidio_entities or []))


def _presidio_detector(files: list[Path], pairs: list[str]) -> "PresidioDetector | None":
    if not files:
        if pairs:
            raise InputError("--presidio-entity needs --presidio FILE")
        return None
    from pri_engine.detect.presidio import PresidioDetector

    entities: dict[str, str | None] = {}
    for pair in pairs:
        entity, _, attribute = map(str.strip, pair.partition("="))
        if not entity or not attribute:
            raise InputError("--presidio-entity takes ENTITY=ATTRIBUTE, as in WARD=health")
        entities[entity] = None if attribute == "none" else attribute
    return PresidioDetector.from_yaml(*files, entities=entities)


def with_options(name: str, read: Callable[..., object]) -> Callable[[Command], Command]:
    """A command takes the parameters of `read` for its own `name`, which gets the result."""
    shared = inspect.signature(read).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            value = read(**{key: arguments.pop(key) for key in shared})
            command(**arguments, **{name: value})

        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for own in inspect.signature(command).parameters.values()
            for parameter in (shared.values() if own.name == name else [own])
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate


def with_detectors(command: Command) -> Command:
    """Give a command the detector options, read into its keyword `detectors: Detectors`.

    However the command ends, the user is told where text was sent.
    """

    @wraps(command)
    def run(detectors: Detectors, **arguments: Any) -> None:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: warn(str(message))
                command(**arguments, detectors=detectors)
        finally:
            detectors.name_llm_host()

    return with_options("detectors", _read_detectors)(run)


def llm_settings(url: str | None, model: str | None, **tuning: Any) -> "LLMSettings | None":
    """The LLM detector's settings from its options, or None where none was given."""
    from pri_engine.detect.llm import LLMSettings

    given = {name: value for name, value in tuning.items() if value is not None}
    if url is None and model is None and not given:
        return None
    if not url or not model:
        raise InputError("the LLM detector needs both --llm-url and --llm-model")
    return LLMSettings(url, model, **given)
