"""What can befall any kind of noise: it differs from place to place, has bands, or stuck pixels."""

import math

import torch
from torch import Tensor

from training.synthesis.dice import Dice, filtered
from training.synthesis.shots import Shots


def _deviation(noise: Tensor) -> Tensor:
    return noise.square().mean((1, 2, 3), keepdim=True).sqrt()


def make_uneven(shots: Shots, chance: float) -> tuple[Shots, Tensor]:
    """Lifted corners, composites, and subjects on a blurred ground. Also tells which crops."""
    dice = Dice(shots.noisy)
    y, x = dice.coordinates()
    angle = dice.uniform(0, 2 * math.pi)
    distance = (x - dice.side_px / 2) * angle.cos() + (y - dice.side_px / 2) * angle.sin()
    distance = distance + dice.side_px * dice.uniform(-0.3, 0.36)
    distance = dice.sometimes(0.7, distance, 30 * dice.field(dice.uniform(25, 50)))
    is_uneven = dice.coin(chance) & ~shots.is_clean
    is_step = dice.coin(0.65)
    quiet = (
        torch.sigmoid(distance / torch.where(is_step, 0.7, dice.log_uniform(10, 50))) * is_uneven
    )
    is_cut_out = is_step & dice.coin(0.75)
    left = torch.where(is_cut_out, 0, dice.uniform(0.2, 0.7))
    blurred = filtered(shots.clean, dice.blur(dice.log_uniform(2, 30)))
    clean = torch.lerp(shots.clean, blurred, quiet * (is_cut_out & dice.coin(0.75)))
    noise = shots.noisy - shots.clean
    # Such a ground is often given a faint noise of its own, against banding.
    dither = dice.sometimes(0.5, dice.log_uniform(0.05, 0.35)) * is_cut_out * _deviation(noise)
    dither = dither * dice.sometimes(0.3, dice.white(1), dice.white())
    noisy = clean + torch.lerp(noise, noise * left + dither, quiet)
    return shots._replace(
        noisy=noisy, clean=clean, is_uniform=shots.is_uniform & ~is_uneven
    ), is_uneven


def overstate(shots: Shots, chance: float) -> tuple[Shots, Tensor]:
    """Also gives a factor on the noise that is to be told, as the sliders do above 100.

    Those crops lose their detail. A denoiser then learns to remove noise that is fainter than told,
    and not to look for detail in it.
    """
    dice = Dice(shots.noisy)
    is_chosen = dice.coin(chance) & ~shots.is_clean & ~shots.is_recorded & ~shots.is_float
    lost = is_chosen * filtered(shots.clean, 1 - dice.blur(dice.log_uniform(2, 8)))
    softened = shots._replace(noisy=shots.noisy - lost, clean=shots.clean - lost)
    return softened, torch.where(is_chosen, dice.uniform(1.3, 3.3), 1)


def add_bands(shots: Shots, chance: float) -> Shots:
    """An offset for each row. Crops are turned afterwards, which makes columns."""
    dice = Dice(shots.noisy)
    rows = torch.randn(dice.count, 3, dice.side_px, 1, device=dice.device)
    rows = dice.sometimes(0.7, rows[:, :1], rows)
    rows = rows + (rows.roll(1, 2) + rows.roll(-1, 2)) * dice.sometimes(0.3, dice.uniform(0, 0.7))
    is_banded = dice.coin(chance) & ~shots.is_clean
    size = _deviation(shots.noisy - shots.clean) * dice.log_uniform(0.12, 0.7) * is_banded
    return shots._replace(noisy=shots.noisy + rows * size, is_uniform=shots.is_uniform & ~is_banded)


def add_stuck_pixels(noisy: Tensor, noise: Tensor, is_grey: Tensor, is_float: Tensor) -> Tensor:
    """Single samples far from their neighbours, which no lens can have made."""
    dice = Dice(noisy)
    is_stuck = dice.specks(dice.log_uniform(4e-5, 1.2e-3), 3)
    is_stuck = torch.where(is_grey | dice.coin(0.1), is_stuck[:, :1], is_stuck)
    deviation = _deviation(noise)
    excess = deviation * dice.log_uniform(10, 60) * (0.4 * dice.white(1)).exp()
    excess = dice.sometimes(0.5, 90 * deviation, excess)
    excess = torch.where(dice.specks(dice.sometimes(0.25, dice.uniform(0, 0.5))), -excess, excess)
    stuck = torch.where(is_float, noisy + excess, (noisy + excess).clamp(0, 1))
    return torch.where(is_stuck, stuck, noisy)
