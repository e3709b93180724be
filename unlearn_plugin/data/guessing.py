"""How often a model that never saw a record would give one of its values all the same."""

from collections.abc import Sequence

from pri_engine import lang
from pri_engine.attributes import about
from pri_engine.values import squash, words

_EMAIL_FROM_NAME = 0.05
_YES_OR_NO = lang.words("grammar", "yes_or_no")


def chance_of(attribute: str, value: str, names: Sequence[str]) -> float:
    """0 for an identifier. `names` are those of the record."""
    if chance := about(attribute).chance:
        return chance
    if attribute == "email":
        return _EMAIL_FROM_NAME if is_made_of_a_name(value, names) else 0.0
    letters = squash(value)
    if attribute == "name" and len(words(value)) == 1:
        return 0.01
    if len(letters) < 5 and letters.isascii():
        return max(0.001, 10.0 ** -len(letters))
    return 0.0


def is_made_of_a_name(email: str, names: Sequence[str]) -> bool:
    mailbox = squash(email.partition("@")[0])
    parts = (word for name in names for word in words(name) if len(word) > 3)
    return mailbox.isalpha() and any(word in mailbox for word in parts)


def chance_of_wording(own: frozenset[str]) -> float:
    if any(sum(map(str.isdigit, word)) >= 5 for word in own):
        return 0.0
    return 0.5 if len(own) == 1 and own <= _YES_OR_NO else 0.05 if len(own) <= 2 else 0.0
