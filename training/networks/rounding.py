"""Rounds a convolution's inputs and weights as integer arithmetic would."""

from enum import Enum, auto

import torch
from torch import Tensor, nn

# The CPU's Winograd transform of such weights still fits 16 bits.
MAX_WEIGHT = 64
# The range holds this share of a crop's values, in that share of the crops. The others are nearly
# clean, so that all their detail is at the head's limit, and would make every step far too coarse.
VALUE_QUANTILE = 0.9995
CROP_QUANTILE = 0.6
RANGE_SAMPLES = 1 << 16
MAX_STEPS = 1 << 15  # the engine carries what exceeds 8 bits, so nothing is clipped


class Mode(Enum):
    EXACT = auto()
    MEASURE = auto()  # exact, and notes the inputs' range
    WEIGHTS = auto()  # what the engine computes in floating point, from the stored weights
    ALL = auto()


def round_weight(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Whole numbers, and the step of each output channel."""
    steps = weight.detach().abs().amax((1, 2, 3), keepdim=True).clamp(min=1e-12) / MAX_WEIGHT
    return (weight.detach() / steps).round(), steps


class Rounding(nn.Module):
    step: Tensor  # of the input

    def __init__(self, is_signed: bool, fineness: int) -> None:
        super().__init__()
        self.most = fineness * (127 if is_signed else 255)
        self.register_buffer("step", torch.ones(1))
        self.mode = Mode.EXACT
        self._ranges: list[Tensor] = []

    def forward(self, features: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
        if self.mode == Mode.MEASURE:
            values = features.detach().flatten(1)
            values = values[:, :: values.shape[1] // RANGE_SAMPLES | 1].abs().float()
            self._ranges.append(values.quantile(VALUE_QUANTILE, 1))
            most = torch.cat(self._ranges).quantile(CROP_QUANTILE)
            self.step.copy_(most.clamp(min=1e-3) / self.most)
        if self.mode in (Mode.WEIGHTS, Mode.ALL):
            # The gradient passes as if nothing were rounded.
            weight = weight + (torch.mul(*round_weight(weight)) - weight.detach())
        if self.mode == Mode.ALL:
            zero = torch.zeros_like(self.step, dtype=torch.int32)
            features = torch.fake_quantize_per_tensor_affine(
                features, self.step, zero, -MAX_STEPS, MAX_STEPS
            )
        return features, weight


def set_mode(network: nn.Module, mode: Mode) -> None:
    for module in network.modules():
        if isinstance(module, Rounding):
            module.mode = mode
