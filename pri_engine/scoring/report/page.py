"""The template environment of every report."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_TITLES = {
    "us_ssn": "Social Security number",
    "ip_address": "IP address",
    "credential": "Password or key",
    **{
        f"{word}_id": f"{word.title()} ID"
        for word in "national tax insurance vehicle device".split()
    },
}


def page_environment(*template_folders: Path) -> Environment:
    """Templates from those folders can extend "page.html". Every value is escaped."""
    environment = Environment(
        loader=FileSystemLoader([*template_folders, Path(__file__).parent / "templates"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["title_of"] = title_of
    return environment


def title_of(attribute: str) -> str:
    """An attribute as a reader would write it."""
    return _TITLES.get(attribute, attribute.replace("_", " ").capitalize())
