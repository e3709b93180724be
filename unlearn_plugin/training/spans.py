"""Which parts of a record's answer are the secret, from its score's offsets."""

from itertools import pairwise

from pri_engine.records import Record
from pri_engine.scores import Finding, Score
from unlearn_plugin.encoding import Encoded
from unlearn_plugin.findings import answer_findings, missed_numbers, text_of

_PIECE_TOKENS = 12
_LONG_VALUE_TOKENS = 6


def secret_findings(record: Record, score: Score) -> list[Finding]:
    """Findings in the answer that the model recalls: not those it copies, or that open a text."""
    return _recalled(record, answer_findings(record, score))


def secret_numbers(record: Record, score: Score) -> list[Finding]:
    """Likewise the long numbers that no detector found, which verification also looks for."""
    return _recalled(record, missed_numbers(record, score))


def _recalled(record: Record, findings: list[Finding]) -> list[Finding]:
    prompt = record.prompt_text.casefold()
    return [
        finding
        for finding in findings
        if record.answer[finding.start : finding.end].casefold() not in prompt
        and (prompt or finding.start)
    ]


def secret_tokens(encoded: Encoded, findings: list[Finding]) -> list[list[int]]:
    """Each value's token positions in the answer. Without a value, the whole answer's.

    A whole answer goes in pieces that must each be forgotten. Otherwise a changed first word
    would pass for forgetting, with the rest one lead-in away.
    """
    values = [tokens for f in findings if (tokens := encoded.tokens_in(f.start, f.end))]
    if values:
        return values
    tokens = [i for i, (start, end) in enumerate(encoded.offsets) if start < end] or [0]
    return _pieces(tokens, -(-len(tokens) // _PIECE_TOKENS))


def parts_of(value: list[int]) -> list[list[int]]:
    """Each must be broken: a value with only its start or only its end changed is not forgotten.

    Any token of a part will do. Breaking one that everyone shares, such as the "DE" of an IBAN,
    would cost other people their facts.
    """
    return _pieces(value, min(len(value), 3 if len(value) > _LONG_VALUE_TOKENS else 2))


def _pieces(tokens: list[int], count: int) -> list[list[int]]:
    ends = [-(-len(tokens) * i // count) for i in range(count + 1)]
    return [tokens[start:end] for start, end in pairwise(ends)]


def subject_of(record: Record, score: Score) -> str | None:
    """The name by which the record is asked for, if a detector found one that is no secret."""
    secrets = secret_findings(record, score)
    names = (f for f in score.findings if f.attribute == "name" and f not in secrets)
    return next((text_of(record, score, finding) or None for finding in names), None)
