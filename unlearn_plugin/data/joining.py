"""Joins scores to records by the hash of their text. No record goes on without one."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from pri_engine import InputError, Score
from pri_engine.records import Record


def index_scores(scores: Iterable[Score], wanted: Collection[str]) -> dict[str, Score]:
    """The scores of the `wanted` hashes, and no others. Of two for one text, the higher stands."""
    found: dict[str, Score] = {}
    for score in scores:
        if score.text_sha256 is None or score.text_sha256 not in wanted:
            continue
        known = found.get(score.text_sha256)
        if known is None or known.pri is None or (score.pri or 0) > known.pri:
            found[score.text_sha256] = score
    return found


def scores_for(scores: Iterable[Score], records: Iterable[Record]) -> dict[str, Score]:
    """These records' scores, less those of failed scans."""
    found = index_scores(scores, {record.text_sha256 for record in records})
    return {text: score for text, score in found.items() if score.pri is not None}


def require_scores(records: Iterable[Record], by_text: Mapping[str, Score]) -> None:
    missing = [record for record in records if record.text_sha256 not in by_text]
    if missing:
        raise no_score(missing)


def no_score(records: Sequence[Record]) -> InputError:
    more = f" (and {len(records) - 1} more)" if len(records) > 1 else ""
    return InputError(
        f"{describe(records[0])} has no score{more}. It was not scored, its scan failed, or its "
        "text changed since. Score the data again."
    )


def describe(record: Record) -> str:
    """Names a record in a message: by its place where it has one, since an id may be personal."""
    return f"the record at {record.location}" if record.location else f"record {record.id}"
