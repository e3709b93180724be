"""One replacement for each value of a record, however it is spelled there."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pri_engine.attributes import about
from pri_engine.policy.file import Method
from pri_engine.redact.identifiers import is_id, pseudonym
from pri_engine.redact.leaves import Leaf, LeafSpan, Value
from pri_engine.surrogates import Speller, surrogate
from pri_engine.values import canonical, squash, words
from pri_engine.values.dates import read_dates
from pri_engine.values.escapes import readings, unescaped
from pri_engine.values.names import is_unspaced, read_name

# One length for all, as a value's own would tell something of it.
MASK = "********"
_LABEL = re.compile(r"<\w+>")
_MOST_DRAWS = 8
_PHONE_DIGITS = 10


@dataclass
class _Entity:
    """What several spellings stand for."""

    attribute: str
    value: str
    label: str = ""
    speller: Speller | None = None
    surrogate: str = ""


class Replacements:
    def __init__(
        self,
        values: Sequence[Value],
        methods: Mapping[str, Method],
        text: str,
        *,
        key: bytes,
        id_key: bytes,
    ) -> None:
        """`text` is all of the record's, which may hold labels from an earlier run."""
        self._methods, self._key, self._id_key = methods, key, id_key
        self._old_labels = set(_LABEL.findall(text))
        self._entities = _entities(values)
        self._numbers: dict[str, int] = {}
        self._taken = (
            {squash(one[1]) for one in values} if "surrogate" in methods.values() else set()
        )
        self.surrogates: list[str] = []
        """Those that were made, squashed."""
        self.labelled: set[str] = set()
        """The attributes that were to get a surrogate, and have none."""

    def __call__(self, leaf: Leaf, mention: LeafSpan) -> str:
        if is_id(leaf, mention):
            return pseudonym(leaf, mention, self._id_key)
        entity = self._entities[mention.attribute, mention.value]
        method = self._methods[entity.attribute]
        if method == "mask" and leaf.kind != "key":  # two keys of an object must differ
            return MASK
        if method == "surrogate" and not entity.label:
            entity.speller = entity.speller or self._speller(entity)
            if entity.speller:
                spelling = leaf.text[mention.start : mention.end]
                return (
                    entity.surrogate
                    if spelling == entity.value
                    else entity.speller(unescaped(spelling))
                )
            self.labelled.add(entity.attribute)
        while not entity.label:
            self._numbers[entity.attribute] = self._numbers.get(entity.attribute, 0) + 1
            label = f"<{entity.attribute.upper()}_{self._numbers[entity.attribute]}>"
            entity.label = "" if label in self._old_labels else label
        return entity.label

    def _speller(self, entity: _Entity) -> Speller | None:
        """Draws again if the surrogate is one of the record's values, or stands for another."""
        value = unescaped(entity.value)
        for attempt in range(_MOST_DRAWS):
            speller = surrogate(entity.attribute, value, self._key + bytes(attempt))
            if speller is None:
                break
            entity.surrogate = speller(value)
            if (letters := squash(entity.surrogate)) not in self._taken:
                self._taken.add(letters)
                self.surrogates.append(letters)
                return speller
        return None


def _entities(values: Sequence[Value]) -> dict[Value, _Entity]:
    if (
        len({attribute for attribute, _ in values})
        == len({text for _, text in values})
        == len(values)
    ):
        return {value: _Entity(*value) for value in values}
    entities: dict[Value, _Entity] = {}
    known: dict[object, _Entity] = {}
    people: dict[str, list[tuple[list[str], _Entity]]] = {}
    counts = Counter(attribute for attribute, _ in values)
    for attribute, value in sorted(values, key=lambda one: -len(one[1])):  # a name before its parts
        # The same text may have been taken for a phone here, and for an account there.
        keys: list[object] = [value]
        if counts[attribute] > 1:
            # A phone's prefix is not always known for what it is.
            tail = -_PHONE_DIGITS if about(attribute).compare == "phone" else 0
            keys += [(attribute, canonical(attribute, one.text)[tail:]) for one in readings(value)]
            keys += read_dates(value) if about(attribute).compare == "date" else ()
        entity = next((known[key] for key in keys if key in known), None)
        if entity is None and attribute == "name" and counts[attribute] > 1:
            entity = _person(value, people)
        entity = entities[attribute, value] = entity or _Entity(attribute, value)
        known.update(dict.fromkeys(keys, entity))
    return entities


def _person(name: str, people: dict[str, list[tuple[list[str], _Entity]]]) -> _Entity:
    """ "Maya" and "M. Okafor" are Maya Okafor, unless they could be someone else here too.

    `people` lists those met so far under each word of their names.
    """
    own = words(name) if is_unspaced(name) else words(" ".join(read_name(name).words))
    fitting = [
        entity
        for theirs, entity in people.get(max(own, key=len, default=""), ())
        if all(any(word in (other, other[0]) for other in theirs) for word in own)
        and read_name(name).generation in ("", read_name(entity.value).generation)
    ]
    if len(fitting) == 1:
        return fitting[0]
    entity = _Entity("name", name)
    for word in set(own):
        people.setdefault(word, []).append((own, entity))
    return entity
