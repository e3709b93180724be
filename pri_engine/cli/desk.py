"""pri-engine desk"""

import os
import webbrowser
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli import options, reading
from pri_engine.cli.select import ConversationField
from pri_engine.console import stderr
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.request.register.workspace import CorpusSource

Folder = Annotated[
    Path, typer.Argument(metavar="DIR", help="The folder of policies, requests and cases.")
]
Corpus = Annotated[
    list[str],
    typer.Option("--corpus", metavar="FILE", help="The training data; repeat for more files."),
]


@options.with_detectors
def desk(
    folder: Folder,
    corpus: Corpus,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
    fields: options.Fields = None,
    conversation_field: ConversationField = None,
    encoding: reading.Encoding = None,
    exclude: reading.Exclude = None,
    *,
    detectors: options.Detectors,
) -> None:
    """Open counsel's desk in the browser: requests, reviews, replies and the policy."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError("the desk needs its extra: pip install 'unpii[desk]'")
    from pri_engine.desk.web.drawing import Desk
    from pri_engine.desk.web.server import serve

    source = source_of(corpus, fields, conversation_field, encoding, exclude, detectors)
    if folder.is_file():
        raise InputError(f"{folder}: is a file; name the desk's folder")
    folder.mkdir(parents=True, exist_ok=True)

    def announce(link: str) -> None:
        print(link, flush=True)
        stderr.print("Whoever has this link can read the cases. Ctrl+C closes the desk.")
        if not no_browser:
            Thread(target=webbrowser.open, args=(link,), daemon=True).start()

    serve(Desk(Path(os.path.abspath(folder)), source), port, announce)


def source_of(
    corpus: list[str],
    fields: list[str] | None,
    conversation_field: str | None,
    encoding: str | None,
    exclude: list[str] | None,
    detectors: options.Detectors,
) -> "CorpusSource":
    from pri_engine.records.sources import list_files
    from pri_engine.request.register.workspace import CorpusSource

    if not all(map(os.path.isfile, list_files(corpus, exclude=exclude or ()))):
        raise InputError("--corpus is read many times, so it must be a file or a folder")
    paths = [os.path.abspath(path) for path in corpus]
    return CorpusSource(
        paths, fields or (), encoding, exclude or (), detectors.keywords(), conversation_field
    )
