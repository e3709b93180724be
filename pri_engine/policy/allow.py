"""Decides whether a finding is one of a policy's allowed values."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache

from pri_engine.attributes import about
from pri_engine.policy.file import Allowance
from pri_engine.records.scores import Finding
from pri_engine.values import ValueIndex, fold, squash, words
from pri_engine.values.numbers import read_phone

_PHONE_TAIL = 6


class AllowList:
    def __init__(self, entries: Sequence[Allowance]) -> None:
        self._entries = entries
        self._by_letters: dict[str, list[int]] = {}
        self._by_tail: dict[str, list[int]] = {}
        self._by_word: dict[str, list[int]] = {}
        for index, entry in enumerate(entries):
            letters = squash(entry.value)
            self._by_letters.setdefault(letters, []).append(index)
            self._by_tail.setdefault(letters[-_PHONE_TAIL:], []).append(index)
            for word in set(words(entry.value)):
                self._by_word.setdefault(word, []).append(index)

    def entry_for(self, finding: Finding, text: str, today: date) -> int | None:
        """The position of an entry that allows this finding in its field's text today."""
        matches = self._matches(finding, text)
        return next((index for index in matches if today <= self._entries[index].expires), None)

    def _matches(self, finding: Finding, text: str) -> Iterator[int]:
        attribute, value = finding.attribute, text[finding.start : finding.end]
        own, row = words(value), about(attribute)
        if not own:
            return
        letters = "".join(own)
        is_exact = row.compare in ("exact", "email")  # punctuation tells one value from another
        for index in self._by_letters.get(letters, ()):
            entry = self._entries[index]
            same = not is_exact or fold(value).strip() == fold(entry.value).strip()
            if same and entry.attribute in (None, attribute):
                yield index
        is_phone = row.compare == "phone"
        for index in self._by_tail.get(letters[-_PHONE_TAIL:], ()) if is_phone else ():
            entry = self._entries[index]
            if entry.attribute in (None, attribute) and _same_phone(entry.value, value):
                yield index
        # A detector finds some piece by piece, so a piece of an allowed value counts as allowed.
        for index in self._by_word.get(own[0], ()) if row.piece_of else ():
            entry = self._entries[index]
            is_whole = entry.attribute in (None, *row.piece_of)
            if is_whole and _lies_within(finding, text, entry.value):
                yield index


def _same_phone(first: str, second: str) -> bool:
    """True if they differ only in how the country and trunk prefix are written."""
    one, other = read_phone(first), read_phone(second)
    return one.national == other.national and len({one.country, other.country} - {""}) < 2


def _lies_within(finding: Finding, text: str, value: str) -> bool:
    if "@" in value:  # the words of an email address are not a name or a place
        return False
    start = max(0, finding.start - 3 * len(value))
    around = _index_of(value).find(text[start : finding.end + 3 * len(value)])
    end = finding.end - text.endswith(".", 0, finding.end)
    return any(one.start <= finding.start - start and end - start <= one.end for one in around)


@lru_cache(maxsize=1024)
def _index_of(value: str) -> ValueIndex[None]:
    """Word for word: an allowed address must not allow its street line in another town."""
    return ValueIndex([(None, "phrase", value)], doubtful=False)
