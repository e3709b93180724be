"""Options that several commands take, spelled once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pri_engine.console import stderr
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.detect.llm import LLMSettings
    from pri_engine.detect.presidio import PresidioDetector
    from pri_engine.policy import Policy
    from pri_engine.scoring.engine import DetectorSettings, Engine

Command = Callable[..., None]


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
_option = partial(typer.Option, rich_help_panel="Detectors")
Ner = Annotated[
    str | None,
    _option(metavar="MODEL", help="Add a spaCy or Hugging Face model for names and places."),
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
    presidio: Annotated[
        list[Path] | None,
        _option(
            metavar="YAML",
            help="Add Presidio, with this recognizer, analyzer or NLP file; repeat for more.",
        ),
    ] = None,
    presidio_entity: Annotated[
        list[str] | None,
        _option(
            metavar="ENTITY=ATTRIBUTE",
            help="Score a Presidio entity type as this attribute, or as 'none'; repeat for more.",
        ),
    ] = None,
    llm_url: Annotated[
        str | None,
        _option(
            metavar="URL",
            help="Also send each record to this OpenAI-compatible server. Key: UNPII_LLM_API_KEY.",
        ),
    ] = None,
    llm_model: Annotated[
        str | None, _option(metavar="NAME", help="The model on that server.")
    ] = None,
    llm_cache: Annotated[
        Path | None,
        _option(
            metavar="DIR",
            help="Where LLM findings are cached, as offsets. Default: the user's cache folder.",
        ),
    ] = None,
    llm_concurrency: Annotated[
        int | None, _option(min=1, help="Requests at once, per worker. Default: 8.")
    ] = None,
    llm_timeout: Annotated[
        float | None, _option(help="Seconds to wait for a reply. Default: 120.")
    ] = None,
    llm_chunk_chars: Annotated[
        int | None, _option(help="Characters per request. Default: 4000.")
    ] = None,
) -> Detectors:
    """Each parameter here is an option of every command that detects."""
    llm = _llm_settings(
        llm_url,
        llm_model,
        cache=llm_cache,
        concurrency=llm_concurrency,
        timeout=llm_timeout,
        chunk_chars=llm_chunk_chars,
    )
    return Detectors(ner, llm, _presidio_detector(presidio or [], presidio_entity or []))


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
            command(**arguments, detectors=detectors)
        finally:
            detectors.name_llm_host()

    return with_options("detectors", _read_detectors)(run)


def _llm_settings(url: str | None, model: str | None, **tuning: Any) -> "LLMSettings | None":
    """The LLM detector's settings from its options, or None where none was given."""
    from pri_engine.detect.llm import LLMSettings

    given = {name: value for name, value in tuning.items() if value is not None}
    if url is None and model is None and not given:
        return None
    if not url or not model:
        raise InputError("the LLM detector needs both --llm-url and --llm-model")
    return LLMSettings(url, model, **given)
