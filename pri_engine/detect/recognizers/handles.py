"""User names: in a profile's link, in a home folder's path, under a label, or after an @."""

import re
from collections.abc import Iterator

from pri_engine.detect.base import CERTAIN, LABELLED, LIKELY, UNCOUNTED, Hit
from pri_engine.detect.lexicon import cue_pattern, words
from pri_engine.detect.passage import Passage
from pri_engine.detect.slots import Slot, slots
from pri_engine.detect.wordkinds import ENGLISH, FOREIGN, FREQUENT, word_kind

_USER = r"\w(?:[\w.-]{0,62}\w)?"
_PROFILE = re.compile(
    r"(?<![\w.-])(?:https?://)?(?:(?:www|m|mobile|old|[a-z]{2})\.)?(?:"
    r"(?:linkedin\.com/(?:in|pub)|xing\.com/profile|reddit\.com/u(?:ser)?|weibo\.com(?:/u)?"
    r"|(?:twitter|x|instagram|facebook|fb|vk|pinterest|soundcloud|patreon)\.com|twitch\.tv|t\.me"
    r"|telegram\.me|m\.me|paypal\.me|linktr\.ee|keybase\.io|behance\.net|bsky\.app/profile"
    r"|venmo\.com(?:/u)?|snapchat\.com/add|steamcommunity\.com/(?:id|profiles)|orcid\.org"
    r"|youtube\.com/(?:user|c)|stackoverflow\.com/users/\d{1,12}|zhihu\.com/people"
    rf"|space\.bilibili\.com|open\.spotify\.com/user)/(?:#!/|profile\.php\?id=)?({_USER})"
    rf"|(?:github|gitlab)\.com/({_USER})(?![\w.-]*+/\w)"
    rf"|(?!(?:npmjs|unpkg|cdn)\.)[a-z0-9-]{{1,40}}\.[a-z]{{2,12}}/[@~]({_USER}))"
)
_HOME_FOLDER = re.compile(
    r"(?:(?<![\w.])(?:/(?:mnt/)?[a-z]|/usr|/var|/export)?/(?:home|users)/"
    rf"|(?:\b[a-z]:|\$)[\\/]{{1,2}}{cue_pattern('users_folder')}[\\/]{{1,2}}"
    r"|(?<![\w/~])~(?=[a-z][\w.-]{1,30}/[^\s\d]))"
    rf"([^\W\d]{{1,20}} [^\W\d]{{1,20}}(?=\\)|(?!\d+\b){_USER})"
)
_ROUTE = re.compile(r"(?:get|post|put|patch|delete|route|href)\W{1,3}\Z")
_MENTION = re.compile(
    rf"(?<![\w@/.])(?:(@{_USER}@[a-z0-9-]{{1,40}}\.[a-z.]{{2,30}}[a-z]|/?u/[\w-]{{3,20}}"
    rf"|[a-z][\w.]{{2,30}}#\d{{4}}\b)|@[a-z_](?:[\w.]{{0,30}}\w)(?![\w(/@]))",
    re.ASCII,
)
_NAMED = re.compile(rf"[@$]?{_USER}(?:#\d{{4}})?(?![\w@(\[]|://)", re.ASCII)
_LINK = re.compile(rf" (?:{cue_pattern('as')} )?|(?: ?{cue_pattern('after_account')})*:? ?")
_NOBODY = words("nobodys_account")
_CUE_REACH = 10  # tokens


def find_handles(passage: Passage) -> Iterator[Hit]:
    text = passage.lower
    if "/" in text or "\\" in text:
        for link in _PROFILE.finditer(text):
            if link[link.lastindex or 0] not in _NOBODY:
                yield Hit("online_handle", *link.span(), CERTAIN)
        for folder in _HOME_FOLDER.finditer(text):
            if folder[1] not in _NOBODY and not _is_a_route(passage, folder):
                yield Hit("online_handle", *folder.span(1), LABELLED)
    if "@" in text or "#" in text or "u/" in text:
        for mention in _MENTION.finditer(text):
            if confidence := _mention_confidence(passage, mention):
                yield Hit("online_handle", *mention.span(), confidence)
    if "label:online_handle" in passage.tagged or "label:login" in passage.tagged:
        yield from (Hit("online_handle", *span, LABELLED) for span in _labelled(passage))


def _is_a_route(passage: Passage, folder: re.Match[str]) -> bool:
    """A web server's /users/search is no folder. On a Mac, the folder is /Users."""
    is_requested = _ROUTE.search(passage.lower, max(folder.start() - 10, 0), folder.start())
    return bool(is_requested) or passage.text.startswith("/users/", folder.start())


def _mention_confidence(passage: Passage, mention: re.Match[str]) -> float:
    """A bare @name is as often a firm or a decorator, so it counts only if it is introduced."""
    tokens = passage.tokens_in(*mention.span())
    if not tokens:
        return 0.0
    nearby = passage.terms_in(max(tokens.start - _CUE_REACH, 0), tokens.stop + 3)
    is_introduced = any(not {"platform", "label:online_handle"}.isdisjoint(t.tags) for t in nearby)
    if "#" in mention[0]:
        return LIKELY if is_introduced else 0.0
    if mention[1]:
        return CERTAIN + 0.01  # ahead of the email address that it may seem to hold
    is_offered = "offers_handle" in passage.tags_before(tokens.start)
    return LIKELY if is_introduced or is_offered else UNCOUNTED


def _labelled(passage: Passage) -> Iterator[tuple[int, int]]:
    found = list(slots(passage, "online_handle"))
    found += [slot for slot in slots(passage, "login") if _is_assigned(passage, slot)]
    for slot in found:
        name = _NAMED.match(passage.text, slot.start, slot.end)
        if name and _is_user_name(name[0], fills_key=slot.kind == "key" and name.end() == slot.end):
            yield name.span()
    for label in passage.having("label:online_handle"):  # "logged in as jdoe42"
        link = _LINK.match(passage.text, passage.ends[label.stop - 1])
        name = link and _NAMED.match(passage.text, link.end())
        if name and not name[0].isalpha() and _is_user_name(name[0], fills_key=False):
            yield name.span()


def _is_assigned(passage: Passage, slot: Slot) -> bool:
    """user=jdoe, but not a speaker's "User: thanks" or a row's "user id"."""
    is_one_word = slot.label.stop == slot.label.first + 1
    return is_one_word and passage.gaps[slot.label.stop] in ("=", '": "', '":"')


def _is_user_name(value: str, *, fills_key: bool) -> bool:
    name = value.lower().lstrip("@$")
    is_variable = re.search(r"user_?name|^(?:self|this|args|req|os|config|settings|env)\.", name)
    if len(name) < 3 or name in _NOBODY or is_variable or not any(map(str.isalpha, name)):
        return False
    everyday = FREQUENT if fills_key else ENGLISH | FOREIGN
    is_words = all(part.isalpha() and word_kind(part) & everyday for part in name.split("-"))
    return value.startswith("@") or not is_words
