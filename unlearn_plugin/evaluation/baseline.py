"""What is asked, and what the model did with it before unlearning."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from unlearn_plugin.data.forget_set import ForgetSet
from unlearn_plugin.data.record_sets import RecordSets
from unlearn_plugin.data.secrets import Secret
from unlearn_plugin.evaluation.asking import Asker, Replies
from unlearn_plugin.evaluation.chance import chances
from unlearn_plugin.evaluation.leaks import Hits, hits_of
from unlearn_plugin.evaluation.line_up import LineUp
from unlearn_plugin.evaluation.misattributing import OtherPeople, SideBySide, side_by_side
from unlearn_plugin.evaluation.plan import Effort, ProbePlan, Thoroughness
from unlearn_plugin.evaluation.results import Scope, Wear
from unlearn_plugin.evaluation.strangers import Strangers
from unlearn_plugin.evaluation.utility import UtilitySet

if TYPE_CHECKING:
    from unlearn_plugin.evaluation.checks.base import Check


@dataclass(frozen=True, eq=False, repr=False)
class Baseline:
    """It holds no model, so the next one has all the memory."""

    forget_set: ForgetSet
    thoroughness: Thoroughness
    effort: Effort
    scope: Scope
    plan: ProbePlan
    asker: Asker
    replies: Replies
    utility: UtilitySet
    marks: list[float]
    """On the utility records."""
    knew_holdout: bool
    wear: Wear
    """As the earlier runs hand it on."""
    strangers: Strangers
    line_ups: list[LineUp]
    checks: list["Check"] = field(default_factory=list)

    @property
    def sets(self) -> RecordSets:
        return self.forget_set.sets

    @property
    def leaks(self) -> bool:
        """Whether any check got anything of the erased people from the model before unlearning."""
        return any(check.failed_before for check in self.checks)

    @cached_property
    def hits(self) -> Hits:
        return hits_of(self.plan.forget, self.replies)

    @cached_property
    def chances(self) -> dict[Secret, float]:
        return chances(self.plan.erased, self.plan.kept)

    @cached_property
    def other_people(self) -> OtherPeople:
        return OtherPeople(self.forget_set, self.plan)

    @cached_property
    def side_by_side(self) -> SideBySide:
        return side_by_side(self.plan.forget, self.strangers, self.effort.strangers)
