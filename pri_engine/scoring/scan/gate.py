"""--fail-above: how many records lie above a PRI or a level."""

from collections.abc import Callable, Sequence

from pri_engine.errors import InputError
from pri_engine.scoring.scan.tally import Tally


def gate(limit: str, levels: Sequence[str]) -> Callable[[Tally], int]:
    """Checks the limit before the scan starts. A limit that nothing can exceed is refused."""
    names = [level.lower() for level in levels]
    if limit.lower() in names[:-1]:
        higher = levels[names.index(limit.lower()) + 1 :]
        return lambda tally: sum(map(tally.at_level, higher))
    try:
        highest = float(limit)
    except ValueError:
        highest = 1
    if not 0 <= highest < 1:
        raise InputError(
            f"--fail-above takes a PRI from 0 to below 1, or one of: {', '.join(levels[:-1])}"
        )
    return lambda tally: sum(count for (_, pri), count in tally.risks.items() if pri > highest)
