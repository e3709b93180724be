"""The words that name what a record holds: `health`, `age:under_14`, `class:sensitive`."""

import re
from collections.abc import Collection, Iterable, Mapping

from pri_engine.attributes import IMPLIED_QUALIFIERS, about
from pri_engine.errors import InputError
from pri_engine.yamlfile.problems import did_you_mean, quoted

CLASS = "class"

When = tuple[tuple[str, ...], ...]
"""Every group must be met, each by any one of its terms."""


def parse_when(items: Iterable[str]) -> When:
    return tuple(tuple(re.split(r" or ", " ".join(item.split()))) for item in items)


def is_met(when: When, terms: frozenset[str]) -> bool:
    return all(not terms.isdisjoint(group) for group in when)


def in_words(when: When) -> str:
    groups = (" or ".join(group) for group in when)
    return " + ".join(f"({g})" if " " in g and len(when) > 1 else g for g in groups)


def terms_of(attributes: Mapping[str, Collection[str]]) -> set[str]:
    """Every term that these attributes, with their qualifiers, satisfy."""
    terms = set(attributes)
    for attribute, qualifiers in attributes.items():
        for qualifier in qualifiers:
            terms.update(
                f"{attribute}:{q}" for q in (qualifier, *IMPLIED_QUALIFIERS.get(qualifier, ()))
            )
    return terms


def term_fault(
    term: str, attributes: Collection[str], classes: Collection[str] | None = None
) -> tuple[str, str] | None:
    """Why no record can ever hold this term, and the fix."""
    head, colon, tail = term.partition(":")
    if head == CLASS and classes is not None:
        if tail in classes:
            return None
        return f"there is no class {quoted(tail)}", did_you_mean(tail, classes)
    if head not in attributes:
        fix = did_you_mean(head, attributes)
        if classes and head in classes:
            fix = f"for the class, write {CLASS}:{head}"
        elif re.search(r",| and |\+", term):
            fix = "list each attribute by itself, as in [name, health]"
        return f"there is no attribute {quoted(head)}", fix
    possible = about(head).qualifiers
    if colon and tail not in possible:
        return f"{head} is never marked {quoted(tail)}", did_you_mean(tail, possible)
    return None


def parse_attributes(terms: Iterable[str], known: Collection[str]) -> dict[str, set[str]]:
    """Attributes and their qualifiers from terms such as `age:under_14`."""
    attributes: dict[str, set[str]] = {}
    for term in terms:
        if fault := term_fault(term, known):
            raise InputError("; ".join(fault))
        attribute, *qualifier = term.split(":")
        attributes.setdefault(attribute, set()).update(qualifier)
    return attributes
