"""Undoes the disguises of ordinary text, and keeps the way back to the original offsets."""

import re
import unicodedata

from pri_engine.values.escapes import Rewritten, without_escapes
from pri_engine.values.number_words import with_spoken_digits

_INVISIBLE = "\u00ad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
_ACCENTS = "\u0300-\u036f"
_MARKS = re.compile(rf"[{_INVISIBLE}]+|[^\W\d_][{_ACCENTS}]{{1,8}}|[\ufb00-\ufb06]")
_HAS_MARKS = re.compile(rf"[{_INVISIBLE}{_ACCENTS}\ufb00-\ufb06]")
_LAYOUT = re.compile(
    r"(?i:\\users|\\home)\\{1,2}[nrt]"  # C:\Users\nancy holds no line break
    r"|\r\n|\\r\\n|\\{1,2}[nrt]"
    r"|(?:\x1b|\\(?:u001[bB]|x1[bB]|033|e))\[[0-9;?]{0,20}[A-Za-z]"  # a terminal's colours
)
_HAS_ESCAPES = re.compile(r"[\r\\&%\x1b]")
# In a link, + is a space, though not in an email address or a key.
_QUERY_VALUE = re.compile(
    r"(?:(?<=[?&])|\b(?=\w{1,30}=[^\s&]{0,80}%[0-9A-F]{2}))"
    r"(?!\w{0,20}(?i:pass|pwd|key|token|secret|sig))\w{1,30}=\+?"
    r"(?![^\s&]{0,80}(?:@|%40))([^\s&]{1,200})"
)
_RAISED_DOT = re.compile(r"[·•∙・](?<=\d.)(?=\d)")  # between the groups of a number
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")


class _PlainForms(dict[int, str]):
    """A translation table, one character for one, that fills itself as characters turn up."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        category = unicodedata.category(character)
        if category == "Nd":
            plain = str(unicodedata.digit(character))
        elif _CONTROL.match(character):
            plain = " "
        elif category in ("Zs", "Pd"):
            plain = " " if category == "Zs" else "-"
        else:
            folded = unicodedata.normalize("NFKC", character)
            plain = folded if len(folded) == 1 and category != "No" else character
        self[code] = plain
        return plain


# İ is the one letter whose lower case is longer than itself.
_PLAIN = _PlainForms(
    str.maketrans("‘’ʼ´“”„«»−İ\u2028\u2029\x85", '\'\'\'\'"""""-I\n\n\n').items()  # type: ignore[arg-type]
)


def normalized(original: str) -> Rewritten:
    """With plain spaces, dashes, digits and accents, and no escapes or invisible marks."""
    plain = Rewritten(_QUERY_VALUE.sub(_with_spaces, original) if "+" in original else original)
    if _HAS_ESCAPES.search(original):
        plain = without_escapes(plain.replace(_LAYOUT, _plain_layout))
    if not plain.text.isascii() and _HAS_MARKS.search(plain.text):
        plain = plain.replace(_MARKS, _without_marks)
    if not plain.text.isascii() or _CONTROL.search(plain.text):
        plain = Rewritten(_RAISED_DOT.sub(".", plain.text.translate(_PLAIN)), plain)
    return with_spoken_digits(plain)


def _with_spaces(parameter: re.Match[str]) -> str:
    return parameter[0].removesuffix(parameter[1]) + parameter[1].replace("+", " ")


def _plain_layout(piece: str) -> str:
    if "[" in piece:
        return ""
    if len(piece) > len(r"\r\n"):
        return piece
    return "\t" if piece.endswith("t") else "\n"


def _without_marks(piece: str) -> str:
    composed = unicodedata.normalize("NFKC", piece)
    return "".join(c for c in composed if unicodedata.category(c) not in ("Cf", "Mn", "Cn"))
