"""Undoes what JSON, links, HTML and wrong decoding do to text, and keeps the way back."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import takewhile
from operator import eq
from urllib.parse import unquote

_ESCAPE = re.compile(
    r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\{1,4}u[0-9a-fA-F]{4}"
    r"|\\{1,2}[!-/:-@\[\]^_`{-~]"
    r"|%(?:25)?[0-7][0-9a-fA-F]|%[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){1,3}"
    r"|%[c-fC-F][0-9a-fA-F]|\\x[c-f][0-9a-f](?:\\x[89ab][0-9a-f]){0,3}"
    r"|&(?:amp;)?(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8});"
    r"|\x1b\[[0-9;]{0,16}m"
    r"|[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?"
    r"|[ぁ-ヺｦ-ﾝ][\u3099\u309a\uff9e\uff9f]"
)
# Each of these may also mean just what it says, as in C:\nancy or ?q=ask+maya@example.org.
_MAYBE_ESCAPE = re.compile(
    r"\\[nrt]|\+[\w.-]{1,64}(?=@)|=\r?\n|=[0-7][0-9A-F]|=[C-F][0-9A-F](?:=[89AB][0-9A-F]){1,3}"
)
_MOJIBAKE = re.compile("[Â-ô√РС][\x80-\xbfŒœŠšŸŽžƒˆ˜–-›€™∂∫Ђ-Џђ-џ]")
# Every escape above that is ASCII starts with one of these.
_OPENS_AN_ESCAPE = re.compile(r"[\\%&+=\x1b]")
_CHUNK = re.compile(r'[^ \t\r\n"]{2,200}')
_UMLAUT = re.compile("[äöüøåÄÖÜØÅ]|[aouAOU]\u0308")
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})

Edit = tuple[int, int, str]
"""A start, an end, and what is to stand there."""


class Rewritten:
    """A text, and for each piece that was replaced, where it stood in the source."""

    def __init__(self, text: str, source: "Rewritten | None" = None) -> None:
        self.text, self._source = text, source
        self._starts: list[int] = []
        self._edits: list[tuple[int, int, int]] = []  # end here; start and end in the source

    def replace(self, pattern: re.Pattern[str], replacement: Callable[[str], str]) -> "Rewritten":
        """Itself, if nothing changes."""
        if not (first := pattern.search(self.text)):
            return self
        matches = pattern.finditer(self.text, first.start())
        return self.edited(
            _narrowed(match.start(), match[0], new)
            for match in matches
            if (new := replacement(match[0])) != match[0]
        )

    def edited(self, edits: Iterable[Edit]) -> "Rewritten":
        """They are in order, and do not overlap. Itself, if there are none."""
        result, done, length = Rewritten("", self), 0, 0
        pieces: list[str] = []
        for start, end, new in edits:
            pieces += (self.text[done:start], new)
            result._starts.append(length + start - done)
            length += start - done + len(new)
            result._edits.append((length, start, end))
            done = end
        result.text = "".join([*pieces, self.text[done:]])
        return result if pieces else self

    @property
    def keeps_offsets(self) -> bool:
        return not self._edits and (self._source is None or self._source.keeps_offsets)

    def replaced_spans(self) -> Iterator[tuple[int, int]]:
        """In the original text: what the last step took out."""
        for _, start, end in self._edits:
            if self._source and start < end:
                yield self._source.original_span(start, end)

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        if self._source is None:
            return start, end
        return self._source.original_span(self._origin(start)[0], self._origin(end - 1)[1])

    def _origin(self, at: int) -> tuple[int, int]:
        index = bisect_right(self._starts, at) - 1
        end, source_start, source_end = self._edits[index] if index >= 0 else (0, 0, 0)
        if at < end:
            return source_start, source_end
        return source_end + at - end, source_end + at - end + 1


def _narrowed(at: int, old: str, new: str) -> Edit:
    """What the two have in common at either end keeps its own place."""
    head = _shared_start(old[:-1], new[:-1])
    tail = _shared_start(old[:head:-1], new[:head:-1])
    return at + head, at + len(old) - tail, new[head : len(new) - tail]


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def without_escapes(reading: Rewritten) -> Rewritten:
    return reading if _is_plain(reading.text) else reading.replace(_ESCAPE, _unescape)


def unescaped(text: str) -> str:
    return without_escapes(Rewritten(text)).text


def _is_plain(text: str) -> bool:
    return text.isascii() and not _OPENS_AN_ESCAPE.search(text)


def readings(text: str) -> list[Rewritten]:
    """Every way to read a text. Most texts have one."""
    if _is_plain(text):
        return [Rewritten(text)]
    plain = Rewritten(text).replace(_ESCAPE, _unescape)
    repaired = plain.replace(_MAYBE_ESCAPE, _unescape)
    if repaired.text.isascii():
        return list(dict.fromkeys([plain, repaired]))
    if _MOJIBAKE.search(repaired.text):
        repaired = repaired.replace(_CHUNK, _without_mojibake)
    return list(dict.fromkeys([plain, repaired, repaired.replace(_UMLAUT, _spelled_out)]))


def _unescape(escape: str) -> str:
    match escape[0]:
        case "\\" if "u" in escape:
            units = bytes.fromhex(escape.replace("\\", "").replace("u", ""))
            return units.decode("utf-16-be", "replace")
        case "\\" if "x" in escape:
            return _unescape(escape.replace("\\x", "%"))
        case "\\":
            return {"n": "\n", "r": "\n", "t": "\t"}.get(escape[1], escape[-1])
        case "%" if len(escape) == 3:  # one byte is Latin-1, as old links have it
            return unquote(escape, "latin-1")
        case "%":
            return unquote(unquote(escape))
        case "=":  # quoted-printable, in the source of an email
            return "" if escape.endswith("\n") else unquote(escape.replace("=", "%"))
        case "\x1b":  # a terminal's colour
            return " "
        case "&":
            return html.unescape(html.unescape(escape))
        case "+":  # the tag of an email address
            return ""
    return unicodedata.normalize("NFKC", escape)


@lru_cache(maxsize=1024)
def _without_mojibake(chunk: str) -> str:
    from ftfy import fix_encoding

    return chunk if chunk.isascii() else fix_encoding(chunk)


def _spelled_out(letter: str) -> str:
    """Müller is typed as Mueller, as well as Muller."""
    spelled = unicodedata.normalize("NFC", letter).lower().translate(_SPELLED_OUT)
    return spelled if letter.islower() else spelled.capitalize()
