"""Which values point to one person wherever they stand, and which many people share."""

from pri_engine.values.folding import squash
from pri_engine.values.names import is_unspaced, read_name

TRAITS = frozenset(
    "gender age postal_code region health religion ethnicity political_opinion sexual_orientation "
    "union_membership criminal_record immigration_status genetic".split()
)
# Shorter values turn up by chance, as prices and order numbers.
SHORTEST_DISTINCTIVE = 6


def is_distinctive(attribute: str, value: str) -> bool:
    """Not for a trait, a given name alone, or a short number."""
    if attribute == "name":
        return (
            len(squash(value)) > 1
            if is_unspaced(value)
            else sum(len(word) > 1 for word in read_name(value).words) > 1
        )
    return attribute not in TRAITS and len(squash(value)) >= SHORTEST_DISTINCTIVE
