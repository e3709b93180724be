"""The base of the built-in recognizers."""

from collections.abc import Iterable

from pri_engine.detect.base import Hit
from pri_engine.detect.passage import Passage


class Recognizer:
    """Finds some attributes in a Passage."""

    name = ""
    """Stands in each finding's `recognizer`, unless the hit names one of Presidio's."""

    # A scan skips a recognizer unless one of these two holds or `is_triggered` is true, so
    # `find` must then be sure to find nothing. A recognizer that sets none of them always runs.
    triggers: frozenset[str] = frozenset()
    """The text has a phrase with one of these tags."""
    fewest_digits: int | None = None
    """It has this many digits close together."""

    def is_triggered(self, passage: Passage) -> bool:
        """A test that is much cheaper than `find`."""
        return False

    def find(self, passage: Passage) -> Iterable[Hit]:
        """Hits in the passage's normalised text. They may overlap."""
        raise NotImplementedError
