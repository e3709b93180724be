"""A chat as one prompt and answer for each reply, since the model learned them all."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pri_engine.records import Record
from pri_engine.scores import Finding, Score
from unlearn_plugin.findings import field_of


def exchanges_of(record: Record) -> list[Record]:
    """The record as it stood at each reply, and last of all itself."""
    # A reply that opens a chat has no prompt to be asked with.
    places = [i for i, turn in enumerate(record.prompt) if i and turn.role == "assistant"]
    fields = _turn_fields(record) if places else []
    earlier = [
        replace(
            record,
            prompt=record.prompt[:place],
            answer_field=fields[place],
            chosen=None,
            trailing=(
                *(turn.content for turn in record.prompt[place + 1 :]),
                record.answer,
                *record.trailing,
            ),
        )
        for place in places
    ]
    return [*earlier, record]


def all_exchanges(records: Iterable[Record]) -> list[Record]:
    return [exchange for record in records for exchange in exchanges_of(record)]


def scored_exchanges(record: Record, score: Score) -> list[tuple[Record, Score]]:
    """Each exchange, with the record's PRI and the findings up to its answer."""
    exchanges = exchanges_of(record)
    if len(exchanges) == 1:
        return [(record, score)]
    fields = _turn_fields(record)
    findings = _by_field(record, score, score.findings)
    ignored = _by_field(record, score, score.ignored)
    scored = []
    for exchange in exchanges:
        # The latest question comes first, as it names whom the answer is about.
        places = sorted(
            range(len(exchange.prompt)), key=lambda i: (record.prompt[i].role != "user", -i)
        )
        shown = [*(fields[place] for place in places), exchange.answer_field]
        update = {
            "answer_field": exchange.answer_field,
            "findings": [finding for field in shown for finding in findings[field]],
            "ignored": ignored[exchange.answer_field],
        }
        scored.append((exchange, score.model_copy(update=update)))
    return scored


def _by_field(
    record: Record, score: Score, findings: Iterable[Finding]
) -> defaultdict[str, list[Finding]]:
    found = defaultdict(list)
    for finding in findings:
        if field := field_of(record, score, finding):
            found[field].append(finding.model_copy(update={"field": field}))
    return found


def _turn_fields(record: Record) -> list[str]:
    """The field of each turn of a chat's prompt. Tool calls and the like lie between them."""
    fields = iter(record.fields.items())
    return [next(name for name, text in fields if text == turn.content) for turn in record.prompt]
