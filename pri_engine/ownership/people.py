"""The people that a record names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from pri_engine.attributes import about
from pri_engine.ownership import speaker, wording
from pri_engine.ownership.speaker import Owner
from pri_engine.ownership.text import Detected, RecordText
from pri_engine.records import Record, speaker_of
from pri_engine.records.display import is_json
from pri_engine.records.scores import Finding
from pri_engine.values import Occurrence, ValueIndex

# One of these says by itself whom a tool's result is about.
_TELLING = ("email", "phone", "us_ssn", "national_id", "passport", "medical_record_number")


class PersonMention(NamedTuple):
    start: int
    end: int
    owner: Owner
    kind: Literal["name", "relation", "described", "identifier", "speaker", "addressee", "pronoun"]
    owns: bool = True
    """False for "I" and "you", after which a phone number may be anyone's."""


class People:
    def __init__(
        self, record: Record, findings: Sequence[Finding], identifiers: Iterable[tuple[str, str]]
    ) -> None:
        given = [(0, attribute, value) for attribute, value in identifiers]
        self._record, self._known = record, ValueIndex(given)
        self._given = {attribute for _, attribute, _ in given}
        self._seen = RecordText(record, findings)
        self._occurrences = {name: self._known.find(text) for name, text in record.fields.items()}
        found: dict[str, list[Finding]] = defaultdict(list)
        for finding in findings:
            found[finding.field].append(finding)
        self.mentions = {
            field: sorted(m for m in self._in(field, found[field]) if not self._is_staff(field, m))
            for field in record.fields
        }
        """By field: names, relatives and the requester's identifiers, but not the staff."""
        everyone = [(field, one) for field, here in self.mentions.items() for one in here]
        self.has_others = any(one.owner is not Owner.REQUESTER for _, one in everyone)
        self.spoken_of = {one.owner for field, one in everyone if self._is_absent(field, one)}
        """Whom "she" or "his" may mean."""
        self.customer = self._customer()
        """Who says "I" in the user's turns or in plain text, and is "you" to the assistant."""

    def is_known(self, finding: Finding) -> bool:
        """Whether it is one of the values that the requester gave."""
        return any(one.certain for one in self._known.find(self.text_of(finding)))

    def owner_of_name(self, finding: Finding) -> Owner:
        """A part of their name is theirs where it stands alone, not in a relative's full name."""
        text = wording.LEADING_TITLE.sub("", self.text_of(finding))
        found = [one for one in self._known.find(text) if one.attribute == "name"]
        if any(one.certain for one in found) or (found and len(text.split()) == 1):
            return Owner.REQUESTER
        return Owner.OTHER if "name" in self._given else Owner.UNCLEAR

    def text_of(self, finding: Finding) -> str:
        return self._record.fields[finding.field][finding.start : finding.end]

    def _in(self, field: str, found: Sequence[Finding]) -> Iterator[PersonMention]:
        text = self._record.fields[field]
        known = [one for one in self._occurrences[field] if one.certain]
        theirs = {at for one in known for at in range(one.start, one.end)}
        names = {
            one.start: PersonMention(one.start, one.end, self.owner_of_name(one), "name")
            for one in found
            if one.attribute == "name" and theirs.isdisjoint(range(one.start, one.end))
        } | {one.start: _of_requester(one) for one in known if one.attribute == "name"}
        yield from names.values()
        yield from (_of_requester(one) for one in known if one.attribute in _TELLING)
        related: set[int] = set()
        for words in wording.RELATION.finditer(text):
            related.update(range(words.start(), words.end() + 1))
            named = names.get(words.end() + 1) or names.get(words.end() + 2)
            yield PersonMention(*words.span(), named.owner if named else Owner.OTHER, "relation")
        is_data = is_json(text)
        # A system prompt's "the customer" is nobody yet.
        if not is_data and speaker_of(self._record, field) != "system":
            for words in wording.DESCRIBED.finditer(text):
                if not (
                    words.end() + 1 in names or words.end() + 2 in names or words.end() in related
                ):
                    yield PersonMention(*words.span(), Owner.UNCLEAR, "described")
        if is_data or (field not in self._record.parts and wording.CUSTOMER_FIELD.search(field)):
            for one in found:
                if one.attribute in self._given.intersection(_TELLING) and one.start not in theirs:
                    yield PersonMention(one.start, one.end, Owner.UNCLEAR, "identifier")
        for key in wording.RELATIVES_FIELD.finditer(text) if is_data else ():
            yield PersonMention(*key.span(), Owner.UNCLEAR, "relation")

    def _placed(self, field: str, one: PersonMention | Occurrence[int], attribute: str) -> Detected:
        start = self._seen.starts[field]
        return Detected(attribute, start + one.start, start + one.end)

    def _is_staff(self, field: str, one: PersonMention) -> bool:
        is_other = one.kind == "name" and one.owner is not Owner.REQUESTER
        return is_other and speaker.is_staff(self._seen, self._placed(field, one, "name"))

    def _is_absent(self, field: str, one: PersonMention) -> bool:
        """Whether they are spoken of, and do not speak."""
        span = self._placed(field, one, one.kind)
        if self._seen.speaker(span) == "metadata":
            return False
        if one.kind == "identifier":
            return not speaker.is_called_mine(self._seen, span)
        return one.kind != "name" or not speaker.is_the_customer(self._seen, span)

    def _customer(self) -> Owner:
        whole: list[Detected] = []
        parts: list[Detected] = []
        for field, found in self._occurrences.items():
            for one in (one for one in found if not about(one.attribute).is_descriptive):
                (whole if one.certain else parts).append(self._placed(field, one, one.attribute))
        customer = speaker.standing(self._seen, whole, parts).customer
        # With no name in the request, the one who introduces themselves may be the requester.
        return Owner.UNCLEAR if customer is Owner.OTHER and "name" not in self._given else customer


def _of_requester(value: Occurrence[int]) -> PersonMention:
    kind: Literal["name", "identifier"] = "name" if value.attribute == "name" else "identifier"
    return PersonMention(value.start, value.end, Owner.REQUESTER, kind)
