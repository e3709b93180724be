"""What changed between two policies, in plain words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from pri_engine.policy.model import Policy
from pri_engine.policy.risk import term_of
from pri_engine.policy.terms import in_words
from pri_engine.yamlfile import KeyPath

_ENTRIES = {
    "classes": "class",
    "attributes": "attribute",
    "conditions": "condition",
    "rules": "rule",
}
_WORDS = {"cite": "citation", "min_confidence": "confidence threshold", "minimum": "minimum score"}
_WORDING = ("name", "description", "reason", "title", "cite", "secondary_source", "sensitive")


@dataclass(frozen=True)
class Change:
    path: KeyPath
    text: str
    source: str
    """`file:line` in the new policy, or in the old one if it was removed."""
    affects_scores: bool
    consequence: str = ""
    """What follows from it that a reader would not expect."""


def find_changes(old: Policy, new: Policy) -> list[Change]:
    before, after = (policy.model_dump(exclude={"allow", "redefined"}) for policy in (old, new))
    for name in old.attributes.keys() & new.attributes.keys():
        was, now = before["attributes"][name], after["attributes"][name]
        if (was["cite"], was["class"]) != (now["cite"], now["class"]):  # its class's may stand in
            was["cite"], now["cite"] = old.citation_of(name), new.citation_of(name)
    changes = [
        Change(path, _sentence(path, was, now), _source(path, old, new), _affects_scores(path))
        for path, was, now in _differences(before, after, ())
    ]
    weights = [at for at, change in enumerate(changes) if change.path[0] == "weights"]
    if weights and old.weighting == new.weighting == "relative":
        changes[weights[-1]] = replace(changes[weights[-1]], consequence=_reweighing(old, new))
    return changes + list(_allowance_changes(old, new))


def _reweighing(old: Policy, new: Policy) -> str:
    """Why a higher weight lowers some scores, and which."""
    was, now = ({k: w / sum(p.weights.values()) for k, w in p.weights.items()} for p in (old, new))
    gaining = [factor for factor in now if now[factor] > was[factor] + 1e-9]
    if not gaining:
        return "Weights are shares of a fixed whole, and the shares are as before."
    reweighed = old.model_copy(update={"weights": new.weights})
    moves = {name: term_of(reweighed, name) - term_of(old, name) for name in old.attributes}
    lower = ", ".join(name for name, move in moves.items() if move < -1e-12) or "nothing"
    higher = ", ".join(name for name, move in moves.items() if move > 1e-12) or "nothing"
    shares = " and ".join(f"{k} now counts for {now[k]:.0%}, not {was[k]:.0%}" for k in gaining)
    return (
        f"Weights are shares of a fixed whole: {shares}, so the other factors count for less. "
        f"Data that is rated lower on {' and '.join(gaining)} than on the other factors therefore "
        f"scores lower than before.\nLower: {lower}.\nHigher: {higher}.\n"
        "To raise some scores and lower none, give a class or a rule a minimum score."
    )


def _differences(was: Any, now: Any, path: KeyPath) -> Iterator[tuple[KeyPath, Any, Any]]:
    if isinstance(was, dict) and isinstance(now, dict):
        for key in was | now:
            yield from _differences(was.get(key), now.get(key), (*path, key))
    elif was != now:
        yield path, was, now


def _affects_scores(path: KeyPath) -> bool:
    return len(path) == 2 or path[-1] not in _WORDING


def _source(path: KeyPath, old: Policy, new: Policy) -> str:
    return new.source(*path) or new.source(*path[:2]) or old.source(*path)


def _sentence(path: KeyPath, was: Any, now: Any) -> str:
    section, key = str(path[0]), str(path[-1])
    if section in _ENTRIES and len(path) == 2:
        if now is None:
            return f"The {_ENTRIES[section]} {key} is removed."
        return f"New {_ENTRIES[section]} {key}{_summary(now)}."
    if section == "levels" and None in (was, now):
        return f"The level {key} is removed." if now is None else f"New level {key}, from {now:g}."
    subject = _subject(path)
    if len(path) != 2 and key in ("reason", "description"):
        return f"{subject} is {'reworded' if now else 'left out'}."
    if isinstance(was, float) and isinstance(now, float):
        return f"{subject} {'rises' if now > was else 'falls'} from {was:g} to {now:g}."
    return f"{subject} changes from {_value(key, was)} to {_value(key, now)}."


def _subject(path: KeyPath) -> str:
    section, key = str(path[0]), str(path[-1])
    if section == "levels":
        return f"The start of level {key}"
    words = f"weight on {key}" if "weights" in path[::2] else _WORDS.get(key, key)
    if section not in _ENTRIES:
        return f"The {words}"
    owner = path[1] if section == "attributes" else f"{_ENTRIES[section]} {path[1]}"
    return f"For {owner}, {'the ' * (key not in ('when', 'applies_to', 'sensitive'))}{words}"


def _summary(entry: dict[str, Any]) -> str:
    parts = [
        f"{_WORDS.get(key, key.replace('_', ' '))} {_value(key, entry[key])}"
        for key in ("when", "applies_to", "class", "minimum", "patterns")
        if entry.get(key)
    ]
    return ": " + "; ".join(parts) if parts else ""


def _value(key: str, value: Any) -> str:
    if value in (None, "", ()):
        return "(none)"
    if key == "when":
        return in_words(value)
    if isinstance(value, tuple):
        return ", ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


def _allowance_changes(old: Policy, new: Policy) -> Iterator[Change]:
    """Entries are named by their reasons, as their values may be personal."""
    before, after = (
        {(entry.attribute, entry.value): (index, entry) for index, entry in enumerate(policy.allow)}
        for policy in (old, new)
    )
    for key, (index, entry) in (before | after).items():
        what = f"One {entry.attribute or 'value'}"
        path, affects_scores = ("allow", index), True
        if key not in after:
            text = f"{what} is no longer allowed"
        elif key not in before:
            text = f"{what} is newly allowed, until {entry.expires}"
        elif (was := before[key][1]).expires != entry.expires:
            text = f"{what} is allowed until {entry.expires}, not {was.expires}"
        elif was.reason != entry.reason:
            text, affects_scores = f"{what} is allowed for a new reason", False
        else:
            continue
        source = (new if key in after else old).source(*path)
        yield Change(path, f"{text}: {entry.reason}", source, affects_scores)
