"""Tells the writer of a letter from the person whose data it is about.

Whoever writes is taken for the person only where they speak of their own data. Where the letter
leaves that open, nobody is proposed.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile
from typing import Literal, NamedTuple

import regex

from pri_engine.records import Span
from pri_engine.request.intake.wording import Mail, names_a_right, speaks_of_data
from pri_engine.request.phrases import Phrase
from pri_engine.request.wording import OF_A_COMPANY
from pri_engine.values.names import is_unspaced, read_name

Role = Literal["person", "writer", "other"]

_CAPITALISED = regex.compile(r"\p{Lu}[\p{L}'’-]+(?: (?:\p{Ll}{2,3} ){0,2}\p{Lu}[\p{L}'’-]+){1,3}")
_GAP = re.compile(r"[,;:.，。；：\n]")
_PARAGRAPH = re.compile(r"\n[>\s]*\n")
_LEADS_ON = re.compile(r"[:：][>\s]*$")
_LABELLED = re.compile(r"[^\n:：]{1,24}[:：]")
_SIGNATURE = 25
"""How many characters may follow "Regards" on its line."""
_NEAR = 5
"""How many words may stand between "my client" and the name."""


class Identified(NamedTuple):
    values: dict[Span, bool]
    """Each value of the letter, and whether it is the person's."""
    writer: str = ""
    """Who wrote for them."""
    question: str = ""


def requesting_mail(mails: Sequence[Mail]) -> Mail | None:
    """The innermost that asks for something in someone's name. None if none of several does."""
    asking = [mail for mail in mails if any(map(names_a_right, mail.sentences))]
    for says_whose in (_asks_for_own_data, _speaks_for_another):
        if fitting := [mail for mail in asking if says_whose(mail)]:
            return fitting[-1]
    return mails[0] if len(mails) == 1 else None


def identify(mail: Mail | None, found: Sequence[Span]) -> Identified:
    if mail is None:
        return _nobody(found, "The letter holds several messages. Whose request is it?")
    cited = [p for p in mail.phrases if any(tag.startswith("law:") for tag in p.tags)]
    found = [f for f in found if not any(p.start < f.end and f.start < p.end for p in cited)]
    cast = _Cast(mail, [one for one in found if mail.start <= one.start < mail.end])
    everything = sorted({*found, *cast.names}, key=lambda one: one.start)
    is_for_another = _speaks_for_another(mail)
    if is_for_another and _asks_for_own_data(mail):
        question = "The letter may be about its writer, or about someone else. Who is the person?"
        return _nobody(everything, question)
    if is_for_another:
        person = cast.represented
        if not cast.is_one_person(person):
            return _nobody(everything, "The writer speaks for someone else. Who is the person?")
    else:
        person = cast.writers or cast.spoken_of
        says_so = any(speaks_of_data(sentence, "my") for sentence in mail.sentences)
        if person and not (says_so and cast.is_one_person(person)):
            return _nobody(everything, "The letter does not say whose data it means. Whose is it?")
    theirs = set(cast.values_of(person, is_for_another))
    name = max(person, key=lambda one: one.end - one.start, default=None)
    is_whole = name is not None and cast.is_whole(name)
    theirs |= {name} if name and is_whole else set()
    question = "" if is_whole or not name else "The letter gives only a part of the person's name."
    writer = max(map(cast.text_of, cast.writers), key=len, default="") if is_for_another else ""
    return Identified({one: one in theirs for one in everything}, writer, question)


def _nobody(found: Iterable[Span], question: str) -> Identified:
    return Identified(dict.fromkeys(found, False), question=question)


def _asks_for_own_data(mail: Mail) -> bool:
    body = (one for one in mail.sentences if not mail.header_at(one[0].start))
    return any(names_a_right(one) and speaks_of_data(one, "my") for one in body)


def _speaks_for_another(mail: Mail) -> bool:
    asks_for_own_data = _asks_for_own_data(mail)
    for sentence in (one for one in mail.sentences if not mail.header_at(one[0].start)):
        is_request = names_a_right(sentence) or any(one.has("data") for one in sentence)
        has_kin = any(one.has("kin") for one in sentence)
        # The German "Ihre Daten" and the Spanish "sus datos" may be the reader's.
        plain = [one for one in sentence if not (asks_for_own_data and one.has("your"))]
        if (
            any(one.has("represents", "relays") for one in sentence)
            or (has_kin and (is_request or not asks_for_own_data))
            or speaks_of_data(plain, "third")
        ):
            return True
    return False


@dataclass
class _Cast:
    """The people that one message names."""

    mail: Mail
    found: Sequence[Span]

    @cached_property
    def names(self) -> list[Span]:
        """Those that the detector found, and those that the wording announces."""
        mail = self.mail
        named = (one for one in self.found if one.attribute == "name")
        polite = {p.start for p in mail.phrases if p.has("greeting", "sign_off")}
        detected = [one for one in named if one.start not in polite]
        for words in _CAPITALISED.finditer(mail.text, mail.start, mail.end):
            own = mail.between(*words.span())
            own = list(dropwhile(lambda phrase: phrase.has("title"), own))
            if len(own) < 2 or any(phrase.tags for phrase in own):
                continue
            one = Span("name", "", own[0].start, words.end())
            inside = [f for f in self.found if f.start < one.end and one.start < f.end]
            is_cued = any(p.has("sign_off", "represents", "kin") for p in self._lead(one))
            is_cued |= mail.header_at(one.start) == "sender"
            if is_cued and all(
                f.attribute == "name" and one.start <= f.start < f.end <= one.end for f in inside
            ):
                detected = [*(name for name in detected if name not in inside), one]
        return [one for one in detected if not self._is_followed_by(one, "company", "sign_off")]

    @cached_property
    def _current(self) -> list[Span]:
        """Without former names, and without the letter's addressee."""
        return [
            one
            for one in self.names
            if not self._is_former(one)
            and self.mail.header_at(one.start) != "recipient"
            and (self._writes(one) or not any(p.has("greeting") for p in self._before(one, 3)))
        ]

    @cached_property
    def writers(self) -> list[Span]:
        return self._like(filter(self._writes, self._current), self._current)

    @cached_property
    def spoken_of(self) -> list[Span]:
        return [one for one in self._current if one not in self.writers]

    @cached_property
    def represented(self) -> list[Span]:
        def is_announced(one: Span) -> bool:
            around = (*self._before(one, _NEAR), *self._after(one, 2))
            is_labelled = any(phrase.has("name_word") for phrase in self._lead(one))
            return is_labelled or any(p.has("represents", "kin", "relays") for p in around)

        def is_in_the_request(one: Span) -> bool:
            return names_a_right(self.mail.sentence_at(one.start))

        meant = list(filter(is_announced, self.spoken_of))
        meant = meant or list(filter(is_in_the_request, self.spoken_of))
        return self._like(meant, self.spoken_of)

    def is_one_person(self, names: Sequence[Span]) -> bool:
        longest = max(names, key=lambda one: one.end - one.start, default=None)
        return longest is not None and len(self._like([longest], names)) == len(names)

    def is_whole(self, name: Span) -> bool:
        """A given name alone would find everyone who has it."""
        return is_unspaced(self.text_of(name)) or len(read_name(self.text_of(name)).words) > 1

    def text_of(self, one: Span) -> str:
        return " ".join(self.mail.text[one.start : one.end].split())

    def values_of(self, person: Sequence[Span], is_for_another: bool) -> Iterator[Span]:
        """A value belongs to whomever the words before it last spoke of."""
        writer: Role = "writer" if is_for_another else "person"
        turns = sorted(self._turns(person, writer), key=lambda turn: turn[0])
        for one in (*self.found, *self.names):
            if one.attribute == "name" and not self._is_former(one):
                continue
            role = next((role for at, role in reversed(turns) if at <= one.start), "other")
            if header := self.mail.header_at(one.start):
                role = {"sender": writer, "recipient": "other"}.get(header, role)
            is_the_readers = any(phrase.has("your") for phrase in self._before(one, 2))
            is_ours = OF_A_COMPANY.match(self.text_of(one)) or is_the_readers
            if role == "person" and not (is_ours and not is_for_another):
                yield one

    def _turns(self, person: Sequence[Span], writer: Role) -> Iterator[tuple[int, Role]]:
        """The places from which on the letter speaks of someone else."""
        mail = self.mail
        third: Role = "other" if writer == "person" else "person"
        greetings = (p for p in mail.phrases if p.has("greeting") and not p.has("thanks"))
        greeting = next((p.start for p in greetings if self._opens_its_line(p.start)), mail.start)
        closing = self._closing
        for start in (sentence[0].start for sentence in mail.sentences):
            before = mail.text[max(mail.start, start - 20) : start]
            goes_on = _LEADS_ON.search(before) or _LABELLED.match(mail.text, start)
            if start < greeting:  # a letterhead has the reader's address too
                if _PARAGRAPH.search(before) and not mail.header_at(start):
                    yield start, "other"
            elif start == greeting or not goes_on:
                yield start, writer
        for one in mail.phrases:
            if one.start >= closing:
                break
            is_third = one.has("third") and not (one.has("your") and writer == "person")
            if is_third or one.has("represents", "kin"):
                yield one.start, third
            elif one.has("i", "my", "we", "reply_to"):
                yield one.start, writer
            elif one.has("company") and one.start < greeting:
                yield one.start, "other"
        yield closing, writer
        for name in self._current:
            others: Role = writer if name in self.writers else "other"
            yield name.start, "person" if name in person else others

    @cached_property
    def _closing(self) -> int:
        """Where the signature starts."""
        signs = (one for one in reversed(self.mail.phrases) if one.has("sign_off", "thanks"))
        ends_a_line = (one for one in signs if self._line_of(one.start)[1] - one.end < _SIGNATURE)
        first_line = self.mail.lines[0][1] if len(self.mail.lines) > 1 else self.mail.start
        return next((one.start for one in ends_a_line if one.start > first_line), self.mail.end)

    def _writes(self, name: Span) -> bool:
        mail, following = self.mail, self._after(name, 3)
        if mail.header_at(name.start):
            return mail.header_at(name.start) == "sender"
        # "I am Emma's mother"
        if any(one.has("kin", "represents") for one in following):
            return False
        before = self._lead(name)
        is_signature = self._opens_its_line(name.start) and len(following) < 2
        is_last = not mail.text[name.end : mail.end].strip(" \n.>") and not before
        return (
            any(one.has("introduction") for one in before)
            or (name.start > self._closing and not any(p.has("represents") for p in before))
            or (is_signature and self._line_of(name.start) in mail.lines[1:][-2:])
            or is_last
        )

    def _is_followed_by(self, name: Span, *tags: str) -> bool:
        return any(phrase.has(*tags) for phrase in self._after(name, 1))

    def _is_former(self, name: Span) -> bool:
        earlier = self.mail.between(name.start - 40, name.start)[-2:]
        return any(one.has("former") for one in earlier)

    def _like(self, names: Iterable[Span], among: Sequence[Span]) -> list[Span]:
        """Those that may be one of these names: "Ms Johnson" may be "Mary Johnson"."""
        known = {frozenset(read_name(self.text_of(name)).parts) for name in names}
        parts = ((one, read_name(self.text_of(one)).parts) for one in among)
        return [one for one, own in parts if any(own <= k or k <= own for k in known)]

    def _before(self, span: Span, count: int) -> list[Phrase]:
        """The last phrases before it in its sentence."""
        return [one for one in self.mail.sentence_at(span.start) if one.end <= span.start][-count:]

    def _lead(self, name: Span) -> list[Phrase]:
        """The phrase before a name and its title, if there is one."""
        return [one for one in self._before(name, 3) if one.has("kin") or not one.has("title")][-1:]

    def _after(self, span: Span, count: int) -> list[Phrase]:
        """The first phrases after it, up to a comma or a stop."""
        gap = _GAP.search(self.mail.text, span.end)
        end = gap.start() if gap else self.mail.end
        return self.mail.between(span.end, end)[:count]

    def _opens_its_line(self, position: int) -> bool:
        """But for a word such as "Dr." or "Sehr"."""
        return len(self.mail.text[self._line_of(position)[0] : position].strip(" >-")) < 5

    def _line_of(self, position: int) -> tuple[int, int]:
        return next((a, b) for a, b in self.mail.lines if a <= position < b)
