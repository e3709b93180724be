"""Patterns for who is speaking and whom a sentence is about, built from lang/*/ownership.txt.

They match a text as it is written, or folded. One with the flag `r` is matched backwards, with
`stands_before`.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple, cast

import regex

from pri_engine import lang
from pri_engine.values import fold, words
from pri_engine.values.names import is_unspaced

_TOPIC = "ownership"
_LETTER = r"[\p{Latin}\d]"
_ADJECTIVE = r"(?:\p{Latin}+[ -])??"
_IN_THE_SENTENCE = r"[^.?!\n。]"
_SAMPLE = 2000


@cache
def any_word(topic: str, *tags: str, code: str | None = None) -> str:
    """A pattern for the entries with these tags, as whole words, with or without their accents."""
    by_edges: dict[tuple[bool, ...], set[str]] = defaultdict(set)
    for entry in lang.words(topic, *tags, code=code):
        edges = tuple(one.isalnum() and not is_unspaced(one) for one in (entry[0], entry[-1]))
        by_edges[edges] |= {entry, fold(entry)}
    choices = [
        f"(?<!{_LETTER})" * opens
        + f"(?:{'|'.join(map(_spelled, sorted(own, key=lambda one: (-len(one), one))))})"
        + f"(?!{_LETTER})" * closes
        for (opens, closes), own in sorted(by_edges.items())
    ]
    return f"(?:{'|'.join(choices) or '(?!)'})"


def _spelled(entry: str) -> str:
    return regex.escape(entry, literal_spaces=True).replace("'", "['’]")


_any = partial(any_word, _TOPIC)


def _in_one_language(build: Callable[[Callable[..., str]], str]) -> str:
    """For words that go together: the French "son" is no relative."""
    return f"(?:{'|'.join(build(partial(_any, code=code)) for code in lang.codes())})"


class _Deferred:
    """Compiling all patterns takes a second, and a command needs few of them."""

    def __init__(self, pattern: str, flags: int) -> None:
        self._compile = partial(regex.compile, pattern, flags)

    def __getattr__(self, name: str) -> object:
        value = vars(self)[name] = getattr(self._compile(), name)
        return value


def deferred(pattern: str, flags: int = 0) -> regex.Pattern[str]:
    return cast("regex.Pattern[str]", _Deferred(pattern, flags))


_forwards = partial(deferred, flags=regex.IGNORECASE)
_backwards = partial(deferred, flags=regex.IGNORECASE | regex.REVERSE)

TITLE = rf"(?:{_any('title')}\.? )?"
LEADING_TITLE = _forwards(f"^{TITLE}")
_GENITIVE = _any("genitive")
_SOMEONES_RELATIVE = _in_one_language(
    lambda word: (
        rf"{word('whose')} ?(?:{_ADJECTIVE}{word('relative')}"
        rf"|{word('client')}(?! ?{word('label')}))"
    )
)
_OTHER_PERSON = _in_one_language(
    lambda word: (
        rf"{word('genitive')} ?{_ADJECTIVE}{word('relative')}|{word('a')} ?{word('acquaintance')}"
        rf"|{word('another')} ?{word('person')}(?! ?{word('label')})|{word('relation')}"
    )
)

# Other people.
RELATION = _forwards(f"(?P<someones>{_SOMEONES_RELATIVE})|{_OTHER_PERSON}")
DESCRIBED = _forwards(
    _in_one_language(
        lambda word: (
            rf"(?={word('a', 'the', 'that')})(?<!{word('i_am')} ?){word('a', 'the', 'that')} ?"
            rf"{_ADJECTIVE}{word('person')}(?! ?{word('label')})|{word('someone')}"
        )
    )
)
"""Someone who is only described may be the requester, or anyone."""
THE_CUSTOMER = _forwards(_in_one_language(lambda word: f"{word('the')} ?{word('customer')}"))
"""Staff write this of the requester."""
_WITH_A_VALUE = rf"{_IN_THE_SENTENCE}{{0,24}}"
ACQUAINTANCE = _forwards(_any("acquaintance"))
YOUR = _forwards(_any("your"))
UP_TO_THEIR_VALUE = _forwards(_WITH_A_VALUE)
UP_TO_THEIR_NAME = _forwards(f",? ?{TITLE}")
ON_BEHALF = _backwards(_any("on_behalf") + _WITH_A_VALUE)
AFTER_A_THIRD_PARTY = _backwards(
    rf"{_any('other_party')}:? |{_any('pass_on')}(?: \S+){{0,4}} {_any('to')} "
)

# The speaker.
_SIGNED = rf"{_any('sign_off')}[,.!]?\s+{TITLE}"
INTRODUCTION = _backwards(
    rf"{_any('introduction')}:? *{TITLE}|{_any('myself')}, |{_SIGNED}"
    rf"|{_any('thanks')}[,.!]?\n\s*"
)
INTRODUCTION_AFTER = _forwards(f" {_any('introduction_after')}")
THANKS = _backwards(rf"{_any('thanks')}[,.!]?\s+")
GREETING = _backwards(rf"{_any('greeting')}[,，]? ?{TITLE}")
MINE = _backwards(
    _in_one_language(lambda word: rf"{word('my')} ?{_ADJECTIVE}{word('contact')}")
    + rf"[^.?!'。]{{0,20}}|{_any('reach_me')} |{_any('i_wrote')}[^.?!]* {_any('from')} "
)
LEADS_TO_OWN_NAME = _backwards(
    rf"{_any('name_word')}{_IN_THE_SENTENCE}*|{_any('own_name')} {TITLE}"
)
NAMES_THE_CUSTOMER = _backwards(rf"{_any('customer', 'serving')}[^.\n]{{0,16}}")
CALLED_THE_CUSTOMER = _backwards(rf"{_any('customer')}[,:]? ?{TITLE}")
"""In a note, as in "Customer: Maya Okafor"."""
_APPOSITION = rf"{_any('my')} [\w-]+(?: [\w-]+)?"
APPOSITION_BEFORE = _backwards(f"{_APPOSITION}, ")
APPOSITION_AFTER = _forwards(rf", {_APPOSITION}[,.]|(?P<verb>, [a-z]+ [a-z])")

# The names of fields.
RELATIVES_FIELD = _forwards(_any("relative_field"))
STAFF_FIELD = _forwards(lang.pattern(_TOPIC, "staff_field"))
CONTACT_FIELD = _forwards(lang.pattern(_TOPIC, "contact_field") + r"[^.]*$")
_NAME_OR_EMAIL = lang.pattern(_TOPIC, "name_field", "email_field")
CUSTOMER_FIELD = _forwards(
    rf"(?:^|\.)(?:{lang.pattern(_TOPIC, 'customer', 'customer_field')}[._ ]?{_NAME_OR_EMAIL}?"
    rf"|{_NAME_OR_EMAIL})$"
)

# How a sentence is built.
GENITIVE = _forwards(_GENITIVE)
CLAUSE_START = _backwards(rf"(?:^|[.!?,;:\n。，；\"“(]|{_any('conjunction', 'clause')})\s*{TITLE}")
IS_SUBJECT = _forwards(rf"{_GENITIVE}|['’]\W|,? ?{_any('predicate')}")
SAYS_MORE = _forwards(rf"(?: \w+){{0,3}}? {_any('predicate', 'with')}")
VALUE_FOLLOWS = _forwards(rf"\s*[(:<]|,? {_any('at')} ")
AFTER_OF = _backwards(f"{_any('of')} ")
POINTS_BACK = _backwards(rf"{_any('of', 'points_back')} {TITLE}")
JOINED = deferred(rf"(?: \p{{Lu}}\w*)*[\s,]*(?:{_any('and')}|[&,])\s*")
LAST_CLAUSE = _backwards(rf"(?:(?![,;，；\n]|{_any('conjunction')}).)*")
COMMA = regex.compile(r"[,;，；]")
QUOTES = regex.compile(r"[:：\"“„«]")
PARAGRAPH_END = regex.compile(r"\n\s*\n")
SENTENCE_END = deferred(
    rf"[.!?](?<!(?:(?i:{_any('title')})|\bSt|\b\p{{Lu}})\.)\s+|[。！？]|\n\s*\n"
)


class Pronouns(NamedTuple):
    """In the first two, the group `owns` matches "my" and "your"."""

    first: regex.Pattern[str]
    second: regex.Pattern[str]
    third: regex.Pattern[str]
    speaking: regex.Pattern[str]
    """The first person, singular or plural."""
    after_their: regex.Pattern[str]


def pronouns(text: str) -> Pronouns:
    """Those of the text's language, as the Italian "i" and the Dutch "je" are not "I"."""
    votes = Counter(code for word in words(text[:_SAMPLE]) for code in _languages().get(word, ()))
    most = max(votes.values(), default=0)
    return _pronouns(
        tuple(code for code in lang.codes() if votes[code] == most or _has_own_script(code))
    )


@cache
def _languages() -> dict[str, set[str]]:
    """By word. These lists tell a language from three words, which a detector cannot."""
    languages: dict[str, set[str]] = defaultdict(set)
    for code in lang.codes():
        for _, entry in lang.entries(_TOPIC, code):
            for word in words(entry):
                languages[word].add(code)
    return languages


@cache
def _has_own_script(code: str) -> bool:
    return any(map(is_unspaced, lang.words(_TOPIC, "i", code=code)))


@cache
def _pronouns(codes: tuple[str, ...]) -> Pronouns:
    def word(tag: str) -> str:
        return f"(?:{'|'.join(_any(tag, code=code) for code in codes)})"

    skip = f"{word('no_pronoun')}(*SKIP)(*FAIL)"
    return Pronouns(
        _forwards(f"(?P<owns>{word('my')})|{word('i')}(?: {word('i')})?"),  # "yo tengo"
        _forwards(f"{skip}|(?P<owns>{word('your')})|{word('you')}"),
        _forwards(f"{skip}|{word('third')}"),
        _forwards(f"{word('i')}|{word('my')}|{word('we')}"),
        _backwards(word("their") + _WITH_A_VALUE),
    )


def stands_before(pattern: regex.Pattern[str], text: str, position: int | None = None) -> bool:
    """Whether it ends at `position`, or else at the end of the text."""
    return pattern.match(text, 0, len(text) if position is None else position) is not None
