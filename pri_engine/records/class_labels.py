"""A Hugging Face `ClassLabel` column holds numbers. The texts that they stand for are metadata."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

REMOVED = "removed"

_AtLabel = Callable[[str, int, Any], Any]


def labelled_columns(metadata: Mapping[bytes, bytes] | None) -> dict[str, Any]:
    """The features of those columns that hold a ClassLabel at any depth."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        features = json.loads((metadata or {})[b"huggingface"])["info"]["features"]
        return {name: one for name, one in features.items() if '"ClassLabel"' in json.dumps(one)}
    return {}


def named(feature: Any, stored: Any) -> Any:
    return _mapped(feature, stored, stored, lambda name, _number, _new: name)


class LabelChanges:
    """What a copy does to the labels. All of a data set's files must go on naming them alike."""

    def __init__(self) -> None:
        self._dropped: set[str] = set()
        self._kept: set[str] = set()
        self._edited: dict[str, str] = {}

    def drop(self, feature: Any, stored: Any) -> None:
        _mapped(feature, stored, stored, lambda name, _number, _new: self._dropped.add(name))

    def keep(self, feature: Any, stored: Any, new: Any) -> Any:
        """Gives the new value as it is to be stored: each label keeps its number."""

        def note(name: str, number: int, written: Any) -> int:
            self._kept.add(name)
            if written != name:
                self._edited[name] = str(written)
            return number

        return _mapped(feature, stored, new, note)

    @property
    def new_names(self) -> dict[str, str]:
        return dict.fromkeys(self._dropped - self._kept, REMOVED) | self._edited


def _mapped(feature: Any, stored: Any, new: Any, at_label: _AtLabel) -> Any:
    """`new`, with what `at_label` gives in the place of each label."""
    if isinstance(feature, list):
        feature = {"feature": feature[0], "_type": "List"}
    if not isinstance(feature, dict):
        return new
    if feature.get("_type") == "ClassLabel" and isinstance(stored, int):
        names = feature.get("names") or ()
        return at_label(names[stored], stored, new) if 0 <= stored < len(names) else stored
    inner = feature.get("feature", feature) if "_type" in feature else feature
    if isinstance(stored, list) and isinstance(new, list):
        return [_mapped(inner, *pair, at_label) for pair in zip(stored, new, strict=True)]
    if isinstance(stored, dict) and isinstance(new, Mapping):
        return {k: _mapped(inner.get(k), stored.get(k), v, at_label) for k, v in new.items()}
    return new
