"""pri-engine desk"""

import os
import webbrowser
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated

import typer

from pri_engine.cli.request_options import Folder, with_source
from pri_engine.console import stderr
from pri_engine.errors import InputError

if TYPE_CHECKING:
    from pri_engine.request.register.workspace import CorpusSource


@with_source
def desk(
    folder: Folder,
    source: "CorpusSource",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Open counsel's desk in the browser: requests, reviews, replies and the policy."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError("the desk needs its extra: pip install 'unpii[desk]'")
    from pri_engine.desk.web.drawing import Desk
    from pri_engine.desk.web.server import serve

    if folder.is_file():
        raise InputError(f"{folder}: is a file; name the desk's folder")
    folder.mkdir(parents=True, exist_ok=True)

    def announce(link: str) -> None:
        print(link, flush=True)
        stderr.print("Whoever has this link can read the cases. Ctrl+C closes the desk.")
        if not no_browser:
            Thread(target=webbrowser.open, args=(link,), daemon=True).start()

    serve(Desk(Path(os.path.abspath(folder)), source), port, announce)
