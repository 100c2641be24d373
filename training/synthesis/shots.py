"""What every kind of noise returns. Each takes RGB crops and draws anew for every crop.

Widths are Gaussian sigmas in pixels. Where a device blurs the noise, it blurs the target too.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from training.synthesis.dice import Dice


class Shots(NamedTuple):
    """Pairs before they are stored, and how to store each."""

    noisy: Tensor
    clean: Tensor
    is_grey: Tensor
    is_float: Tensor  # neither clipped nor rounded
    jpeg_coarseness: Tensor  # 0 for none
    is_uniform: Tensor  # white noise of one deviation, which `sigma` can describe
    is_clean: Tensor
    is_recorded: Tensor  # a real pair, whose target is right as it is


Kind = Callable[[Tensor], Shots]


def make_shots(
    noisy: Tensor, clean: Tensor, *, grey: float | Tensor, unclipped: float, jpeg: float
) -> Shots:
    dice = Dice(clean)
    is_grey = grey if isinstance(grey, Tensor) else dice.coin(grey)
    is_float, never = dice.coin(unclipped), dice.coin(0)
    coarseness = dice.sometimes(0.55, dice.log_uniform(0.03, 0.25), dice.log_uniform(0.25, 0.8))
    coarseness = dice.sometimes(jpeg, coarseness) * ~is_float
    return Shots(noisy, clean, is_grey, is_float, coarseness, never, never, never)


def tone_response(brightness: Tensor, hump_chance: float) -> Tensor:
    """After a tone curve noise peaks in the lower mid-tones; before it, it grows as a root."""
    dice = Dice(brightness)
    peak = torch.exp(-((brightness - dice.uniform(0.1, 0.5)) / dice.uniform(0.2, 0.6)).square())
    hump = (dice.uniform(0.15, 0.7) + peak) / 1.3 * (1 - dice.uniform(0, 0.8) * brightness.square())
    root = 1.5 * (brightness + dice.log_uniform(0.003, 0.5)).sqrt()
    return dice.sometimes(hump_chance, hump, root)
