"""--fail-above: a scan passes if no record lies above the limit, and nothing went unread."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from pri_engine.errors import InputError
from pri_engine.scoring.scan.tally import Tally


class RiskGate:
    def __init__(
        self,
        limit: str,
        levels: Sequence[str],
        excluded_fields: Collection[str] = (),
        accepted_languages: Collection[str] = (),
    ) -> None:
        """`limit` is a PRI or a level. One that nothing can exceed is refused."""
        self._limit, self._excluded_fields = limit, excluded_fields
        self._accepted = {code.lower() for code in accepted_languages}
        names = [level.lower() for level in levels]
        is_level = limit.lower() in names[:-1]
        self._higher_levels = levels[names.index(limit.lower()) + 1 :] if is_level else ()
        self._highest = 1 if is_level else _as_pri(limit, levels)

    def failures(self, tally: Tally, unread_files: int) -> Iterator[str]:
        above = sum(
            count
            for (level, pri), count in tally.risks.items()
            if level in self._higher_levels or pri > self._highest
        )
        may_be_above = f"so they may lie above {self._limit}"
        if above:
            yield f"{above:,} of the records lie above {self._limit}."
        if unread_files:
            yield (
                f"{unread_files:,} of the files were not read, {may_be_above}. "
                "Convert them, or leave them out with --exclude PATTERN."
            )
        if fields := [name for name in tally.unscanned if name not in self._excluded_fields]:
            yield (
                f"These fields are not text and were not scanned, {may_be_above}: "
                f"{', '.join(fields)}. Leave them out with --exclude-field NAME."
            )
        if codes := sorted(tally.unread_languages.keys() - self._accepted):
            yield (
                f"Some records are in languages that are not read, {may_be_above}: "
                f"{', '.join(codes)}. Check them in another way, then add --accept-language CODE."
            )


def _as_pri(limit: str, levels: Sequence[str]) -> float:
    with suppress(ValueError):
        if 0 <= float(limit) < 1:
            return float(limit)
    raise InputError(
        f"--fail-above takes a PRI from 0 to below 1, or one of: {', '.join(levels[:-1])}"
    )
