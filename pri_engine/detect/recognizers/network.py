"""Email and IP addresses. Neither is looked up anywhere."""

import ipaddress
import re
from collections.abc import Iterator

from pri_engine import lang
from pri_engine.detect.base import CERTAIN, IMPERSONAL, LABELLED, Hit
from pri_engine.detect.labels import number_cues
from pri_engine.detect.lexicon import HAN, cue_pattern, cues, words, words_anywhere
from pri_engine.detect.passage import Passage, longest_number
from pri_engine.detect.presidio.stock import recognized_by

_LETTER = rf"[^\W_{HAN}]"
_SAID_SIGNS = [pair.split() for pair in lang.words("values", "email_signs")]
_AT_WORDS, _DOT_WORDS = {at for at, _ in _SAID_SIGNS}, {dot for _, dot in _SAID_SIGNS}
_SPOKEN_AT, _SPOKEN_DOT = lang.any_of(_AT_WORDS), lang.any_of(_DOT_WORDS)
_AT = re.compile(
    rf" @ |@| ?[\[({{]{_SPOKEN_AT}[\])}}] ?"
    rf"| {_SPOKEN_AT} (?=(?:[a-z0-9-]{{1,40}} {_SPOKEN_DOT} [a-z]"
    r"|(?:gmail|hotmail|icloud|gmx)\.[a-z]))"
)
_DOT = rf"(?:\.| ?[\[(]{_SPOKEN_DOT}[\])] ?| {_SPOKEN_DOT} )"
_TOP_LEVEL = r"xn--[a-z0-9]{2,20}|[a-z]{2,24}|[\u0370-\u06ff]{2,12}"  # or Greek, Cyrillic, Arabic
_DOMAIN = re.compile(rf"(?:(?:{_LETTER}|-){{1,63}}{_DOT}){{1,6}}({_TOP_LEVEL})(?![a-z0-9])")
# Matched against the reversed text before the @, so that a long token is never searched.
_SIGNS_BACKWARDS = "|".join(f" {word[::-1]} " for word in sorted(cues("email_sign") | _DOT_WORDS))
_MAILBOX_BACKWARDS = re.compile(rf"(?:(?:{_LETTER}|[_+-])++(?:[.']|{_SIGNS_BACKWARDS})?)++")
_LONGEST_MAILBOX = 64
_TWO_PARTS = re.compile(r"[a-z][._][a-z]{2}")
_GLUED_WORD = re.compile(r"(?<=[a-z]{2})[A-Z]")
_GLUED_LABEL = re.compile(r"(?:(?<=\d)|\b)E-?[Mm]ail(?=[a-z][a-z.])")
_IN_URL = re.compile(r"://[^/\s?#,\"']*\Z")
_REMOTE_PATH = re.compile(r":(?:[~/]|\.{1,2}/|[\w.-]{1,60}(?:/|\.git\b))")
_REMOTE_COMMAND = re.compile(
    r"\b(?:ssh|scp|sftp|rsync|mosh|autossh|sshfs|ssh-copy-id)"
    rf"(?: {cue_pattern('after_command')}| -\S++(?: [^\s-]\S*+(?= ))?"
    r"| [^\s-]\S*[./*]\S*\w| \S*/| \.){0,8}+ ['\"]?\Z"
)
_COMMAND_REACH = 160  # characters
_FILE_TYPES = frozenset(("png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "service"))
_SHARED_MAILBOXES = words_anywhere("shared_mailbox")
_OF_A_FIRM = cues("possessive_of_a_firm")

# What to hand to Presidio.
_AFTER_GLUED_LABEL = "|".join(f"(?<={word})" for word in sorted(cues("glued_before_ip")))
_IPV4 = re.compile(
    rf"(?:(?<![0-9a-z])|{_AFTER_GLUED_LABEL})(?<![0-9a-z]\.)\d{{1,3}}(?:\.\d{{1,3}}){{3}}"
    r"(?!\d|[a-z]{1,2}(?![a-z])|\.\d)"
)
_IPV6 = re.compile(
    r"(?<![0-9a-z])(?<![0-9a-f:]:)(?:[0-9a-f]{0,4}:){2,7}(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f]{1,4}|(?<=::))"
    r"(?![0-9a-z]|:[0-9a-f])"
)
_GATEWAY = re.compile(r"(?:192\.168|10)\..*\.1")
_VERSION_WORDS = words("version")
_CONNECTING = cues("connecting")
_PUBLIC_RESOLVERS = frozenset(("8.8.8.8", "8.8.4.4", "1.1.1.1", "1.0.0.1", "9.9.9.9"))


def find_emails(passage: Passage) -> Iterator[Hit]:
    """Ours are those that Presidio does not take: spelled out, or at a private domain."""
    if "@" not in passage.text and _AT_WORDS.isdisjoint(passage.words):
        return
    text = passage.lower
    for at in _AT.finditer(text):
        domain = _DOMAIN.match(text, at.end())
        before = text[max(at.start() - _LONGEST_MAILBOX, 0) : at.start()]
        mailbox = _MAILBOX_BACKWARDS.match(before[::-1])
        if not domain or not mailbox or domain.group(1) in _FILE_TYPES:
            continue
        name = mailbox.group()[::-1].lstrip(".'-")
        if at[0] == " @ " and not _TWO_PARTS.search(name):  # "on sale @ shop.com"
            continue
        if passage.gaps[passage.tokens_in(*domain.span()).stop].startswith("_"):
            name = name.lstrip("_")  # Markdown's emphasis
        start = at.start() - len(name)
        if label := _GLUED_LABEL.search(passage.text, start, at.start()):
            start, name = label.end(), text[label.end() : at.start()]
        if name and not _is_a_login(text, start, at.start(), domain.end()):
            confidence = CERTAIN if _is_personal(passage, name, start) else IMPERSONAL
            glued = _GLUED_WORD.search(passage.text, *domain.span(1))
            end = glued.start() if glued else domain.end()
            recognizer = recognized_by(["Email"], text[start:end])
            yield Hit("email", start, end, confidence, (), recognizer)


def _is_a_login(text: str, start: int, at: int, end: int) -> bool:
    """An account on a server, as a URL, ssh, scp or git writes it."""
    earlier = max(start - _COMMAND_REACH, 0)
    return bool(
        _IN_URL.search(text, earlier, at)
        or _REMOTE_PATH.match(text, end)
        or _REMOTE_COMMAND.search(text, earlier, start)
        or text[start:at] == "git"
    )


def _is_personal(passage: Passage, mailbox: str, start: int) -> bool:
    if mailbox not in _SHARED_MAILBOXES:
        return True
    first = passage.tokens_in(start, start + 1).start
    possessives = passage.listed("possessive") - _OF_A_FIRM
    return not possessives.isdisjoint(passage.words[max(first - 4, 0) : first]) or (
        "label:email" in passage.tags_before(first) and ":" in passage.gaps[first]
    )


def find_ip_addresses(passage: Passage) -> Iterator[Hit]:
    text = passage.text
    has_dotted_number = longest_number(passage) >= 4 and text.count(".") >= 3
    if not (has_dotted_number or "::" in text or text.count(":") >= 6):
        return
    for pattern in (_IPV4, _IPV6):
        for match in pattern.finditer(passage.lower):
            value = re.sub(r"\b0+(?=\d)", "", match.group())  # as logs pad them
            recognizer = recognized_by(["Ip"], value)
            if not recognizer or not _could_be_a_persons(value, text, match.end()):
                continue
            labels = number_cues(passage, *match.span())
            is_version = pattern is _IPV4 and _is_a_version(passage, match, labels.adjacent)
            if "ip_address" in labels.direct:
                yield Hit("ip_address", *match.span(), CERTAIN, (), recognizer)
            elif not is_version and not _GATEWAY.fullmatch(match.group()):
                yield Hit("ip_address", *match.span(), LABELLED, (), recognizer)


def _could_be_a_persons(value: str, text: str, end: int) -> bool:
    address = ipaddress.ip_address(value)
    if address.version == 6 and (len(value) < 8 or not any(map(str.isdigit, value))):
        return False  # a slice or a scope in source code
    is_network = value.endswith((".0", "::")) and text.startswith("/", end)
    is_special = address.is_loopback or address.is_unspecified or value.startswith("255.")
    return not (is_network or is_special or value in _PUBLIC_RESOLVERS)


def _is_a_version(passage: Passage, match: re.Match[str], adjacent: bool) -> bool:
    first = passage.tokens_in(*match.span()).start
    parts = [int(part) for part in match.group().split(".")]
    sentence = passage.sentence(first)
    nearby = passage.words[max(first - 12, sentence.start) : min(first + 12, sentence.stop)]
    if not _CONNECTING.isdisjoint(nearby):
        return passage.word(first - 1) in _VERSION_WORDS
    if not _VERSION_WORDS.isdisjoint(passage.words[max(first - 4, 0) : first]):
        return max(parts[:2]) < 40 or adjacent
    if max(parts[:3]) < 30 and not _VERSION_WORDS.isdisjoint(nearby):
        return True
    is_product = passage.gaps[first] == "/" and passage.capitalised(first - 1) if first else False
    return is_product or passage.gaps[first] in ("==", ">=", "@")
