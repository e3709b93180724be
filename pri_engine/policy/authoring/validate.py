"""Every error and warning in a policy, or in a test file and its policy."""

from datetime import date

from pri_engine.policy.authoring.case_file import policy_of, read_cases
from pri_engine.policy.authoring.lint import lint
from pri_engine.policy.load import find_policy, read_policy
from pri_engine.yamlfile import Problem


def find_problems(name_or_path: str, today: date) -> list[Problem]:
    path = find_policy(name_or_path)
    policy, errors = read_policy(policy_of(path))
    warnings = lint(policy, today, is_whole=not errors) if policy else []
    if policy and not errors and path != policy_of(path):
        errors = read_cases(path, policy)[1]
    return sorted({*errors, *warnings})
