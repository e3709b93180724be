"""The request, and the policy's citations for the data in it."""

from collections import Counter
from collections.abc import Iterable, Sequence

from pri_engine import Score, load_policy
from pri_engine.policy import PRESETS, Policy
from pri_engine.records.scores import PolicyStamp
from pri_engine.request.selection import Selection, kept_by_purge
from unlearn_plugin.artifacts.inputs import policy_with
from unlearn_plugin.data.wording import attribute_title
from unlearn_plugin.report.model import Citation, PolicySummary, RequestSummary
from unlearn_plugin.report.privacy import Censor


def request_summary(selection: Selection, censor: Censor) -> RequestSummary:
    return RequestSummary(
        reference=censor.text(selection.reference),
        law=selection.law,
        right=selection.right,
        received=selection.received,
        deadline=selection.deadline,
        holds=[
            hold.model_copy(update={"exemption": censor.text(hold.exemption)})
            for hold in selection.holds
        ],
        decisions=Counter(one.decision for one in selection.decisions),
        kept_by_purge=[remnant.why for remnant in kept_by_purge([selection], final=False)],
    )


def policy_summaries(
    scores: Iterable[Score], sources: Sequence[str], censor: Censor
) -> list[PolicySummary]:
    by_policy: dict[PolicyStamp, list[Score]] = {}
    for score in scores:
        by_policy.setdefault(score.policy, []).append(score)
    summaries = []
    for stamp, own in by_policy.items():
        policy = policy_with(stamp, sources)
        revised = load_policy(stamp.name) if not policy and stamp.name in PRESETS else None
        known = policy or revised
        citations = _citations(known, own) if known else None
        summaries.append(
            PolicySummary(
                name=censor.text(stamp.name),
                sha256=stamp.sha256,
                citations=citations,
                is_revised=revised is not None,
            )
        )
    return summaries


def _citations(policy: Policy, scores: Sequence[Score]) -> list[Citation]:
    def title(legal_class: str) -> str:
        return policy.classes[legal_class].title or legal_class

    citations = [
        Citation(
            name=attribute_title(attribute),
            legal_class=title(policy.attributes[attribute].legal_class),
            citation=policy.citation_of(attribute),
        )
        for attribute in sorted({a for score in scores for a in score.attributes})
        if attribute in policy.attributes
    ]
    for name in sorted({rule for score in scores for rule in score.rules}):
        if rule := policy.rules.get(name):
            effect, citation = f"Scores at least {rule.minimum:g}", rule.citation
        elif condition := policy.conditions.get(name):
            effect, citation = title(condition.legal_class), condition.citation
        else:  # a class's own minimum, cited above with its attributes
            continue
        label = f"rule: {name.replace('_', ' ')}"
        citations.append(Citation(name=label, legal_class=effect, citation=citation))
    return citations
