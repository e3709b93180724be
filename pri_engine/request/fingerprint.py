"""Knows a record again when its id, its place or its file's format has changed."""

import hashlib
import json
from dataclasses import replace

from pri_engine.records import Record, with_other_fields
from pri_engine.records.shapes import ID_FIELD

NOTES = ("review_reason", "review_fingerprint", "hold_exemption", "erased_under")
"""What `select` adds to a row."""
_TEXT_CHARS, _ROW_CHARS = 12, 8


def fingerprint(record: Record) -> str:
    """The first part stands for the text. The second tells two rows with one text apart."""
    texts = with_other_fields(record, ["id", "original_id", *NOTES]).fields
    kept = sorted(text for name, text in texts.items() if name != ID_FIELD)
    row = hashlib.sha256(json.dumps(kept).encode()).hexdigest()
    return f"{text_part(record.text_sha256)}-{row[:_ROW_CHARS]}"


def text_part(hash: str) -> str:
    """Of a fingerprint, or of a record's `text_sha256`."""
    return hash[:_TEXT_CHARS]


def without_notes(record: Record) -> Record:
    return replace(record, row={key: one for key, one in record.row.items() if key not in NOTES})
