"""Options for how files are read, spelled once."""

from typing import Annotated

import typer

_READING = "Reading"

Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="For text that is not Unicode or Windows-1252, such as gbk or cp1250.",
        rich_help_panel=_READING,
    ),
]
Exclude = Annotated[
    list[str] | None,
    typer.Option(
        "--exclude",
        metavar="PATTERN",
        help="Leave out these files or folders, as in '*.png'; repeat for more.",
        rich_help_panel=_READING,
    ),
]
ExcludeField = Annotated[
    list[str] | None,
    typer.Option(
        "--exclude-field",
        metavar="NAME",
        help="An extra field that --fail-above need not look at; repeat for more.",
        rich_help_panel=_READING,
    ),
]
AcceptLanguage = Annotated[
    list[str] | None,
    typer.Option(
        "--accept-language",
        metavar="CODE",
        help="Let --fail-above pass text in this language, such as sv, though it is not read.",
        rich_help_panel=_READING,
    ),
]
