from dataclasses import replace

import pytest

from unlearn_plugin.data.forget_set import find_forget_set
from unlearn_plugin.data.layout import Layout
from unlearn_plugin.data.record_sets import EarlierRequest
from unlearn_plugin.training.task import Task


@pytest.fixture
def task(sets_of, facts, tokenizer):
    found = {row["subject"]: "name" for row in facts}
    found |= {row["value"]: row["attribute"] for row in facts}

    def build(forget, retain=(), earlier=(), layout=None, **more):
        sets = sets_of(*forget, found=found, retain=retain, **more)
        if earlier:
            before = sets_of(*earlier, found=found)
            previous = [EarlierRequest(before.forget)]
            sets = replace(sets, scores=sets.scores | before.scores, previous=previous)
        return Task(find_forget_set(sets, layout or Layout(tokenizer)))

    return build
