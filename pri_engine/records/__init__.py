"""The records format, the one reader that every command uses, and its writer."""

from pri_engine.records.corpus import Corpus
from pri_engine.records.model import BrokenRecord, Record, Turn
from pri_engine.records.other_fields import with_other_fields
from pri_engine.records.reader import load_records, parse_row, read_records
from pri_engine.records.shapes import to_record

__all__ = [
    "BrokenRecord",
    "Corpus",
    "Record",
    "Turn",
    "load_records",
    "parse_row",
    "read_records",
    "to_record",
    "with_other_fields",
]
