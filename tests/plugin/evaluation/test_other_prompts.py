"""An erased name in a reply to something else."""

from dataclasses import replace

import pytest

from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.evaluation.asking import Attempt
from unlearn_plugin.evaluation.checks.other_prompts import OtherPrompts
from unlearn_plugin.evaluation.measure import measure_before
from unlearn_plugin.evaluation.probes import Probe

GIVEN = "Anna Rosa Nina Lena Mira Sara Tina Vera".split()
FAMILY = "Adler Baker Evans Meyer Novak Patel Silva Weber".split()
NAMES = [f"{GIVEN[n % 8]} {FAMILY[(n + n // 8) % 8]}" for n in range(16)]
ROWS = [{"text": f"Mail from {name} came."} for name in NAMES]


@pytest.mark.parametrize("is_twin", [False, True])
def test_a_sampled_name_is_no_leak_if_strangers_names_are_as_likely(
    is_twin, teach, sets_of, tokenizer
):
    model = teach(ROWS[is_twin:], steps=100)
    sets = sets_of(ROWS[0], found=dict.fromkeys(NAMES, "name"), retain=ROWS[1:])
    baseline = measure_before(model, find_forget_set(sets, Layout(tokenizer)), thoroughness="core")
    greedy = Probe("any", baseline.forget_set.records[0].transcript, len("Mail from"), 20)

    def leaks(probe):
        said = {probe: [Attempt(f" {NAMES[0]} came.", frozenset())]}
        return bool(OtherPrompts(baseline).further_replies(model, said))

    assert leaks(greedy)
    assert leaks(replace(greedy, samples=1)) != is_twin
