"""Joins scores to records by the hash of their text. No record goes on without one."""

from collections.abc import Iterable, Mapping

from pri_engine.errors import InputError
from pri_engine.records import Record
from pri_engine.scores import Score


def scores_for(scores: Iterable[Score], records: Iterable[Record]) -> dict[str, Score]:
    """These records' scores, and no others. Where one text was scored twice, the higher stands."""
    wanted = {record.text_sha256 for record in records}
    by_text: dict[str, Score] = {}
    for score in scores:
        if score.text_sha256 and score.text_sha256 in wanted and score.pri is not None:
            known = by_text.get(score.text_sha256)
            if known is None or score.pri > (known.pri or 0):
                by_text[score.text_sha256] = score
    return by_text


def require_scores(records: Iterable[Record], by_text: Mapping[str, Score]) -> None:
    missing = [record for record in records if record.text_sha256 not in by_text]
    if missing:
        more = f" (and {len(missing) - 1} more)" if len(missing) > 1 else ""
        raise InputError(
            f"{describe(missing[0])} has no score{more}. It was not scored, its scan failed, or "
            "its text changed since. Score the data again."
        )


def describe(record: Record) -> str:
    """Names a record in a message."""
    return f"record {record.id}" + (f" ({record.location})" if record.location else "")
