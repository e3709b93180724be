"""Which passages of a record are positively the person's own.

sentences.py reads one passage. This follows the conversation: who says "I", and what a passage
may be about once someone else has come up, as in "Yes, it was for theft".
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import Literal

from pri_engine.attributes import about
from pri_engine.ownership import Owner
from pri_engine.records import Speaker, speaker_of
from pri_engine.request.access import sentences
from pri_engine.request.access.cutting import CopyPassage, DataObject
from pri_engine.request.access.sentences import FOREIGN, GIVEN, NAME, NUMBER, VALUE, Gist, Voice
from pri_engine.request.access.words import TRAIT, UNCLEAR, RecordWords
from pri_engine.request.phrases import Phrase

Why = Literal["", "other", "unknown", "voice", "context"]
"""Why a passage is withheld. It is empty for one that is theirs."""

_FIRST, _SECOND = ("i", "my", "introduction"), ("you", "your")
_QUOTES = re.compile(r"[\"“”„«»「『]|(?:^|\s)['‘]\w|[:：]|^>")


@dataclass
class _Talk:
    """What has been said so far."""

    has_voice: bool
    """The person is the one who says "I", and who is "you" to the assistant."""
    has_doubt: bool
    """Somewhere in the record, before or after, a passage is not theirs."""
    is_wary: bool = False
    """Such a passage has come."""
    asker: Speaker | None = None
    """Who has just asked for something of theirs."""
    values: set[str] = field(default_factory=set)


class Judge:
    def __init__(self, words: RecordWords, passages: Sequence[CopyPassage]) -> None:
        self._record, self._words, self._passages = words.record, words, passages
        self._read = {passage: words.of(passage) for passage in passages}
        self._members: dict[DataObject | None, list[CopyPassage]] = defaultdict(list)
        for passage in passages:
            self._members[passage.group].append(passage)

    def verdicts(self) -> dict[CopyPassage, Why]:
        """In "I need insulin. It is for the lodger", the doubt comes after the value."""
        trusting = _Talk(self._has_voice, has_doubt=False)
        verdicts = self._follow(trusting)
        return self._follow(_Talk(self._has_voice, True)) if trusting.is_wary else verdicts

    def _follow(self, talk: _Talk) -> dict[CopyPassage, Why]:
        verdicts = {}
        for passage, following in zip_longest(self._passages, self._passages[1:]):
            talk.has_voice &= not (following and self._is_quoted_by(passage, following))
            why = self._entry(passage, talk) if passage.group else self._sentence(passage, talk)
            verdicts[passage] = why
            part, speaker = self._record.parts.get(passage.field), self._speaker(passage)
            is_aside = speaker in ("system", "metadata") or (
                part and part.kind in ("call", "label")
            )
            talk.is_wary |= bool(why) and not is_aside
            if why and speaker in ("user", "document") and self._quotes(passage):
                talk.has_voice = False
        return verdicts

    def _sentence(self, passage: CopyPassage, talk: _Talk) -> Why:
        speaker, words = self._speaker(passage), self._read[passage]
        is_answer = talk.asker not in (None, speaker)
        gist = sentences.read(words, self._voice(speaker, talk), is_answer=is_answer)
        loose = [one for one in gist.loose if not self._is_known(passage, one, talk)]
        why: Why = gist.doubt or self._out_of_place(gist, loose, speaker, talk, is_answer)
        if why == "other" and not talk.has_voice and speaker != "document":
            why = "voice"
        if not why:
            self._learn(passage, [*gist.stated, *loose], talk)
        if why or not gist.is_filler:
            asks = gist.names_a_belonging and not (gist.stated or loose or why)
            talk.asker = speaker if asks else None
        return why

    def _out_of_place(
        self,
        gist: Gist,
        loose: Sequence[Phrase],
        speaker: Speaker,
        talk: _Talk,
        is_answer: bool,
    ) -> Why:
        """For a passage whose every word is harmless."""
        if is_answer:
            said = (*gist.stated, *loose)
            return "context" if talk.has_doubt and any(one.has(TRAIT) for one in said) else ""
        if not gist.is_anchored and not talk.has_voice:
            return "voice"
        if loose:
            # "I need insulin" may do, but "I found a card, 4111 ..." does not.
            is_sure = gist.is_anchored and all(one.has(TRAIT, NUMBER) for one in loose)
            is_sure &= not any(one.has(UNCLEAR) for one in loose)
            return "" if is_sure and not talk.has_doubt else "context"
        if not talk.is_wary or gist.is_filler:
            return ""
        is_typed = speaker in ("user", "document")
        return "" if (gist.is_anchored if is_typed else gist.opens_with_them) else "context"

    def _voice(self, speaker: Speaker, talk: _Talk) -> Voice:
        is_typed = speaker in ("user", "document")
        if talk.has_voice and is_typed:
            return Voice(("i", "i_am"), ("my",), ("we",))
        if talk.has_voice and speaker == "assistant":
            return Voice(("you",), ("your",), is_wary=talk.is_wary)
        if speaker == "document" and not talk.is_wary:  # "Maya Okafor was born in 1984. She ..."
            follows_them = bool(talk.values)
            return Voice(("third",) * follows_them, ("their",) * follows_them, ("i", "my", "we"))
        return Voice(others=("i", "my", "we") if is_typed else _SECOND)

    def _entry(self, passage: CopyPassage, talk: _Talk) -> Why:
        gist = sentences.read(self._read[passage], Voice(), is_answer=True)
        if gist.doubt == "other":
            return "other"
        if gist.doubt or not sentences.is_plain_label(self._words.label(passage.label)):
            return "unknown"
        part = self._record.parts.get(passage.field)
        values = (*gist.stated, *gist.loose)
        is_label = part is not None and part.kind == "label"
        is_known = all(self._is_known(passage, one, talk) for one in values)
        if is_known and (is_label or (values and gist.is_filler)):
            return ""
        if not self._is_theirs(passage.group) and not (part is None and self._is_about(talk)):
            return "context"
        self._learn(passage, values, talk)
        return ""

    def _is_about(self, talk: _Talk) -> bool:
        """Whether fields such as `city` describe the person, since the conversation is theirs."""
        others = (one for one in self._passages if self._speaker(one) == "metadata")
        return talk.has_voice and not talk.has_doubt and not any(map(self._has_another, others))

    def _is_theirs(self, group: DataObject | None) -> bool:
        """An object that names the person and nobody else, or a part of one."""
        members = self._members[group]
        if group is None or any(map(self._has_another, members)):
            return False
        label = self._words.label(group.label)
        if any(word.has("relative", "relative_field", "another") for word in label):
            return False
        found = [span for one in members for span in self._values(one, VALUE)]
        claims = {span for one in members if self._claims(one) for span in self._values(one, GIVEN)}
        is_another = any(about(kind).identifies == "person" for kind in found) and not claims
        if any(map(self._claims, members)):
            # With their name and another email address, it is a namesake's.
            return bool(claims) or self._words.given_attributes.isdisjoint(found)
        return not is_another and sentences.is_plain_label(label) and self._is_theirs(group.parent)

    def _claims(self, entry: CopyPassage) -> bool:
        words = self._read[entry]
        holds = len(words) == 1 and words[0].has(NAME, GIVEN)
        kinds = self._values(entry, NAME, GIVEN)
        return (
            holds
            and all(about(kind).identifies == "person" for kind in kinds)
            and sentences.names_the_holder(self._words.label(entry.label))
        )

    def _has_another(self, entry: CopyPassage) -> bool:
        return any(sentences.means_another(word, Voice()) for word in self._read[entry])

    def _values(self, passage: CopyPassage, *tags: str) -> list[str]:
        """The attributes of those with these tags."""
        words = (word for word in self._read[passage] if word.has(*tags))
        spans = (self._words.value_at(passage.field, word) for word in words)
        return [span.attribute for span in spans if span]

    def _learn(self, passage: CopyPassage, values: Sequence[Phrase], talk: _Talk) -> None:
        talk.values |= {self._key(passage, one) for one in values if not one.has(TRAIT)}

    def _is_known(self, passage: CopyPassage, value: Phrase, talk: _Talk) -> bool:
        return value.has(NAME, GIVEN) or self._key(passage, value) in talk.values

    def _key(self, passage: CopyPassage, value: Phrase) -> str:
        span = self._words.value_at(passage.field, value)
        text = self._record.fields[passage.field]
        return self._words.key_of(span) if span else text[value.start : value.end]

    def _speaker(self, passage: CopyPassage) -> Speaker:
        return speaker_of(self._record, passage.field)

    def _is_quoted_by(self, passage: CopyPassage, following: CopyPassage) -> bool:
        """As in "I have cancer, she told me"."""
        goes_on = self._record.fields[passage.field][passage.end - 1] in ",，"
        return goes_on and any(word.has("quoting") for word in self._read[following])

    def _quotes(self, passage: CopyPassage) -> bool:
        text = self._record.fields[passage.field][passage.start : passage.end]
        is_said = any(word.has("quoting") for word in self._read[passage])
        return is_said or bool(_QUOTES.search(re.sub(r"\d:\d|://", "", text)))

    @cached_property
    def _has_voice(self) -> bool:
        """The record must say that the person speaks, and never that someone else does."""
        typed = [one for one in self._members[None] if self._speaker(one) in ("user", "document")]
        turns = self._record.conversation.turns
        roles = {turns[self._record.parts[one.field].turn].role for one in typed}
        return (
            self._words.ownership.customer is Owner.REQUESTER
            and len(roles) < 2
            and not any(map(self._introduces_another, typed))
            and any(self._says_who(at, one) for at, one in enumerate(self._passages))
        )

    def _introduces_another(self, passage: CopyPassage) -> bool:
        words = self._read[passage]
        after = [words[at + 1 : at + 3] for at, one in enumerate(words) if one.has("introduction")]
        before = [words[at - 1] for at, one in enumerate(words) if one.has("introduction_after")]
        near = [one for some in (*after, before) for one in some if one.start > passage.start]
        return any(one.has(FOREIGN, "relative", "third") for one in near) or (
            any(one.has(FOREIGN, "relative") for one in before)
        )

    def _says_who(self, at: int, passage: CopyPassage) -> bool:
        speaker, words = self._speaker(passage), self._read[passage]
        if passage.group:
            return speaker == "metadata" and self._claims(passage)
        if speaker == "system":
            return any(w.has(NAME, GIVEN) for w in words) and any(
                w.has("customer", "serving") for w in words
            )
        if speaker == "assistant":
            named = [word for word in words if word.has("filler", NAME)]
            greets = any(word.has("greeting") for word in words[:1])
            return greets and any(self._words.value_at(passage.field, word) for word in named)
        for place, word in enumerate(words):
            lead = words[max(0, place - 4) : place]
            is_said = any(one.has(*_FIRST, "sign_off") for one in lead) or any(
                one.has("introduction_after") for one in words[place + 1 : place + 2]
            )
            if word.has(NAME, GIVEN) and is_said and not any(one.has("to") for one in lead[-1:]):
                return sentences.read(words[: place + 1], Voice(_FIRST)).doubt != "other"
        # A name or an address alone answers "What is your name?", or opens the chat.
        earlier = [one for one in self._passages[:at] if self._speaker(one) == "assistant"][-1:]
        is_asked = all(any(word.has("your") for word in self._read[one]) for one in earlier)
        gist = sentences.read(words, Voice())
        is_bare = all(word.has(NAME, GIVEN, "filler", "greeting", "thing") for word in words)
        return is_asked and is_bare and bool(gist.stated or gist.loose)
