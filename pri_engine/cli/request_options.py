"""What the desk's commands share: its folder, a request in it, and the corpus to search."""

import os
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine import request
from pri_engine.cli import options, reading
from pri_engine.cli.select import ConversationField
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.request.register.matter import Matter

Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="The folder of policies, requests and cases.")
]
Reference = Annotated[str, typer.Argument(help="The request's reference, such as DSR-0142.")]
Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Default: today.")]
TakeBack = Annotated[bool, typer.Option("--undo", help="Take it back.")]
Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE")]


def day_of(given: datetime | None) -> date:
    return given.date() if given else date.today()


def register_in(folder: Path, source: "request.CorpusSource | None" = None) -> "request.Register":
    return request.Register(request.Workspace(folder, source))


def read_matter(folder: Folder, reference: Reference) -> "Matter":
    return register_in(folder)[reference]


def _read_source(
    corpus: Annotated[
        list[str], typer.Option(metavar="FILE", help="The training data; repeat for more files.")
    ],
    fields: options.Fields = None,
    conversation_field: ConversationField = None,
    encoding: reading.Encoding = None,
    exclude: reading.Exclude = None,
    *,
    detectors: options.Detectors,
) -> "request.CorpusSource":
    from pri_engine.records.sources import list_files

    if not all(map(os.path.isfile, list_files(corpus, exclude=exclude or ()))):
        raise InputError("--corpus is read many times, so it must be a file or a folder")
    paths = [os.path.abspath(path) for path in corpus]
    return request.CorpusSource(
        paths, fields or (), encoding, exclude or (), detectors.keywords(), conversation_field
    )


with_matter = options.with_options("matter", read_matter)


def with_source(command: options.Command) -> options.Command:
    return options.with_detectors(options.with_options("source", _read_source)(command))
