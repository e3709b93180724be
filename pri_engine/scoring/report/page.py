"""The template environment of every report."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pri_engine.attributes import about


def page_environment(*template_folders: Path) -> Environment:
    """Templates from those folders can extend "page.html". Every value is escaped."""
    environment = Environment(
        loader=FileSystemLoader([*template_folders, Path(__file__).parent / "templates"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["title_of"] = lambda attribute: about(attribute).title
    return environment
