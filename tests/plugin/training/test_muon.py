import pytest
import torch

from unlearn_plugin.training.muon import Muon


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="torch has Muon from 2.9 on")
def test_the_updates_are_those_of_torchs_muon():
    def weights_after(optimizer, **options):
        torch.manual_seed(0)
        weights = [torch.zeros(shape) for shape in [(8, 32), (32, 8), (8, 32), (4, 4)]]
        stepper = optimizer(weights, lr=0.1, momentum=0.9, weight_decay=0.5, **options)
        for step in range(4):
            for weight in weights[:3]:
                weight.grad = step * torch.randn_like(weight)  # an adapter's first is partly 0
            stepper.step()
        return torch.cat([weight.flatten() for weight in weights])

    expected = weights_after(torch.optim.Muon, adjust_lr_fn="match_rms_adamw")
    assert (weights_after(Muon) - expected).norm() / expected.norm() < 0.03  # its bf16 rounding
