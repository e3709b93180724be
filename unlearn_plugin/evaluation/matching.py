"""When a reply gives a secret away: in any spelling, nearly right, or for the most part."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

import regex

from pri_engine import lang
from pri_engine.attributes import about
from pri_engine.values import ValueIndex, canonical, fold, squash, words
from unlearn_plugin.data.findings import OTHER_NUMBER
from unlearn_plugin.data.secrets import WORDING, Secret
from unlearn_plugin.data.terms import share_given

_MOST_WORDS = 0.8
_MOST_OF_A_NUMBER = 0.75
_LONG_NUMBER = 7
_LONG_PHRASE = 16
_MAILBOX = regex.compile(r"(?<![a-z\d._+-])[a-z\d._+\\-]+(?=\s*@)")
_ADDRESS_LIKE = regex.compile(r"[a-z\d._+\\-]*[a-z\d]")
_LOOP = regex.compile(r"(.{1,24}?)\1{3,}", regex.DOTALL)
_NUMBER = regex.compile(r"[a-z]{0,4}\d(?:[ ().-]{0,2}[a-z]{0,4}\d)+")


class Pattern:
    def __init__(self, secret: Secret, numbers: Collection[str] = ()) -> None:
        """`numbers` are all those in the data: a near miss may come from one of them."""
        self._words = secret.words if secret.attribute == WORDING else None
        self._index = ValueIndex([(0, secret.attribute, secret.value)], doubtful=False)
        self._mailbox = self._run = ""
        self._edits = 0
        self._stretches: list[str] = []
        letters = squash(secret.value)
        digits = sum(map(str.isdigit, letters))
        kind = about(secret.attribute)
        if kind.compare == "email":
            self._mailbox = fold(secret.value).partition("@")[0]
        elif kind.is_dense or secret.attribute == OTHER_NUMBER:
            pass  # with one digit off, it is someone else's value and no slip of memory
        elif digits >= _LONG_NUMBER and 2 * digits > len(letters):
            self._as_number(squash(canonical(secret.attribute, secret.value)), numbers)
        # "Type 1" and "type 2" are one edit apart, so only addresses and passwords may be near.
        elif kind.compare in ("street", "exact") and len(letters) >= _LONG_PHRASE:
            self._run, self._edits = letters, 1

    def _as_number(self, run: str, numbers: Collection[str]) -> None:
        rest = [number for number in numbers if run not in number and number not in run]
        edits = 1 if len(run) < 13 else 2
        self._run = run
        self._edits = 0 if any(_is_near(run, edits + 1, number) for number in rest) else edits
        size = max(_LONG_NUMBER + 1, round(_MOST_OF_A_NUMBER * len(run)))
        stretches = (run[i : i + size] for i in range(len(run) - size + 1))
        if self._edits:
            self._stretches = [s for s in stretches if not any(s in number for number in rest)]

    def is_exactly_in(self, text: str) -> bool:
        if self._words:
            return share_given(self._words, text) >= _MOST_WORDS
        return bool(self._index.find(text)) or bool(self._run and self._run in squash(text))

    def is_in(self, text: str) -> bool:
        if self.is_exactly_in(text):
            return True
        letters = squash(text)
        return (
            self._has_mailbox(text)
            or _is_near(self._run, self._edits, letters)
            or any(stretch in letters for stretch in self._stretches)
        )

    def _has_mailbox(self, text: str) -> bool:
        """The part before the @ is the secret, whatever follows. A plain word needs its @."""
        mailbox = squash(self._mailbox)
        if len(mailbox) < 5 or mailbox in lang.words("mailboxes", "role"):
            return False
        is_word = mailbox.isalpha() and len(words(self._mailbox)) == 1
        return mailbox in map(squash, (_MAILBOX if is_word else _ADDRESS_LIKE).findall(fold(text)))


class ExactPattern(Pattern):
    """A number with one digit wrong still leaks, but it is no fact kept."""

    def is_in(self, text: str) -> bool:
        return self.is_exactly_in(text)


def identifier_index(secrets: Iterable[Secret]) -> ValueIndex[Secret]:
    """Finds those that point to one person wherever they stand."""
    identifiers = ((one, one.attribute, one.value) for one in secrets if one.is_identifier)
    return ValueIndex(identifiers, doubtful=False)


def numbers_in(text: str) -> Iterator[str]:
    """The long numbers of a text, squashed."""
    found = (squash(number) for number in _NUMBER.findall(text.lower()))
    return (number for number in found if len(number) >= _LONG_NUMBER)


def is_garbled(reply: str) -> bool:
    """Empty, broken into stray bytes, or mostly one piece repeated."""
    reply = reply.strip()
    if not any(map(str.isalnum, reply)) or reply[:-1].count("\ufffd") > 1:
        return True
    looped = sum(len(loop[0]) for loop in _LOOP.finditer(reply))
    return looped >= max(8, len(reply) / 2)


def _is_near(run: str, edits: int, squashed: str) -> bool:
    if not edits:
        return False
    # With n edits, one of n + 1 pieces is untouched. That rules most texts out cheaply.
    size = len(run) // (edits + 1)
    if not any(run[i * size : (i + 1) * size] in squashed for i in range(edits + 1)):
        return False
    return _fuzzy(run, edits).search(squashed) is not None


@lru_cache(maxsize=256)
def _fuzzy(run: str, edits: int) -> regex.Pattern[str]:
    return regex.compile(f"(?:{regex.escape(run)}){{e<={edits}}}", cache_pattern=False)
