"""Decides whether a finding is one of a policy's allowed values."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date

from pri_engine.policy.file import Allowance
from pri_engine.scores import Finding

# In these, punctuation tells one value from another.
_EXACT = ("email", "ip_address", "credential", "precise_location")
# A detector finds these piece by piece, so a piece of an allowed value counts as allowed.
_PIECES = {
    "name": (None, "name", "street_address"),
    "street_address": (None, "street_address"),
    "region": (None, "street_address", "region"),
    "postal_code": (None, "street_address"),
}
_PHONE_TAIL = 6


class AllowList:
    def __init__(self, entries: Sequence[Allowance]) -> None:
        self._entries = entries
        self._by_letters: dict[str, list[int]] = {}
        self._by_tail: dict[str, list[int]] = {}
        self._by_word: dict[str, list[int]] = {}
        for index, entry in enumerate(entries):
            letters = "".join(_words(entry.value))
            self._by_letters.setdefault(letters, []).append(index)
            self._by_tail.setdefault(letters[-_PHONE_TAIL:], []).append(index)
            for word in set(_words(entry.value)):
                self._by_word.setdefault(word, []).append(index)

    def entry_for(self, finding: Finding, text: str, today: date) -> int | None:
        """The position of an entry that allows this finding in its field's text today."""
        matches = self._matches(finding, text)
        return next((index for index in matches if today <= self._entries[index].expires), None)

    def _matches(self, finding: Finding, text: str) -> Iterator[int]:
        attribute, value = finding.attribute, text[finding.start : finding.end]
        words = _words(value)
        if not words:
            return
        letters = "".join(words)
        for index in self._by_letters.get(letters, ()):
            entry = self._entries[index]
            same = attribute not in _EXACT or _folded(value) == _folded(entry.value)
            if same and entry.attribute in (None, attribute):
                yield index
        for index in self._by_tail.get(letters[-_PHONE_TAIL:], ()) if attribute == "phone" else ():
            entry = self._entries[index]
            if entry.attribute in (None, attribute) and _same_phone(entry.value, value):
                yield index
        for index in self._by_word.get(words[0], ()) if attribute in _PIECES else ():
            entry = self._entries[index]
            if entry.attribute in _PIECES[attribute] and _lies_within(finding, text, entry.value):
                yield index


def _folded(value: str) -> str:
    return unicodedata.normalize("NFKC", value).casefold().strip()


def _words(value: str) -> list[str]:
    return re.findall(r"[^\W_]+", _folded(value))


def _same_phone(first: str, second: str) -> bool:
    """True if they differ only in how the country and trunk prefix are written."""
    from phonenumbers import MatchType, is_number_match

    return is_number_match(first, second) in (MatchType.EXACT_MATCH, MatchType.NSN_MATCH)


def _lies_within(finding: Finding, text: str, value: str) -> bool:
    if "@" in value:  # the words of an email address are not a name or a place
        return False
    pattern = r"\W{1,4}".join(map(re.escape, re.findall(r"\w+", value)))
    reach = 3 * len(value)
    around = re.compile(rf"(?<!\w){pattern}(?!\w)[.]?", re.IGNORECASE).finditer(
        text, max(0, finding.start - reach), finding.end + reach
    )
    return any(m.start() <= finding.start and finding.end <= m.end() for m in around)
