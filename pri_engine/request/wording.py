"""Patterns that tell a value from its likeness, built from lang/*/selection.txt.

They match folded text, unless a comment says otherwise.
"""

from functools import partial

import regex

from pri_engine import lang
from pri_engine.ownership.wording import any_word, deferred
from pri_engine.values import fold

_TOPIC = "selection"
word = partial(any_word, _TOPIC)


def folded(tag: str) -> frozenset[str]:
    return frozenset(map(fold, lang.words(_TOPIC, tag)))


def _stem(*tags: str) -> str:
    """It may stand inside a word, as in orderid or Rechnungsnummer."""
    stems = sorted({one for tag in tags for one in folded(tag)}, key=lambda one: (-len(one), one))
    return f"(?:{'|'.join(map(regex.escape, stems))})"


# Names. The first three match text as it is written.
NAMED_AFTER = deferred(rf"(?: \p{{Lu}}\w*){{0,3}}? ?(?i:{word('named_after')})")
SURNAME_AFTER = deferred(rf" (?:{word('particle')} )?(\p{{L}}{{2,}})(?![\w:@'’]|\.\w)")
GENERATION = deferred(
    rf" (?=\p{{Lu}})(?i:(?P<junior>{word('junior')})|{word('senior')})(?! \p{{Lu}})"
)
NAMED_BEFORE = deferred(rf"(?r){word('named_before')} [\"«]?")
ARTICLE = deferred(rf"(?r){word('article')} ")
LOCATIVE = deferred(rf"(?r){word('locative')} ")
INTRODUCED = deferred(rf"(?r)(?:{word('introduced')}|:) |^")
PATRONYMICS = tuple(folded("patronymic"))
OTHER_TITLE = deferred(
    rf"^(?:(?:{lang.pattern(_TOPIC, 'title')}|[A-Z]\.) (?=\S+ \S)"
    rf"|{lang.pattern(_TOPIC, 'unspaced_title')})"
)
"""As it is written: what nameparser takes for a given name. An initial may be Monsieur's."""

# These match text in any letter case.
NO_CASES = deferred(rf"(?i){word('no_cases')}")
BIRTH_YEAR = deferred(rf"(?i){word('born')} (?P<year>(?:19|20)\d\d)\b")
OWN_AGE = deferred(
    rf"(?im){word('i_am_aged')} ?(?P<age>[1-9]\d|1[01]\d)(?=[.,!;]?$|[.,!;]\s| ?{word('years')})"
)

# Numbers.
PHONE_WORD = deferred(f"{_stem('phone_stem')}|{word('phone_word')}")
_NUMBER = _stem("number_word")
_OTHER = rf"(?:(?<![a-z]){_stem('other_number')}(?={_NUMBER}|[^a-z]|$)|{_stem('other_stem')}[a-z]*)"
OTHER_WORD = deferred(_OTHER)
OTHER_NUMBER = deferred(rf"{_OTHER}(?:[\W_]*{_stem('number_word', 'is')})*[\W_]*$|[$€£¥] ?$")
NAMED_NEXT = deferred(rf"\)? {word('is')} (?:\w+ ){{1,2}}{_OTHER}")
CALLED_A_PHONE = deferred(rf" (?:{word('is')} \w+ |\()(?:{PHONE_WORD.pattern})")
NUMBER_WORD = deferred(rf" {_NUMBER}\.?(?::| {word('is')})? $")
LEADS_TO_A_VALUE = folded("leads_to_a_value")

# A company's own numbers and addresses, in any letter case.
_ACCOUNT = rf"(?:{_stem('account')}|{_stem('numbered_account')}(?=[ _-]?n))"
ACCOUNT_NUMBER = deferred(
    rf"(?i)(?<![a-z]){_ACCOUNT}[ _-]?(?:{_NUMBER}\b\.?)?(?:[\s\"'\\:=#：]|{word('is')}){{1,8}}"
    r"(?P<number>[a-z]{0,5}[-_]?\d[\w-]{2,40})"
    rf"|\b(?P<number>{_stem('account_prefix')}[-_](?=[a-z]{{0,12}}\d)[a-z\d-]{{4,40}})"
)
ACCOUNT_FIELD = deferred(rf"(?i)(?:^|[._]){_ACCOUNT}(?:[ ._-]?{_NUMBER})?$")
OF_A_COMPANY = deferred(
    rf"(?i){_stem('company_mailbox')}@|(?:\+?1\W*)?\(?8(?:00|33|44|55|66|77|88)\W|0800"
)
