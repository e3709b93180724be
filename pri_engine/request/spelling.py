"""One spelling for text that reads the same: no accents, no look-alike punctuation."""

import unicodedata

import regex

# Chinese and Japanese put no space between words, so their letters never glue to a value.
WORD_CHAR = r"[[\p{L}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}]]"
START, END = f"(?<!{WORD_CHAR})", f"(?!{WORD_CHAR})"

_INVISIBLE = regex.compile(r"[\p{Mn}\p{Cf}]+")
_DASH = regex.compile(r"[\p{Pd}\u2212]")
_ESCAPED_SPACE = regex.compile(r"\\[nrt]")
_ESCAPED_LETTER = regex.compile(r"\\u((?![dD][89a-fA-F])[0-9a-fA-F]{4})")
_FOREIGN_DIGIT = regex.compile(r"(?![0-9])\d")
_UNDECOMPOSED = str.maketrans(
    dict(zip("øØłŁđĐðÐıħ’‘ʼ`", "oOlLdDdDih''''", strict=True))
    | {"ß": "ss", "ẞ": "SS", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th"}
)
_SPELLED_OUT = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}
    | {"Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "Ø": "Oe", "Å": "Aa"}
)


def compiled(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.IGNORECASE | regex.VERSION1)


def plain(text: str) -> str:
    """Letter case is kept, since a capital tells the name Rose from the flower."""
    text = _unescaped(text)
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKD", text)).translate(_UNDECOMPOSED)
    text = _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), text)
    return unicodedata.normalize("NFC", _DASH.sub("-", text))


def spellings(text: str) -> list[str]:
    """Müller is typed as both Muller and Mueller."""
    spelled_out = unicodedata.normalize("NFC", _unescaped(text)).translate(_SPELLED_OUT)
    return list(dict.fromkeys([plain(text), plain(spelled_out)]))


def _unescaped(text: str) -> str:
    """JSON inside a text, such as a tool call, keeps its escapes."""
    if "\\" not in text:
        return text
    return _ESCAPED_SPACE.sub("\n", _ESCAPED_LETTER.sub(lambda code: chr(int(code[1], 16)), text))
