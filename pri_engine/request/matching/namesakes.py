"""Tells the people who share a given name or a surname with the requester from the requester."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache
from itertools import pairwise

from nicknames import NickNamer

from pri_engine.detect.lexicon import derived, is_ordinary_word
from pri_engine.ownership import speaker
from pri_engine.ownership.text import Detected, Extent, RecordText
from pri_engine.ownership.wording import ACQUAINTANCE, LEADING_TITLE
from pri_engine.request.matching.doubts import is_popular_name
from pri_engine.request.matching.lookalikes import sounds_the_same
from pri_engine.request.wording import PATRONYMICS
from pri_engine.values import squash, words
from pri_engine.values.inflection import stem
from pri_engine.values.names import Name, is_unspaced, read_name

_SURNAME_FIRST = re.compile(r"[\w-]+, [\w-]+")
_MAILBOX_WORD = re.compile(r"[^\W\d_]+")


def doubtful_parts(
    seen: RecordText, parts: Sequence[Extent], names: Sequence[Name], knows_email: bool
) -> list[Extent]:
    """Those parts of their name that may stand for them, and not for someone else or a thing."""
    parts = [one for one in parts if not _is_a_word(seen, one)]
    strangers = {
        one: own
        for one in (*_names_in(seen), *seen.detected_as("email"))
        if (own := _words_of_a_stranger(seen, one, parts, names))
    }
    staff = [one for one in parts if _is_an_agents_greeting(seen, one)]
    taken = {squash(word) for own in strangers.values() for word in own}
    taken |= {own[0][0] + own[-1] for own in strangers.values()}  # as in bokafor@
    taken |= {
        squash(seen.text_of(one)) for one in staff if _is_given_name_alone(seen, [one], names)
    }
    left = [one for one in parts if not _is_explained(seen, one, strangers, taken, names)]
    # Ben Okafor's wife Maya is most likely Maya Okafor. His friend Maya is not.
    is_family = any(_is_kin(seen, one) for one in left)
    is_alone = bool(left) and _is_given_name_alone(seen, parts if is_family else left, names)
    return [] if is_alone and _is_anothers(seen, left, strangers, knows_email) else left


def speaks_by_given_name(seen: RecordText, parts: Sequence[Extent], names: Sequence[Name]) -> bool:
    """As in "It's Maya again"."""
    given = (one for one in parts if _is_given_name_alone(seen, [one], names))
    return any(speaker.is_the_customer(seen, _as_name(one)) for one in given)


def _is_given_name_alone(seen: RecordText, parts: Sequence[Extent], names: Sequence[Name]) -> bool:
    return all(any(_is_given(seen.text_of(one), name) for name in names) for one in parts)


@lru_cache(maxsize=4096)
def _is_given(text: str, name: Name) -> bool:
    """With any ending, so Sherry counts for Sherri."""
    word, (given, rest) = squash(text), _given_and_rest(name)
    if word in given or word == squash(name.given):
        return True
    is_alike = any(word.startswith(stem(own)) for own in given) and len(words(text)) == 1
    return is_alike and not any(stem(own) in word for own in rest)


def _names_in(seen: RecordText) -> list[Detected]:
    """A detector may take "Okafor, Ben" for two names."""
    names = seen.detected_as("name")
    pairs = (Detected("name", one.start, other.end) for one, other in pairwise(names))
    return names + [pair for pair in pairs if _SURNAME_FIRST.fullmatch(seen.text_of(pair))]


def _is_kin(seen: RecordText, part: Extent) -> bool:
    return speaker.is_disowned(seen, part) and not ACQUAINTANCE.search(seen.before(part))


def _is_a_word(seen: RecordText, part: Extent) -> bool:
    text = seen.text_of(part)
    is_plain = text.islower() and text.isalpha() and not seen.is_lower_case
    return is_plain and is_ordinary_word(text) and not seen.detected_at(part)


def _is_an_agents_greeting(seen: RecordText, part: Extent) -> bool:
    is_whole = all(one[1:] == (part.start, part.end) for one in seen.detected_at(part))
    return is_whole and seen.speaker(part) == "assistant" and speaker.is_staff(seen, part)


def _is_explained(
    seen: RecordText,
    part: Extent,
    strangers: dict[Detected, list[str]],
    taken: set[str],
    names: Sequence[Name],
) -> bool:
    text = seen.text_of(part)
    around = (*seen.detected_at(part), *seen.detected_at(part, "email"))
    if any(one in strangers and one.start <= part.start and part.end <= one.end for one in around):
        # Maria Rossi is not Mario, but "Jana Kowalskiego" is Jan Kowalski in the genitive.
        return " " not in text or any(squash(name.family[-1]) in words(text) for name in names)
    if is_unspaced(text):
        return any(squash(text) in name for name in taken)
    return squash(text) in taken and not speaker.is_disowned(seen, part)


def _is_anothers(
    seen: RecordText,
    parts: Sequence[Extent],
    strangers: dict[Detected, list[str]],
    knows_email: bool,
) -> bool:
    """Whether the record is plainly another customer's. None of its addresses is theirs."""
    accounts = seen.detected_as("email") if knows_email else []
    if any(speaker.is_the_customer(seen, one) for one in (*strangers, *accounts)):
        return True
    if any(speaker.is_the_customer(seen, _as_name(one)) for one in parts):
        return False
    own = {one for part in parts for one in seen.detected_at(part)}
    others = (one for one in seen.detected_as("name") if one not in own)
    first = (one for one in strangers if one.start < parts[0].start)
    return any(speaker.is_the_customer(seen, one) for one in others) or any(
        not speaker.is_staff(seen, one) and not speaker.is_disowned(seen, one) for one in first
    )


def _as_name(part: Extent) -> Detected:
    return Detected("name", part.start, part.end)


def _words_of_a_stranger(
    seen: RecordText, one: Detected, parts: Sequence[Extent], names: Sequence[Name]
) -> list[str]:
    """Empty unless this is a full name, or an address made of one, that cannot be theirs."""
    text = seen.text_of(one)
    if is_unspaced(text):
        is_theirs = any(part.start <= one.start and one.end <= part.end for part in parts)
        holds_theirs = any(squash("".join(name.words)) in squash(text) for name in names)
        return [] if is_theirs or holds_theirs or len(squash(text)) < 2 else [text]
    own_parts = _parts(tuple(names))
    written = _as_a_name(one.attribute, text)
    own = [word for word, is_a_name in written if is_a_name or word in own_parts]
    if len(own) < 2 or (one.attribute == "email" and len(own) < len(written)):
        return []
    return [] if any(_may_be(own, name) for name in names) else own


@lru_cache(maxsize=4096)
def _parts(names: tuple[Name, ...]) -> set[str]:
    return {part for name in names for part in name.parts}


@lru_cache(maxsize=4096)
def _as_a_name(attribute: str, text: str) -> list[tuple[str, bool]]:
    """Each word, and whether it can be a name. A detector may have taken in a word beside it."""
    if attribute == "email":
        mailbox = _MAILBOX_WORD.findall(text.partition("@")[0].lower())
        return [(word, len(word) > 2 and _is_listed(word)) for word in mailbox]
    if not text.islower() and any(len(word) > 3 and word.islower() for word in text.split()):
        return []
    written = words(" ".join(read_name(LEADING_TITLE.sub("", text)).words))
    return [(word, len(word) == 1 or _is_a_name(word)) for word in written]


def _is_listed(word: str) -> bool:
    if is_ordinary_word(word):
        return is_popular_name(word)
    return word in derived("given_names") or word in derived("family_names")


def _is_a_name(word: str) -> bool:
    is_listed = word in derived("given_names") or word in derived("family_names")
    return is_listed or not (is_ordinary_word(word) or word in derived("foreign_words"))


def _may_be(written: Sequence[str], name: Name) -> bool:
    """It takes two of their names, of which one is a given name unless nothing else stands."""
    given, rest = _given_and_rest(name)
    as_given = {w for w in written if any(_fits(w, own) or _is_short_for(w, own) for own in given)}
    as_rest = {w for w in written if any(_fits(w, own) for own in rest) or w.endswith(PATRONYMICS)}
    if not given:
        return bool(as_rest)
    return len(as_given | as_rest) == len(written) or bool(as_given and as_rest - as_given)


@lru_cache(maxsize=4096)
def _given_and_rest(name: Name) -> tuple[list[str], list[str]]:
    return words(name.given), words(" ".join((*name.middle, *name.family)))


@lru_cache(maxsize=4096)
def _fits(written: str, own: str) -> bool:
    """The same, an initial, another spelling or a slip. A well-known name is no slip."""
    if written == own or sounds_the_same(written, own) or written == own[0] or own == written[0]:
        return True
    is_close = abs(len(written) - len(own)) <= 2 and not is_popular_name(written)
    return is_close and SequenceMatcher(None, written, own).ratio() >= 0.75


@lru_cache(maxsize=4096)
def _is_short_for(written: str, own: str) -> bool:
    related = _nicknames().nicknames_of(own) | _nicknames().canonicals_of(own)
    return written in related or (own.startswith(written) and not is_popular_name(written))


@cache
def _nicknames() -> NickNamer:
    return NickNamer()
