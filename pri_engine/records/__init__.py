"""The records format, the one reader that every command uses, and its writer."""

from pri_engine.records.conversation import Conversation, Part, Turn
from pri_engine.records.corpus import Corpus
from pri_engine.records.model import BrokenRecord, Record, Span
from pri_engine.records.other_fields import with_other_fields
from pri_engine.records.reader import load_records, parse_row, read_records
from pri_engine.records.shapes import to_record
from pri_engine.records.speakers import Speaker, speaker_of
from pri_engine.records.threads import conversation_id

__all__ = [
    "BrokenRecord",
    "Conversation",
    "Corpus",
    "Part",
    "Record",
    "Span",
    "Speaker",
    "Turn",
    "conversation_id",
    "load_records",
    "parse_row",
    "read_records",
    "speaker_of",
    "to_record",
    "with_other_fields",
]
