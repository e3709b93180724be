"""Which values point to one person wherever they stand, and which many people share."""

from pri_engine.attributes import about
from pri_engine.values.folding import squash
from pri_engine.values.names import is_unspaced, read_name

# Shorter values turn up by chance, as prices and order numbers.
SHORTEST_DISTINCTIVE = 6


def is_distinctive(attribute: str, value: str) -> bool:
    """Not for a trait, a given name alone, or a short number."""
    if about(attribute).compare == "name":
        return (
            len(squash(value)) > 1
            if is_unspaced(value)
            else sum(len(word) > 1 for word in read_name(value).words) > 1
        )
    return not about(attribute).is_trait and len(squash(value)) >= SHORTEST_DISTINCTIVE
