"""Muon (Jordan et al. 2024) for the inner convolutions, and AdamW for the rest.

torch.optim.Muon takes only matrices, one at a time; this one batches kernels of one shape.
"""

from collections import defaultdict
from functools import partial
from typing import cast

import torch
from torch import Tensor, nn

from training.streams import side_by_side

MUON_RATE = 0.005
ADAM_RATE = 0.001
MOMENTUM = 0.95
WEIGHT_DECAY = 0.02
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
NEWTON_SCHULZ_STEPS = 5


def _orthogonalise(matrices: Tensor) -> Tensor:
    linear, cubic, quintic = NEWTON_SCHULZ
    matrices = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)
    if matrices.is_cuda:
        matrices = matrices.bfloat16()
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=linear)
    return matrices.float()


def _as_matrix(kernel: Tensor) -> Tensor:
    """A view, for kernels that are stored channels last."""
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


class Optimiser:
    """Rates are tensors on the device, so that they can change under a CUDA graph."""

    def __init__(self, network: nn.Module, device: torch.device, rate_scale: float) -> None:
        self.rate_scale = rate_scale
        self.parameters = list(network.parameters())
        by_shape: dict[torch.Size, list[Tensor]] = defaultdict(list)
        others = []
        for name, parameter in network.named_parameters():
            if parameter.dim() == 4 and not name.endswith(("head.weight", "tail.weight")):
                by_shape[parameter.shape].append(parameter)
            else:
                others.append(parameter)
        self.groups = list(by_shape.values())
        self.momenta = [
            torch.zeros(len(group), *_as_matrix(group[0]).shape, device=device)
            for group in self.groups
        ]
        self.muon_rate = torch.zeros((), device=device)
        self.adam_rate = torch.zeros((), device=device)
        on_gpu = device.type == "cuda"
        self.adam = torch.optim.AdamW(
            others, self.adam_rate, (0.9, 0.99), weight_decay=0, capturable=on_gpu, fused=on_gpu
        )

    def set_rate(self, share: float) -> None:
        self.muon_rate.fill_(MUON_RATE * self.rate_scale * share)
        self.adam_rate.fill_(ADAM_RATE * self.rate_scale * share)

    def minimise(self, loss: Tensor) -> None:
        for parameter in self.parameters:
            parameter.grad = None
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.parameters, 1)
        self.adam.step()
        groups = zip(self.groups, self.momenta, strict=True)
        with torch.no_grad():
            side_by_side([partial(self._step_muon, *group) for group in groups], [self.muon_rate])

    def _step_muon(self, kernels: list[Tensor], momentum: Tensor) -> Tensor:
        gradients = torch.stack([_as_matrix(cast(Tensor, kernel.grad)) for kernel in kernels])
        momentum.lerp_(gradients, 1 - MOMENTUM)
        direction = _orthogonalise(gradients.lerp(momentum, MOMENTUM))
        matrices = [_as_matrix(kernel) for kernel in kernels]
        change = (direction + WEIGHT_DECAY * torch.stack(matrices)) * self.muon_rate
        torch._foreach_sub_(matrices, change.unbind())
        return change
