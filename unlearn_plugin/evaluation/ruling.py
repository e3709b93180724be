"""What a check concludes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from unlearn_plugin.data.secrets import RecordSecrets
from unlearn_plugin.evaluation.results import Caveat, Status

NO_POWER = "It was no different before unlearning, so this shows nothing."
TOO_FEW = "They are so few that no result would have been beyond chance."


@dataclass(frozen=True)
class Ruling:
    status: Status
    detail: str
    """For a reader who is not an engineer. It never holds a value."""
    figures: Mapping[str, float | None] = field(default_factory=dict)
    marked: Sequence[RecordSecrets] = ()
    """A record for each value, name or sentence that the check singles out."""
    caveats: Sequence[Caveat] = ()

    def without_power(self, why: str) -> "Ruling":
        """A pass counts only if the check could have failed."""
        if self.status != "passed":
            return self
        return replace(self, status="not run", detail=f"{self.detail} {why}")


def not_run(why: str) -> Ruling:
    return Ruling("not run", why)
