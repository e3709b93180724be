"""Passwords, PINs, keys and tokens."""

import re
from collections.abc import Iterator

from pri_engine.detect.base import CERTAIN, LABELLED, LIKELY, Hit
from pri_engine.detect.lexicon import HAN, cue_pattern, cues, derived, words_anywhere
from pri_engine.detect.passage import Passage, Term, shared
from pri_engine.detect.slots import PASSWORD_LIKE, Slot, is_filled, slots

_LABELS = frozenset(("label:credential", "label:credentials", "hint:credential"))
_KEY_MARK = re.compile(
    r"sk-|k_live_|AKIA|gh[pousr]_|github_pat|xox|AIza|eyJ|hf_|glpat-|PRIVATE KEY"
    r"|Bearer |Basic |://|curl |mysql"
)
_KEY = re.compile(
    r"(?<![\w/+-])(?:(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|xox[abprs]-|AIza|hf_|glpat-)"
    r"[A-Za-z0-9_-]{16,250}|AKIA[A-Z0-9]{16}|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}+)"
    r"|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[A-Za-z0-9+/=\s]{16,}+(?:-----END [A-Z ]{0,31}-----)?"
    r"|(?:Bearer|Authorization: Basic) ([A-Za-z0-9._~+/=-]{16,}+)"
    r"|://[^\s:/]{0,64}:(?!\d{1,5}[/?])([^\s]{3,100})@(?=[\w\[])(?![^\s/]{0,100}@)"
    r"|://([\w-]{24,100})@|hooks\.slack\.com/services/([\w/]{30,80})"
    r"|(?:curl [^\n]{0,200}?(?:-u|--user) [\"']?[\w.@-]{1,64}:"
    r"|mysql\w* (?:-[^\n|;&]{1,200}? )?-p[\"']?)([^\s\"']{3,64})"
)
_SHORTEST = 3  # characters
_SECRET = re.compile(rf"(?:(?!&\w{{1,30}}=|</\w|<br)[^\s\"'`,;。{HAN}]){{{_SHORTEST},200}}")
_RANDOM = re.compile(r"(?<![\w/+.-])[\w+/-][\w+/.-]{14,250}+=*(?![\w(@])", re.ASCII)
_IN_PROSE_REACH = 10  # tokens
_EMPHASIS_REACH = 120  # characters
# Where a secret is kept, and not the secret: a variable, a setting, a path or a store.
_REFERENCE = re.compile(
    r"(?i:[a-z_.-]{0,40}(?:pass(?:word|wd|phrase)|secret|token|key|credential)s?(?:[_.-][a-z_.-]*)?"
    r"|pass|pwd|(?:env|vault|op|arn|file|ssm|secrets?):.*|(?:~|\.{0,2})/[\w.-]+/[\w./-]+)"
    r"|(?:[A-Z][A-Z\d]*_)+(?:PASS|PWD?|PASSWORD|SECRET|TOKEN|KEY)(?:_[A-Z\d]+)*"
    r"|[a-z]\w*(?:\.[a-z]\w*)*\.(?:[A-Z_]{3,}|[a-z]+[A-Z][A-Za-z]+)|\d+\.\d+(?:e-?\d+)?|!\w+"
)
_BESIDE = re.compile(rf" {cue_pattern('set_to')} [\"'`]?|2? #?|{cue_pattern('set_to')}(?<![a-z])|")
_SOURCE_CODE = re.compile(
    rf"[\w.]+[(\[]|\w+(?:\.[a-z_]+)+$|{cue_pattern('placeholder')}[_-]|https?:|\d{{1,3}}[-+]", re.I
)
_LOGIN_BESIDE = re.compile(
    rf" (?:{cue_pattern('is', 'as')} )?[\w.@-]{{3,}}|{cue_pattern('is')}[a-z0-9]"
)
_LOGIN_PAIR = re.compile(r"[\w.@+-]{3,64}(?: ?/ ?|:)")
_NAMED_AFTER = re.compile(
    rf"(?<!\S)[\"'`]?([^\s\"'`]{{4,60}})[\"'`]? {cue_pattern('is', 'as')} {cue_pattern('my')} \Z"
)
_COMPOUND_KEY = re.compile(rf"(?<=[a-z]){cue_pattern('secret_key_ending')}\"?(?:=|: ?)")
_QUOTES = ('"', "'", "`")
_SAID_OF_PASSWORDS = words_anywhere("said_of_passwords")
_ALSO_OTHER_THINGS = cues("also_no_secret")
_DESCRIBING = tuple(cues("adjective_ending"))
_PASSPHRASES = cues("passphrase")
_CLOSING_EMPHASIS = re.compile(r"[.?:]?(\*{1,3}|_{1,2})\Z")
_EMPHASIS = re.compile(r"\*{1,3}|_{1,2}|~~")


def find_credentials(passage: Passage) -> Iterator[Hit]:
    is_named = not _LABELS.isdisjoint(passage.tagged)
    if not (is_named or _KEY_MARK.search(passage.text) or _compound_keys(passage)):
        return
    if secrets := _labelled_secrets(passage):
        qualifiers = ("with_login",) if _has_login(passage) else ()
        for start, end in secrets:
            yield Hit("credential", start, end, LABELLED, qualifiers)
    for key in _KEY.finditer(passage.text):
        start, end = key.span(key.lastindex or 0)
        has_login = key.lastindex in (2, 5)
        value = passage.text[start:end]
        is_example = _REFERENCE.fullmatch(value) if has_login else value.isalpha()
        if is_filled(passage, start, end) and not is_example and "xxxx" not in value.lower():
            yield Hit("credential", start, end, CERTAIN, ("with_login",) if has_login else ())
    for start, end in _keys_in_prose(passage) if is_named else ():
        yield Hit("credential", start, end, LIKELY)


def has_access_code(passage: Passage) -> bool:
    """Whether the text gives a PIN, a card's security code or a password."""
    return bool(_labelled_secrets(passage))


@shared
def _has_login(passage: Passage) -> bool:
    if "@" in passage.text or slots(passage, "login"):
        return True
    labels = [*passage.having("label:login"), *passage.having("hint:bank_account")]
    return any(_LOGIN_BESIDE.match(passage.lower, passage.ends[term.stop - 1]) for term in labels)


@shared
def _labelled_secrets(passage: Passage) -> list[tuple[int, int]]:
    found = [_in_slot(passage, slot) for slot in slots(passage, "credential")]
    found += [_beside(passage, label) for label in passage.having("label:credential")]
    found += [_before(passage, label) for label in passage.having("label:credential")]
    found += [_after_login(passage, slot) for slot in slots(passage, "credentials")]
    found += [_after_compound_key(passage, key) for key in _compound_keys(passage)]
    return [span for span in found if span]


def _compound_keys(passage: Passage) -> list[re.Match[str]]:
    text = passage.lower
    return list(_COMPOUND_KEY.finditer(text)) if "=" in text or ":" in text else []


def _after_compound_key(passage: Passage, key: re.Match[str]) -> tuple[int, int] | None:
    """ "PGPASSWORD=hunter22", but not "bypass=level2"."""
    word = passage.words[passage.tokens_in(*key.span()).start]
    start, secret = _secret_at(passage, key.end())
    is_secret = word not in derived("english_words") and len(secret) >= 6 and _is_mixed(secret)
    return (start, start + len(secret)) if is_secret else None


def _keys_in_prose(passage: Passage) -> Iterator[tuple[int, int]]:
    """A random string near the word "key", "token" or the like, in whatever order."""
    for match in _RANDOM.finditer(passage.text):
        value = match[0].rstrip(".")
        tokens = passage.tokens_in(match.start(), match.start() + len(value))
        if not _looks_random(value) or "label:other" in passage.tags_before(tokens.start):
            continue
        nearby = passage.terms_in(tokens.start - _IN_PROSE_REACH, tokens.stop + _IN_PROSE_REACH)
        if any(not _LABELS.isdisjoint(term.tags) for term in nearby):
            yield match.start(), match.start() + len(value)


def _looks_random(value: str) -> bool:
    """Letters and digits take turns often. A UUID names a thing more often than it opens one."""
    turns = len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value))
    return turns >= 3 and value.count("-") < 4 and value.count("/") < 3


def _secret_at(passage: Passage, start: int) -> tuple[int, str]:
    """Where the secret starts and what it is, without the quotes or emphasis around it."""
    start += passage.text.startswith(_QUOTES, start)
    match = _SECRET.match(passage.text, start)
    secret = match.group().rstrip(".?:)}") if match else ""
    marks = _EMPHASIS.match(secret)
    if marks and secret.endswith(marks[0]):
        start, secret = start + marks.end(), secret[marks.end() : -marks.end()]
    elif closing := _CLOSING_EMPHASIS.search(secret):
        opening = re.compile(rf"(?<!\w){re.escape(closing[1])}\w")
        if opening.search(passage.text, max(start - _EMPHASIS_REACH, 0), start + 1):
            secret = secret[: closing.start()]
    if PASSWORD_LIKE.fullmatch(secret):
        return start, secret
    if not secret or _SOURCE_CODE.match(secret):
        return start, ""
    is_secret = not _REFERENCE.fullmatch(secret) and is_filled(passage, start, start + len(secret))
    return start, secret if is_secret else ""


def _in_slot(passage: Passage, slot: Slot) -> tuple[int, int] | None:
    text, whole = passage.text, (slot.start, slot.end)
    start, secret = _secret_at(passage, slot.start)
    span = start, start + len(secret)
    takes_words = not ("label:access_code" in slot.label.tags or _is_vague(passage, slot.label))
    is_quoted = text[slot.start - 1] in _QUOTES and text.startswith(_QUOTES, slot.end)
    first_word, space, _ = text[slot.start : slot.end].partition(" ")
    if takes_words and is_quoted and space and (secret or len(first_word) < _SHORTEST):
        return whole
    is_variable = text.endswith(" = ", 0, slot.start) and re.fullmatch(r"[a-zA-Z_]+", secret)
    if not secret or is_variable:
        return None
    if _fits(passage, slot.label, secret):
        return span
    if not takes_words:
        return None
    # Plain words are a password only where nothing else can be meant.
    if is_quoted or (slot.kind == "key" and passage.words[slot.label.stop - 1] in _PASSPHRASES):
        return whole
    return span if span[1] >= slot.end and _could_be_plain_password(slot, secret.lower()) else None


def _could_be_plain_password(slot: Slot, word: str) -> bool:
    if word in _SAID_OF_PASSWORDS:
        return False
    is_description = word in derived("english_frequent") or (
        word in derived("english_words") and word.endswith(_DESCRIBING)
    )
    is_description = is_description or word in derived("foreign_words")
    return slot.kind == "key" or (word.isalpha() and len(word) > 4 and not is_description)


def _after_login(passage: Passage, slot: Slot) -> tuple[int, int] | None:
    """ "login: admin / hunter2"."""
    pair = _LOGIN_PAIR.match(passage.text, slot.start)
    start, secret = _secret_at(passage, pair.end()) if pair else (0, "")
    if len(secret) > 5 and not secret.isalpha() and _fits(passage, slot.label, secret):
        return start, start + len(secret)
    return None


def _beside(passage: Passage, label: Term) -> tuple[int, int] | None:
    """ "CVV 123", "changed my password to hunter2"."""
    link = _BESIDE.match(passage.lower, passage.ends[label.stop - 1])
    start, secret = _secret_at(passage, link.end() if link else 0)
    is_one_word = start == passage.ends[label.stop - 1] and passage.words[label.first].isascii()
    if is_one_word and not secret.isdigit():
        return None
    return (start, start + len(secret)) if secret and _fits(passage, label, secret) else None


def _before(passage: Passage, label: Term) -> tuple[int, int] | None:
    """ "hunter2 is my password"."""
    end = passage.starts[label.first]
    match = _NAMED_AFTER.search(passage.text, max(end - 80, 0), end)
    return match.span(1) if match and _fits(passage, label, match[1]) else None


def _is_vague(passage: Passage, label: Term) -> bool:
    return label.stop - label.first == 1 and passage.words[label.first] in _ALSO_OTHER_THINGS


def _fits(passage: Passage, label: Term, secret: str) -> bool:
    """Whether it looks like a secret and not like the next word of the sentence."""
    if "label:access_code" in label.tags:
        return secret.isdigit() and len(secret) <= 8
    has_digit = any(map(str.isdigit, secret))
    if _is_vague(passage, label):
        return has_digit and len(secret) >= 6 and not secret.isdigit()
    return len(secret) >= 4 and _is_mixed(secret)


def _is_mixed(secret: str) -> bool:
    return re.search(r"\d|[a-z][A-Z]|\w[!@#$%^&*+=~]\w|\w_\w", secret) is not None
