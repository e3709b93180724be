"""The records format, and the one reader that every command uses."""

from pri_engine.records.model import BrokenRecord, Record, Turn
from pri_engine.records.reader import load_records, read_records
from pri_engine.records.shapes import to_record

__all__ = ["BrokenRecord", "Record", "Turn", "load_records", "read_records", "to_record"]
