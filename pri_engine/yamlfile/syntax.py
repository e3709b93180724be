"""From bytes to YAML nodes, within limits, with syntax errors in plain words."""

import re
import string
import warnings
from pathlib import Path
from typing import Any, ClassVar, NoReturn

import yaml

from pri_engine.encoding import encoding_of
from pri_engine.yamlfile.problems import FileProblems, Place, Problem

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000
MAX_TEXT = 5 * MAX_BYTES

CURLY_QUOTES = "“”‘’„‚«»"
STRAIGHT_QUOTES_FIX = "retype them as straight quotes ('), in a plain-text editor"
BACKSLASH_FIX = r"use single quotes, which keep a backslash as typed: '\bEMP-\d{6}'"

_ODD_INDENT = re.compile(r"^( *)([\t\u3000])[ \t\u3000]*(?=[^\s#])", re.MULTILINE)


class _TooMuch(yaml.MarkedYAMLError):
    """A limit was passed. `problem` is the message and `note` the fix."""


class _Composer(yaml.SafeLoader):
    """Counts what aliases would expand to, so that a small file cannot grow without bound."""

    # An unknown escape is reported later, with the file's other problems.
    ESCAPE_REPLACEMENTS: ClassVar[dict[str, str]] = {  # type: ignore[misc]
        **{c: c for c in string.printable if c not in "xuU\n\r"},
        **yaml.SafeLoader.ESCAPE_REPLACEMENTS,
    }

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.depth = self.values = self.characters = 0
        self.sizes: dict[int, tuple[int, int]] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        values, characters = self.values, self.characters
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self._refuse(event, f"nested more than {MAX_DEPTH} deep", "check the brackets")
        node = super().compose_node(parent, index)
        assert node is not None
        self.depth -= 1
        if isinstance(event, yaml.AliasEvent):
            if id(node) not in self.sizes:
                self._refuse(event, "this alias (*) refers to itself", "write the value out")
            self.values += self.sizes[id(node)][0]
            self.characters += self.sizes[id(node)][1]
        else:
            self.values += 1
            self.characters += len(node.value) if isinstance(node, yaml.ScalarNode) else 0
            self.sizes[id(node)] = (self.values - values, self.characters - characters)
        if self.values > MAX_VALUES or self.characters > MAX_TEXT:
            self._refuse(
                event,
                f"too large: over {MAX_VALUES:,} values or {MAX_TEXT:,} characters, "
                "counting what aliases (*) repeat",
                "remove the aliases, or split the file",
            )
        return node

    def _refuse(self, event: Any, message: str, fix: str) -> NoReturn:
        raise _TooMuch(problem=message, problem_mark=event.start_mark, note=fix)


def read_text(path: Path, *, only_unicode: bool = False) -> str:
    """The file's text with plain line ends, in whichever encoding an editor saved it.

    `only_unicode` is for names to search for. A wrong guess would leave their records behind.
    """
    place = Place(str(path))
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        _stop(place, f"cannot be read: {error.strerror}", "check the path")
    if len(data) > MAX_BYTES:
        _stop(place, f"too large: the limit is {MAX_BYTES:,} bytes", "check that it is the file")
    if data.startswith((b"PK\x03\x04", b"{\\rtf", b"\xd0\xcf\x11\xe0", b"%PDF")):
        _stop(place, "this is a formatted document, not plain text", "save it as plain text")
    if not (encoding := encoding_of(data)).startswith("utf") and only_unicode:
        encoding = "utf-8"
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        place = _place_at(str(path), data.decode("latin-1"), error.start)
        _stop(place, "this text is not UTF-8", "choose Save as, and there the UTF-8 encoding")
    if not encoding.startswith("utf"):  # a few letters do not show a code page for certain
        message = f"{path}: is not Unicode, and was read as {encoding}. Save it as UTF-8"
        warnings.warn(message, stacklevel=1)
    return plain(text)


def plain(text: str) -> str:
    """Text pasted from a web page has non-breaking spaces, which look like any other."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ")


def compose(text: str, file: str) -> tuple[yaml.Node | None, list[Problem]]:
    """The root node, and the problems that could be read past. Raises at any that cannot."""
    try:
        if not any(match[2] != "\t" for match in _ODD_INDENT.finditer(text)):
            return _Composer(text).get_single_node(), []
    except yaml.YAMLError as error:
        if isinstance(error, _TooMuch) or "\t" not in text:
            raise FileProblems([_explain(error, text, file)]) from None
    except (ValueError, OverflowError):  # an escape such as \UFFFFFFFF
        _stop(Place(file), "a backslash inside double quotes is not understood", BACKSLASH_FIX)
    problems = list(_indent_problems(text, file))
    text = _ODD_INDENT.sub(lambda m: " " * len(m[0].replace("\t", "  ")), text).replace("\t", " ")
    try:
        return compose(text, file)[0], problems
    except FileProblems as error:
        raise FileProblems(problems or error.problems) from None


def _indent_problems(text: str, file: str) -> list[Problem]:
    problems = []
    for number, line in enumerate(text.split("\n"), 1):
        if match := _ODD_INDENT.match(line):
            kind = "a tab" if match[2] == "\t" else "a full-width space"
            place = Place(file, number, match.start(2) + 1)
            fix = "indent with ordinary spaces, two for each step"
            problems.append(Problem(place, f"this line is indented with {kind}", fix))
    return problems


def _explain(error: yaml.YAMLError, text: str, file: str) -> Problem:
    """PyYAML's own words are for programmers, and may quote a personal value."""
    if isinstance(error, yaml.reader.ReaderError):
        place = _place_at(file, text, error.position)
        return Problem(place, "there is an invisible control character here", "retype this line")
    assert isinstance(error, yaml.MarkedYAMLError)
    said = f"{error.context} {error.problem}"
    unclosed = "quoted scalar" in said or "flow" in said or "simple key" in said
    mark = (error.context_mark if unclosed else None) or error.problem_mark
    assert mark is not None
    place = Place(file, mark.line + 1, mark.column + 1)
    if isinstance(error, _TooMuch):
        return Problem(place, str(error.problem), str(error.note))
    line = text[mark.index - mark.column :].partition("\n")[0]
    if line.startswith("```"):
        return Problem(place, "this line is Markdown, not YAML", "remove the lines of backticks")
    if any(quote in line for quote in CURLY_QUOTES):
        return Problem(place, "curly quotes are not quotes in YAML", STRAIGHT_QUOTES_FIX)
    return next(Problem(place, message, fix) for sign, message, fix in _ADVICE if sign in said)


_QUOTE_IT = "put the text in single quotes"
_ADVICE = (
    ("escape", "a backslash inside double quotes is not understood", BACKSLASH_FIX),
    ("quoted scalar", "this quote is never closed", "add the closing quote"),
    (
        "mapping values",
        "a colon is not expected here",
        f"line this key up with its neighbours; if the colon is part of a text, {_QUOTE_IT}",
    ),
    ("simple key", "this line has no ': '", "write 'key: value', with a space after the colon"),
    (
        "flow",
        "these brackets cannot be read",
        f"close them and part the items with commas; if an item holds [ ] {{ }} or ', {_QUOTE_IT} "
        "and double any ' inside",
    ),
    ("single document", "a second document starts here", "remove the '---' line"),
    ("alias", "a value cannot start with * unless it names an anchor (&)", _QUOTE_IT),
    ("anchor", "a value cannot start with &, and an anchor's name cannot repeat", _QUOTE_IT),
    ("cannot start any token", "a value cannot start with this character", _QUOTE_IT),
    (
        "",
        "this does not line up with what comes before it",
        "check the indentation, and that any quotes enclose the whole value",
    ),
)


def _place_at(file: str, text: str, index: int) -> Place:
    return Place(file, text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index))


def _stop(place: Place, message: str, fix: str) -> NoReturn:
    raise FileProblems([Problem(place, message, fix)]) from None
