"""What a search reads of a record, or of a conversation that is spread over several rows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from pri_engine.ownership.text import RecordText
from pri_engine.records import Conversation, Part, Record, Turn, with_other_fields
from pri_engine.records.chat import ROLE_ALIASES
from pri_engine.records.scores import Finding, Score
from pri_engine.records.speakers import speaker_in
from pri_engine.scoring.engine import Engine

_COLUMN_NAME = re.compile(r"#\d+\.key")
_ROLE_COLUMNS = ("role", "speaker", "from", "sender")


class Evidence(RecordText):
    """Every field counts, scored or not: an email in the metadata also says whose a record is."""

    def __init__(
        self,
        record: Record,
        score: Score | None = None,
        engine: Engine | None = None,
        *,
        in_table: bool = False,
    ) -> None:
        """`engine` scans the fields that `score` left out, if their findings are ever needed."""
        fields = {
            name: text
            for name, text in with_other_fields(record, handles=True).fields.items()
            if not (in_table and _COLUMN_NAME.fullmatch(name))  # those come with every row
        }
        super().__init__(
            replace(record, fields=fields), was_scanned=bool(score and not score.error)
        )
        self._scored, self._score, self._engine = record.fields, score, engine

    @cached_property
    def _scores(self) -> list[Score]:
        scores = [self._score] if self._score else []
        skipped = (*self._scored, "id")  # an id that could be a value has been scored
        others = {k: text for k, text in self.record.fields.items() if k not in skipped}
        if self._engine and others:
            scores += self._engine.score_many([replace(self.record, fields=others, unscanned=())])
        return scores

    @cached_property
    def findings(self) -> Sequence[Finding]:
        return [finding for score in self._scores for finding in score.findings]

    @property
    def attributes(self) -> set[str] | None:
        """All that it may hold, in any field. None if it could not be scanned."""
        if any(score.error for score in self._scores):
            return None
        return {one.attribute for s in self._scores for one in (*s.findings, *s.ignored)}


def joined(rows: Sequence[Evidence]) -> RecordText:
    """The rows of one conversation, read as one record."""
    if len(rows) == 1:
        return rows[0]
    fields: dict[str, str] = {}
    parts: dict[str, Part] = {}
    turns: list[Turn] = []
    findings: list[Finding] = []
    for number, row in enumerate(rows):
        prefix, record, role = f"row{number}.", row.record, _role_of(row.record)
        fields |= {prefix + name: text for name, text in record.fields.items()}
        for name, part in record.parts.items():
            speaker = speaker_in(role) if role and part.speaker == "document" else part.speaker
            parts[prefix + name] = part._replace(speaker=speaker, turn=len(turns) + part.turn)
        turns += record.conversation.turns
        findings += (one.model_copy(update={"field": prefix + one.field}) for one in row.findings)
    whole = replace(
        rows[0].record,
        fields=fields,
        parts=parts,
        conversation=Conversation(tuple(turns), tuple(parts.values())),
        is_chat=any(row.record.is_chat or _role_of(row.record) for row in rows),
    )
    return RecordText(whole, findings, was_scanned=all(row.was_scanned for row in rows))


def _role_of(record: Record) -> str:
    """Who wrote a row that is one turn."""
    roles = (str(v).lower() for k, v in record.row.items() if str(k).lower() in _ROLE_COLUMNS)
    return next((ROLE_ALIASES.get(role, role) for role in roles), "")
