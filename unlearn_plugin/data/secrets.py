"""A secret is one value in a transcript. Training pushes it, checks ask for it, reports list it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from pri_engine import Finding, Score
from pri_engine.attributes import about
from pri_engine.records import Record
from pri_engine.surrogates import PROSE
from unlearn_plugin.data.speakers import Speaker
from unlearn_plugin.data.transcripts import Transcript

WORDING = PROSE
"""The attribute of an answer's own words, which stand for a value where none was found."""


@dataclass(frozen=True, eq=False)
class Mention:
    """One place at which a secret stands."""

    transcript: Transcript
    start: int
    end: int
    speaker: Speaker

    @property
    def text(self) -> str:
        return self.transcript.text[self.start : self.end]

    @property
    def tokens(self) -> list[int]:
        return self.transcript.tokens_in(self.start, self.end)


@dataclass(frozen=True, eq=False)
class Secret:
    attribute: str
    value: str = field(repr=False)
    person: str
    """A pseudonym."""
    risk: float
    """Its record's PRI."""
    mentions: Sequence[Mention]
    """In the order of the text. After the first, a model may be copying."""
    chance: float = 0.0
    """How often a model that never saw the record would guess it. 0 for an identifier."""
    words: frozenset[str] = field(default=frozenset(), repr=False)
    """For wording: the words that are this record's own."""
    implied_by: Sequence["Secret"] = field(default=(), repr=False)
    """Values of its record that tell it to anyone, as a city tells its state."""

    @property
    def speaker(self) -> Speaker:
        return self.mentions[0].speaker

    @property
    def fact(self) -> tuple[str, str]:
        """The attribute and the value, as `Surrogates` takes them."""
        return self.attribute, " ".join(sorted(self.words)) or self.value

    @property
    def is_identifier(self) -> bool:
        return not self.chance and self.attribute != WORDING

    @property
    def is_theirs_alone(self) -> bool:
        """Someone else may have the same birth date or postal code."""
        return self.is_identifier and not about(self.attribute).is_descriptive

    @property
    def spells_name(self) -> bool:
        """A name, or an email that is made of one."""
        return self.attribute == "name" or (self.attribute == "email" and bool(self.chance))

    def mentions_before(self, mention: Mention) -> list[Mention]:
        same = (one for one in self.mentions if one.transcript is mention.transcript)
        return [one for one in same if one.start < mention.start]


class Reason(StrEnum):
    """Why a value is neither unlearned nor tested."""

    NOT_SHOWN = "not_shown"
    NO_CONTEXT = "no_context"
    SHARED = "shared"
    NEIGHBOUR = "neighbour"

    @property
    def is_deliberate(self) -> bool:
        return self in (Reason.SHARED, Reason.NEIGHBOUR)


@dataclass(frozen=True)
class Skipped:
    attribute: str
    speaker: Speaker
    reason: Reason
    findings: Sequence[Finding] = ()


@dataclass(frozen=True, eq=False)
class RecordSecrets:
    """One record, with everything in it that is to be forgotten or is not."""

    record: Record
    score: Score | None
    people: Sequence[str]
    """Pseudonyms."""
    transcript: Transcript
    secrets: Sequence[Secret]
    names: Sequence[Secret]
    """The names by which it is asked for, whether or not they are to be forgotten too."""
    skipped: Sequence[Skipped]
    chosen: Transcript | None = None
    """Of a preference pair: the prompt with the preferred answer."""

    @property
    def transcripts(self) -> list[Transcript]:
        """Every text in which the model may have been taught the record, its own first."""
        mentioned = (mention.transcript for one in self.secrets for mention in one.mentions)
        return [*dict.fromkeys(filter(None, (self.transcript, self.chosen, *mentioned)))]

    @property
    def risk(self) -> float:
        return (self.score.pri if self.score else None) or 0.0

    def name_before(self, mention: Mention) -> str | None:
        """The last name that stands before a mention, and so says whom it is about."""
        earlier = [
            (m.start, name.value) for name in self.names for m in name.mentions_before(mention)
        ]
        return max(earlier)[1] if earlier else None
