"""Whether the text is speaking of a person, which a date or a position needs in order to count."""

from pri_engine.detect.passage import Passage


def is_person(passage: Passage, index: int, *, loosely: bool = False) -> bool:
    """A name, a pronoun or a word such as "patient". `loosely` admits "you" and "we"."""
    word = passage.word(index)
    return (
        word in passage.listed("pronoun")
        or (loosely and word in passage.listed("loose_pronoun"))
        or "person" in passage.tags_before(index + 1)
        or index in passage.name_tokens
    )


def person_near(passage: Passage, index: int, reach: int = 30) -> bool:
    nearby = range(max(index - reach, 0), min(index + reach, len(passage.words)))
    return any(is_person(passage, other) for other in nearby) or any(
        "label:name" in term.tags for term in passage.terms_in(nearby.start, nearby.stop)
    )
