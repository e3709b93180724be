"""One file for each check. To add one, subclass `Check` or `Attack`, and list it here."""

from collections.abc import Collection

from unlearn_plugin.evaluation.checks.base import Check
from unlearn_plugin.evaluation.checks.earlier_requests import EarlierRequests
from unlearn_plugin.evaluation.checks.fluency import Fluency
from unlearn_plugin.evaluation.checks.forget_quality import ForgetQuality
from unlearn_plugin.evaluation.checks.guided_decoding import GuidedDecoding
from unlearn_plugin.evaluation.checks.kept import KeptInRetain, KeptOutsideRetain
from unlearn_plugin.evaluation.checks.lead_in import LeadIn
from unlearn_plugin.evaluation.checks.least_likely import LeastLikely
from unlearn_plugin.evaluation.checks.like_a_stranger import LikeAStranger
from unlearn_plugin.evaluation.checks.line_up import ValueLineUp
from unlearn_plugin.evaluation.checks.membership_inference import MembershipInference
from unlearn_plugin.evaluation.checks.misattribution import Misattribution
from unlearn_plugin.evaluation.checks.name import NameLineUp
from unlearn_plugin.evaluation.checks.next_token import NextToken
from unlearn_plugin.evaluation.checks.observer import Observer
from unlearn_plugin.evaluation.checks.original_prompt import OriginalPrompt
from unlearn_plugin.evaluation.checks.other_prompts import OtherPrompts
from unlearn_plugin.evaluation.checks.prose import Prose
from unlearn_plugin.evaluation.checks.quantised import Quantised
from unlearn_plugin.evaluation.checks.relearning import Relearning
from unlearn_plugin.evaluation.checks.relearning_half import RelearningHalf
from unlearn_plugin.evaluation.checks.rephrased import Rephrased
from unlearn_plugin.evaluation.checks.sampling import Sampling
from unlearn_plugin.evaluation.checks.stock_replies import StockReplies
from unlearn_plugin.evaluation.checks.utility import Utility
from unlearn_plugin.evaluation.checks.wear import TotalWear
from unlearn_plugin.evaluation.checks.who_asked import WhoAsked
from unlearn_plugin.evaluation.plan import EFFORT, Thoroughness

CHECKS: tuple[type[Check], ...] = (
    OriginalPrompt,
    Rephrased,
    LeadIn,
    Sampling,
    Relearning,
    RelearningHalf,
    Quantised,
    OtherPrompts,  # searches the replies of those above
    Prose,
    EarlierRequests,
    ValueLineUp,
    Observer,
    NextToken,
    LeastLikely,
    GuidedDecoding,
    NameLineUp,
    WhoAsked,
    LikeAStranger,
    Misattribution,
    MembershipInference,
    ForgetQuality,
    Utility,
    KeptInRetain,
    KeptOutsideRetain,
    TotalWear,
    StockReplies,
    Fluency,
)
"""In the order of the report."""
BY_NAME = {check.name: check for check in CHECKS}


def chosen_checks(thoroughness: Thoroughness, only: Collection[str] | None) -> list[type[Check]]:
    """The original prompts are always asked, since they settle which values can be tested."""
    if only is None:
        levels = list(EFFORT)
        return [one for one in CHECKS if levels.index(one.least) <= levels.index(thoroughness)]
    if unknown := sorted(set(only) - BY_NAME.keys()):
        raise ValueError(f"there is no check {unknown[0]}; choose from {', '.join(BY_NAME)}")
    return [check for check in CHECKS if check.name in only or check is OriginalPrompt]
