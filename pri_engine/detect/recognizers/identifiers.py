"""Numbers that identify: a format says what one could be, and its label says what it is."""

import re
from collections.abc import Iterator

from pri_engine.attributes import ATTRIBUTES
from pri_engine.detect.base import CERTAIN, IMPERSONAL, LABELLED, LIKELY, Hit
from pri_engine.detect.labels import OTHER, Cues, number_cues
from pri_engine.detect.lexicon import cue_pattern
from pri_engine.detect.passage import Passage, longest_number, numbers
from pri_engine.detect.recognizers.credentials import has_access_code
from pri_engine.detect.recognizers.formats import Format, formats
from pri_engine.detect.wordkinds import EVERYDAY, NAME, word_kinds

_NAMED_BY = {f"{role}:{name}": name for name in ATTRIBUTES for role in ("label", "hint", "topic")}
_AMOUNT_AFTER = re.compile(
    rf" ?(?:[€$£]|{cue_pattern('currency_sign')}"
    rf"|(?:{cue_pattern('amount')}|[a-z]*{cue_pattern('prefixed_unit')})\b)"
)
_LONGEST_PREFIX = 40  # characters of any format before its first digit
_TOLL_FREE = re.compile(r"(?:\+?1[ .-]?)?\(?8(?:00|33|44|55|66|77|88)\W|\(?080[08]|400[ -]")


def find_identifiers(passage: Passage) -> Iterator[Hit]:
    if not (digits := longest_number(passage)):
        return
    earliest = max(passage.starts[numbers(passage)[0]] - _LONGEST_PREFIX, 0)
    named = {_NAMED_BY.get(tag) for tag in passage.tagged}
    settled: set[tuple[str, int, int]] = set()
    for attribute, form in formats(passage.languages):
        if digits < form.digits or not (form.alone or attribute in named):
            continue
        position = earliest
        while match := form.regex.search(passage.text, position):
            position = match.end()
            if (attribute, *match.span()) in settled:
                continue
            if hit := _judge(attribute, passage, form, match):
                settled.add(hit[:3])
                position = hit.end  # the groups that it left may open the next number
                yield hit


def _judge(attribute: str, passage: Passage, form: Format, match: re.Match[str]) -> Hit | None:
    start = match.start()
    if _opens_with_label(passage, match):  # "DL P651-5308": the letters are no prefix
        start += match.group().index(" ") + 1
    value, recognizer = _valid_prefix(form, passage.text[start : match.end()])
    end = start + len(value)
    if not value or _is_part_of_something_else(passage, form, start, end):
        return None
    cues = number_cues(passage, start, end)
    confidence = _confidence(attribute, form, cues, f"topic:{attribute}" in passage.tagged)
    if not confidence:
        return None
    if attribute == "phone" and _is_switchboard(passage, start, end):
        confidence = IMPERSONAL
    qualifiers = _qualifiers(attribute, passage, cues)
    return Hit(attribute, start, end, confidence, qualifiers, recognizer)


def _confidence(attribute: str, form: Format, cues: Cues, is_on_topic: bool) -> float:
    if attribute in cues.direct:
        if OTHER in cues.direct and not is_on_topic:  # a gym's "member ID"
            return form.alone
        # Of several things asked for at once, the format decides which this one is.
        if form.generic:
            return LABELLED if len(cues.direct - {"state_id"}) == 1 else LIKELY
        return CERTAIN
    if form.generic:
        return 0.0
    if OTHER in cues.direct and cues.adjacent and form.alone < CERTAIN:
        return 0.0
    if attribute in cues.around or is_on_topic:
        return max(form.alone, LIKELY)
    return form.alone


def _qualifiers(attribute: str, passage: Passage, cues: Cues) -> tuple[str, ...]:
    if attribute in ("credit_card", "bank_account") and has_access_code(passage):
        return ("with_access_code",)
    if attribute == "national_id" and "state_id" in cues.direct:
        return ("state_id",)
    if attribute == "insurance_id" and "health_insurer" in passage.tagged:
        return ("health_insurer",)
    return ()


def _is_switchboard(passage: Passage, start: int, end: int) -> bool:
    first = passage.tokens_in(start, end).start
    is_labelled = any("switchboard" in passage.tags_before(first - back) for back in range(3))
    return is_labelled or bool(_TOLL_FREE.match(passage.text, start, end))


def _opens_with_label(passage: Passage, match: re.Match[str]) -> bool:
    prefix, space, _ = match.group().partition(" ")
    return (
        bool(space)
        and prefix.isalpha()
        and bool(passage.tags_at(passage.tokens_in(*match.span()).start))
    )


def _valid_prefix(form: Format, value: str) -> tuple[str, str]:
    """The value, less any trailing groups that belong to the next thing, and its recognizer."""
    while not (recognizer := form.recognizer_of(value)):
        value = re.sub(r"\s*\S*\Z", "", value, count=1) or value[: -1 if value[-1].isalpha() else 0]
        if not form.regex.fullmatch(value):
            return "", ""
    return value, recognizer


def _is_part_of_something_else(passage: Passage, form: Format, start: int, end: int) -> bool:
    """An amount, or the tail of a longer code. A label or a word may be glued to a value."""
    before = passage.lower[max(start - 2, 0) : start]
    if before.endswith(("$", "€", "£", "¥")) or _AMOUNT_AFTER.match(passage.lower, end):
        return True
    if not re.search(r"[a-z][-_]?\Z", before):
        return False
    first = passage.tokens_in(start, end).start
    tags = passage.tags_before(first)
    is_lost_space = (  # "text me at206.555.0147"
        form.alone
        and before[-1].isalpha()
        and (first == 1 or passage.gaps[first - 1][-1:] not in ("", "-", "_", "/"))
        and word_kinds(passage)[first - 1] & (EVERYDAY | NAME)
        and len(passage.word(first - 1)) > 1
    )
    if passage.starts[first] < start:  # "IBANDE89...": only a sure format can start within a word
        return form.alone < CERTAIN
    is_labelled = any(tag.startswith(("label:", "hint:")) for tag in tags)
    return not (is_labelled or is_lost_space) or "label:other" in tags
