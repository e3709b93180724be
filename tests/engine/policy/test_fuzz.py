"""Whatever the file holds, the reader gives a policy that scores, or problems with their places."""

from datetime import date
from pathlib import Path
from random import Random

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pri_engine.policy.authoring.lint import lint
from pri_engine.policy.file import FACTORS
from pri_engine.policy.load import read_policy
from pri_engine.policy.risk import assess

EXAMPLE = (Path(__file__).parents[3] / "examples/policy/acme.yaml").read_text()
SLIPS = [*"\t\n\r :,-#'\"“”[]{}&*!|>%@\\?0\0\u00a0\u2028", "<<: ", "---\n", ".nan", "&a ", "*a", ""]

shares = st.sampled_from([0, 0.5, 1, 1, 2, "x", None])
names = st.sampled_from(["phone", "name", "badge", "ordinary", "own", "class:own", "age:under_14"])
junk = st.recursive(
    shares | names, lambda s: st.lists(s, max_size=2) | st.dictionaries(names, s), max_leaves=3
)
by_factor = st.dictionaries(st.sampled_from(FACTORS), shares) | shares.map(
    lambda value: dict.fromkeys(FACTORS, value)
)


def section(**keys):
    return st.fixed_dictionaries({}, optional=keys) | junk


def entries(**keys):
    return st.dictionaries(names, section(**keys), max_size=3)


when = st.lists(names, max_size=2)
documents = st.fixed_dictionaries(
    {},
    optional={
        "extends": st.sampled_from(["unpii", "gdpr"]),
        "lambda": shares,
        "weights": by_factor,
        "levels": st.dictionaries(st.sampled_from(["none", "low", "high", "red"]), shares),
        "classes": entries(minimum=shares),
        "attributes": entries(
            factors=by_factor, weights=by_factor, patterns=when, **{"class": names}
        ),
        "conditions": entries(when=when, applies_to=when, **{"class": names}),
        "rules": entries(when=when, minimum=shares, enabled=st.booleans()),
        "allow": st.lists(section(value=names, reason=names, expires=st.dates()), max_size=2),
    },
)


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    path = tmp_path_factory.mktemp("fuzz") / "policy.yaml"

    def run(content):
        path.write_bytes(content)
        policy, problems = read_policy(path)
        assert problems or policy
        warnings = lint(policy, date(2030, 1, 1), is_whole=not problems) if policy else []
        for problem in problems + warnings:
            assert min(problem.place.line, problem.place.column) >= 1
            assert problem.message
            assert problem.fix
        if not problems:
            assert 0 < assess(policy, dict.fromkeys(policy.attributes, ())).pri <= 1

    return run


@given(st.binary(max_size=200) | st.lists(st.sampled_from(SLIPS)).map("".join).map(str.encode))
def test_noise(check, content):
    check(content)


@given(st.integers())
def test_slips_of_the_keyboard(check, seed):
    text, random = EXAMPLE, Random(seed)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(text))
        text = text[:at] + random.choice(SLIPS) + text[at + random.choice([0, 0, 1, 9]) :]
    check(text.encode())


@given(documents)
def test_well_formed_yaml_with_the_wrong_things_in_it(check, document):
    check(yaml.safe_dump(document).encode())
