"""The risk report: one HTML page about a scores file."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterator
from datetime import date
from functools import cache
from pathlib import Path

from babel import Locale

from pri_engine.errors import InputError
from pri_engine.policy import PRESETS, Policy, load_policy
from pri_engine.policy.authoring import describe
from pri_engine.policy.authoring.case_file import policy_of
from pri_engine.policy.model import NO_RISK
from pri_engine.records.output import refuse_overwrite, whole_file
from pri_engine.records.scores import PolicyStamp, Score, read_scores
from pri_engine.records.speakers import SPEAKER_TITLES
from pri_engine.scoring.report.curve import DRAWS, risk_curve
from pri_engine.scoring.report.page import page_environment
from pri_engine.scoring.report.summary import BINS, LISTED, Summary, summarize

_NO_RISK_COLOUR = "#c3cad3"
_LEVEL_COLOURS = ("#7fa8d1", "#e8c15a", "#dd7f35", "#a32222")
_MOST_FILES_TRIED = 20


def write_risk_report(scores: str, policy_name: str | None, output: Path) -> list[str]:
    """Write the page, and return the notices that stand at its top."""
    named = load_policy(policy_name) if policy_name else None
    refuse_overwrite(output, [scores])

    @cache
    def policy_for(stamp: PolicyStamp) -> Policy | None:
        return named or _policy_behind(stamp, Path(scores).parent)

    summary = summarize(read_scores(scores), lambda one: _is_sensitive(one, policy_for(one.policy)))
    if not summary.policies:
        raise InputError(f"{scores}: is empty, with no scores to report")
    policy = policy_for(summary.policies.most_common(1)[0][0])
    notices = list(_notices(summary, policy))
    page = (
        page_environment()
        .get_template("risk.html")
        .render(
            file=Path(scores).name,
            today=date.today(),
            summary=summary,
            notices=notices,
            policy=policy,
            matches=policy is not None and _stamps(summary) == {policy.sha256},
            found=_sensitive_first(summary, policy),
            sensitive_classes=_sensitive_titles(policy),
            speakers={k: title for k, title in SPEAKER_TITLES.items() if summary.speakers[k]},
            colours=_level_colours(summary, policy),
            axis_top=_axis_top(summary),
            attributes={r.attribute: r for r in describe.attribute_rows(policy)} if policy else {},
            rules=describe.rule_rows(policy) if policy else [],
            curve=risk_curve(policy) if policy else [],
            bins=BINS,
            listed=LISTED,
            draws=DRAWS,
        )
    )
    with whole_file(output, [scores, *(policy.files if policy else ())]) as stream:
        stream.write(page)
    return notices


def _is_sensitive(score: Score, policy: Policy | None) -> bool:
    if policy is None:
        return False
    classes = [policy.attributes[a].legal_class for a in score.attributes if a in policy.attributes]
    classes += [policy.conditions[c].legal_class for c in score.rules if c in policy.conditions]
    return any(policy.classes[name].sensitive for name in classes)


def _sensitive_titles(policy: Policy | None) -> list[str]:
    classes = policy.classes.items() if policy else ()
    return [one.title or name for name, one in classes if one.sensitive]


def _sensitive_first(summary: Summary, policy: Policy | None) -> list[tuple[str, int]]:
    """Each attribute with its count of records."""
    attributes = policy.attributes.items() if policy else ()
    first = {
        name for name, one in attributes if policy and policy.classes[one.legal_class].sensitive
    }
    return sorted(summary.attributes.most_common(), key=lambda pair: pair[0] not in first)


def _policy_behind(stamp: PolicyStamp, folder: Path) -> Policy | None:
    """The preset or nearby file that has this very hash, or else the preset of this name."""
    nearby = [path for place in (folder, Path()) for path in sorted(place.glob("*.y*ml"))]
    files = [path for path in nearby if path.is_file() and policy_of(path) == path]
    preset = load_policy(stamp.name) if stamp.name in PRESETS else None
    if preset and preset.sha256 == stamp.sha256:
        return preset
    for path in files[:_MOST_FILES_TRIED]:
        with contextlib.suppress(InputError):  # most YAML files are not policies
            if (policy := load_policy(path)).sha256 == stamp.sha256:
                return policy
    return preset


def _stamps(summary: Summary) -> set[str]:
    return {stamp.sha256 for stamp in summary.policies}


def _notices(summary: Summary, policy: Policy | None) -> Iterator[str]:
    used = ", ".join(f"{s.name} ({s.sha256[:12]})" for s, _ in summary.policies.most_common(5))
    if summary.failed:
        yield (
            f"{summary.failed:,} of {summary.records:,} records could not be "
            "scored because of an error. Their risk is unknown, and no other figure includes them."
        )
    names = Locale("en").languages
    languages = Counter({names.get(code, code): n for code, n in summary.unread_languages.items()})
    for what, records in (
        ("Text in these languages was not read", languages),
        ("These fields were not scanned", summary.unscanned),
    ):
        if records:
            shown = ", ".join(f"{name} ({n:,})" for name, n in records.most_common(LISTED))
            yield (
                f"{what} (with the number of records): {shown}"
                f"{' and more' * (len(records) > LISTED)}. Those records may hold more "
                "personal data than their scores show."
            )
    if summary.without_coverage:
        yield (
            f"An earlier release made {summary.without_coverage:,} of these scores, and did not "
            "note the languages and fields that it left unread. Score again to see them."
        )
    if len(summary.policies) > 1:
        yield f"These scores come from different policies, so they cannot be compared: {used}."
    if policy is None:
        yield f"The policy {used} was not found, so citations are missing. Name it with --policy."
    elif policy.sha256 not in _stamps(summary):
        yield (
            f"The policy shown, {policy.name} ({policy.sha256[:12]}), is not the one that gave "
            f"these scores, {used}. Its classes and rules may not explain them. Score again."
        )


def _level_colours(summary: Summary, policy: Policy | None) -> dict[str, str]:
    """Every level, lowest first. The scores' own levels are used if the policy is another's."""
    names = list(dict(sorted(summary.risks, key=lambda risk: risk[1])))
    if policy and set(names) <= set(policy.level_names):
        names = policy.level_names
    risky = [name for name in names if name != NO_RISK]
    step = (len(_LEVEL_COLOURS) - 1) / max(len(risky) - 1, 1)
    colours = {name: _LEVEL_COLOURS[round(i * step)] for i, name in enumerate(risky)}
    return {NO_RISK: _NO_RISK_COLOUR, **colours}


def _axis_top(summary: Summary) -> int:
    """A round number, divisible by four, that the tallest bar does not pass."""
    bins = summary.bins
    heights = [sum(n for (b, _), n in bins.items() if b == i) for i in range(BINS)]
    quarter = max(max(heights) / 4, 1)
    unit = max(10 ** int(math.log10(quarter)) // 2, 1)
    return int(4 * unit * math.ceil(quarter / unit))
