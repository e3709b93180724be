"""Every error and warning in a policy, or in a test file and its policy."""

from datetime import date
from pathlib import Path

from pri_engine.policy.authoring.case_file import policy_of, read_cases
from pri_engine.policy.authoring.lint import lint
from pri_engine.policy.load import find_policy, read_policy
from pri_engine.yamlfile import Problem


def find_problems(name_or_path: str, today: date, text: str | None = None) -> list[Problem]:
    """`text` is an unsaved edit of that file."""
    path = find_policy(name_or_path) if text is None else Path(name_or_path)
    is_test = path != policy_of(path)
    policy, errors = (
        read_policy(find_policy(policy_of(path))) if is_test else read_policy(path, text)
    )
    warnings = lint(policy, today, is_whole=not errors) if policy else []
    if policy and not errors and is_test:
        errors = read_cases(path, policy, text)[1]
    return sorted({*errors, *warnings})
