"""Limits on one record, set far above real training data."""

MAX_RECORD_CHARS = 16_000_000
MAX_DEPTH = 64

TOO_LARGE = f"the record is over the limit of {MAX_RECORD_CHARS:,} characters; split it"
TOO_DEEP = f"the record is nested more than {MAX_DEPTH} levels deep"
