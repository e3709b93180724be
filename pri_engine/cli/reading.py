"""Options for how files are read, spelled once."""

from functools import partial
from typing import Annotated

import typer

_option = partial(typer.Option, rich_help_panel="Reading")

Encoding = Annotated[
    str | None, _option(metavar="NAME", help="In place of the one that is guessed, as in cp1250.")
]
Exclude = Annotated[
    list[str] | None,
    _option(metavar="PATTERN", help="Leave out these files or folders, as in '*.png'; repeatable."),
]
ExcludeField = Annotated[
    list[str] | None,
    _option(metavar="NAME", help="An extra field that --fail-above need not look at; repeatable."),
]
AcceptLanguage = Annotated[
    list[str] | None,
    _option(metavar="CODE", help="Let --fail-above pass text in this unread language, such as sv."),
]
