"""Which language a text is in, and so whether it holds one that no detector reads."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Any

import regex

from pri_engine import lang
from pri_engine.detect.lexicon import derived, is_han, listed_tokens
from pri_engine.detect.list_choice import languages_of_word
from pri_engine.detect.wordkinds import NAME, word_kind
from pri_engine.values import fold

_NO_LANGUAGE = "zxx"
# Written so much like a language that we read that they draw its short sentences away.
_LOOK_ALIKES = frozenset("an ext gcf gcr lij pcm vec wa wuu yue".split())
# How much likelier than all that we read an unread language must be. docs/detection.md has the
# misses and false alarms at this value.
_ODDS = 10.0
_LEAST_PROBABILITY = 0.2
_LEAST_STRANGE_SHARE = 0.3  # of a sentence's words
_FEWEST_LETTERS = 4
_SAMPLE = 2000  # characters; more says nothing new
_LONGEST_NAME = 3  # words
_SHORT_TEXT = 6  # words; in a longer one, a single strange word is a term or a typing error

_SENTENCE = re.compile(r"[^\n.!?;。！？|\t]{4,400}")
_WRITTEN_SENTENCE = regex.compile(r"\W?\p{Lu}\D*")
_OTHER_SCRIPT = regex.compile(r"[\p{L}--[\p{Latin}\p{Han}\p{Common}]]", regex.V1)
_PUNCTUATION = ".,!?;:\"'()*“”„«»‘’¿¡…"
_IN_WORDS = str.maketrans("", "", _PUNCTUATION + "-·")


@cache
def _identifier() -> Any:
    """Loading takes a second and 100 MB, so it waits for the first sentence in doubt.

    CLD2 and fastText load at once, but they miss more sentences or raise more false alarms.
    """
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([code for code in identifier.labels if code not in _LOOK_ALIKES])
    return identifier


def language_of(text: str) -> str | None:
    """The ISO 639 code of the text's main language, or None if it is too short to tell."""
    code, probability = _identifier().classify(text[:_SAMPLE])
    return code if probability >= _LEAST_PROBABILITY and code != _NO_LANGUAGE else None


def unread_languages(fields: Mapping[str, str]) -> list[str]:
    """For each field with a sentence in a language that we do not read, the main such language."""
    found = set()
    for text in fields.values():
        sample = ""
        for sentence in filter(_is_unread, _in_doubt(text)):
            sample += f"{sentence}\n"
            if len(sample) >= _SAMPLE:
                break
        if sample:
            found.add(next(code for code, _ in _identifier().rank(sample) if not _is_read(code)))
    return sorted(found)


def _is_read(code: str) -> bool:
    return code in lang.codes() or code == _NO_LANGUAGE


def _in_doubt(text: str) -> Iterator[str]:
    """The sentences that our word lists do not account for. Most texts have none."""
    text = text.lower() if text.isupper() else text
    has_other_script = not text.isascii() and _OTHER_SCRIPT.search(text)
    pieces = text.split()
    is_short_sentence = len(pieces) <= _SHORT_TEXT and bool(_WRITTEN_SENTENCE.fullmatch(text))
    fewest = 1 if is_short_sentence else 2
    if not has_other_script and _strange_words(pieces, fewest) < fewest:
        return
    for sentence in _SENTENCE.findall(text):
        if has_other_script and _is_in_other_script(sentence):
            yield sentence
        elif (strange := _strange_words(pieces := sentence.split(), fewest)) >= fewest:
            words = [piece for piece in pieces if piece.translate(_IN_WORDS).isalpha()]
            if strange >= _LEAST_STRANGE_SHARE * sum(map(str.islower, words)):
                yield " ".join(words)


def _is_in_other_script(sentence: str) -> bool:
    least = max(_FEWEST_LETTERS, _LEAST_STRANGE_SHARE * sum(map(str.isalpha, sentence)))
    return len(_OTHER_SCRIPT.findall(sentence)) >= least


def _strange_words(pieces: list[str], fewest: int) -> int:
    """Names say nothing of the language. Only a short written sentence has none in lower case."""
    unlisted = set(filter(str.islower, pieces)) - derived("english_words")
    strange = list(filter(_is_strange, unlisted))
    are_names = len(strange) >= fewest > 1 and sum(map(_is_name, strange)) * 2 >= len(strange)
    return 0 if are_names and len(strange) <= _LONGEST_NAME else len(strange)


def _is_name(piece: str) -> bool:
    return bool(word_kind(piece.strip(_PUNCTUATION)) & NAME)


@lru_cache(maxsize=50_000)
def _is_strange(piece: str) -> bool:
    """A word of prose, and no piece of code or of a link, that none of our lists holds."""
    word = piece.strip(_PUNCTUATION)
    if len(word) < 2 or not word.isalpha() or is_han(max(word)):
        return False
    plain = fold(word)
    return not (
        word in derived("english_words")
        or word in listed_tokens()
        or plain in derived("foreign_words")
        or languages_of_word(word)
    )


def _is_unread(sentence: str) -> bool:
    ranked = _identifier().rank(sentence)
    read = sum(probability for code, probability in ranked if _is_read(code))
    best, probability = ranked[0]
    return not _is_read(best) and probability >= max(_LEAST_PROBABILITY, _ODDS * read)
