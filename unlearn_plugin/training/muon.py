"""The Muon optimiser (Jordan et al., 2024), scaled as Liu et al. do (arXiv 2502.16982).

It moves as far for one person's rare tokens as for what all records share, which about halves
the steps. torch's own works in bf16, one matrix at a time, which is slow on most CPUs.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

_QUINTIC = 3.4445, -4.7750, 2.0315
_ITERATIONS = 5
_UPDATE_SIZE = 0.2
"""The root mean square of an update over the rate, which is about AdamW's."""
_TINY = 1e-7


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    """For matrices only."""

    def __init__(
        self, params: Iterable[Tensor], lr: float, momentum: float, weight_decay: float = 0.0
    ) -> None:
        super().__init__(params, {"lr": lr, "momentum": momentum, "weight_decay": weight_decay})

    def step(self, closure: None = None) -> None:
        for group in self.param_groups:
            alike = defaultdict(list)
            for weight in group["params"]:
                if weight.grad is not None:
                    alike[weight.shape, weight.device].append(weight)
            for (shape, _), weights in alike.items():
                directions = torch.stack([self._direction(w, group["momentum"]) for w in weights])
                size = group["lr"] * _UPDATE_SIZE * max(shape) ** 0.5
                for weight, update in zip(weights, _orthogonalised(directions), strict=True):
                    weight.data.mul_(1 - group["lr"] * group["weight_decay"])
                    weight.data.sub_(update, alpha=size)

    def _direction(self, weight: Tensor, momentum: float) -> Tensor:
        """Nesterov's momentum."""
        state = self.state[weight]
        if not state:
            state["momentum_buffer"] = torch.zeros_like(weight.grad)
        return weight.grad.lerp(state["momentum_buffer"].lerp_(weight.grad, 1 - momentum), momentum)


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Each with its singular values brought near 1, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    linear, cubic, quintic = _QUINTIC
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=_TINY)
    for _ in range(_ITERATIONS):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=linear)
    return matrices
