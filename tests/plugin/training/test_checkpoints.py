from types import SimpleNamespace

import pytest
import torch

from unlearn_plugin.training.trl import checkpoints


@pytest.mark.parametrize(
    ("weights", "seconds_to_write", "written"),
    [(10**6, 0.1, 120), (168 * 10**6, 20, 17), (8 * 10**9, 600, 0)],
    ids=["a small adapter", "an 8B model's adapter", "an 8B model"],
)
def test_checkpoints_take_at_most_a_tenth_of_an_hours_training(
    weights, seconds_to_write, written, monkeypatch
):
    now, saves = 0.0, 0
    monkeypatch.setattr(checkpoints, "monotonic", lambda: now)
    timer = checkpoints.TimedCheckpoints(torch.nn.Embedding(weights, 1, device="meta"))
    for _ in range(3600):
        now, control = now + 1.001, SimpleNamespace(should_save=False)
        timer.on_step_end(None, None, control)
        if control.should_save:
            now, saves = now + seconds_to_write, saves + 1
            timer.on_save(None, None, control)
        assert saves * seconds_to_write <= now / 10
    assert saves == written
