"""Noise of no particular device, so that whatever a network has not met falls among these."""

import math

import torch
from torch import Tensor

from training.planes import to_rgb
from training.synthesis import scenes
from training.synthesis.dice import Dice, filtered, unit_deviation
from training.synthesis.jpeg import by_channel
from training.synthesis.shots import Shots, make_shots, tone_response


def _response(dice: Dice, width: Tensor, stretch: Tensor, angle: Tensor, ring: Tensor) -> Tensor:
    """Sharpening, and film's clumps, leave a hole at the lowest frequencies."""
    blur = dice.slanted_blur(width, stretch, angle)
    return (blur - ring[:, :1] * blur ** ring[:, 1:]) * dice.ripple(1)


def _colored(dice: Dice, width: Tensor) -> Tensor:
    """Opponent planes of deviation 1, whose size and direction wander across the crop."""
    stretch = dice.sometimes(0.55, dice.log_uniform(1, 3), 1)
    angle = dice.sometimes(0.5, dice.uniform(0, math.pi), dice.coin(0.5) * (math.pi / 2))
    ring = torch.cat([dice.sometimes(0.5, dice.uniform(0, 0.95)), dice.log_uniform(1.5, 10)], 1)
    white = dice.white()
    here = filtered(white, _response(dice, width, stretch, angle, ring))
    other = width * dice.log_uniform(0.75, 1.33), stretch * dice.log_uniform(0.6, 1.7)
    there = filtered(white, _response(dice, *other, angle + dice.uniform(-0.9, 0.9), ring))
    share = torch.sigmoid(2 * dice.field(dice.log_uniform(3, 30))) * dice.coin(0.6)
    return unit_deviation(torch.lerp(unit_deviation(here), unit_deviation(there), share))


def _roughen(noise: Tensor) -> Tensor:
    """Real grain has heavier tails than a Gaussian, and earlier noise reduction leaves specks."""
    dice = Dice(noise)
    patchiness = dice.field(dice.log_uniform(0.5, 6)) * dice.sometimes(0.55, dice.uniform(0, 0.35))
    tails = noise.abs().clamp(max=4) ** dice.sometimes(0.35, dice.uniform(0, 0.4))
    skew = (noise.square() - 1) * dice.sometimes(0.3, dice.uniform(-0.03, 0.06))
    return unit_deviation(noise * tails * patchiness.exp() + skew)


def grain(rgb: Tensor, widest_px: float = 2.3) -> Shots:
    """Film, and any other noise: two layers, each with its own size, direction and colours."""
    dice = Dice(rgb)
    width = dice.log_uniform(0.22, widest_px)
    is_grey = dice.coin(0.28)
    is_colorless = dice.coin(0.3)
    chroma = torch.where(is_colorless, 0, dice.log_uniform(0.1, 1.3))
    first = _roughen(_colored(dice, width)) * by_channel(torch.ones_like(chroma), chroma)
    second = _colored(dice, dice.log_uniform(0.2, 3)) * dice.log_uniform(0.4, 1.5, 3)
    noise = to_rgb(first + second * dice.sometimes(0.6, dice.log_uniform(0.05, 0.9)))
    mixed = noise + noise.roll(1, 1) * dice.sometimes(0.4, dice.uniform(-0.4, 0.4, 3))
    mixed = mixed * dice.sometimes(0.35, dice.log_uniform(0.35, 1.6, 3), 1)
    noise = torch.where(is_colorless, noise, mixed)
    noise = torch.where(is_grey, noise[:, :1], noise)
    noise = noise * (noise.square().mean((1, 2, 3), keepdim=True)).rsqrt()

    rgb = scenes.flatten(dice.sometimes(0.7, scenes.vary_colors(rgb), rgb), 0.2)
    rgb = scenes.enlarge(rgb, dice.sometimes(0.75, dice.log_uniform(1, 3.5), 1))
    clean = scenes.soften_chroma(filtered(rgb, dice.blur(width * dice.uniform(0.15, 1.3))))
    tones = dice.sometimes(0.5, clean, clean.mean(1, keepdim=True)).clamp(0, 1)
    response = dice.sometimes(0.7, tone_response(tones, 0.8), 1)
    noisy = clean + noise * response * dice.log_uniform(1.8, 20) / 255
    return make_shots(noisy, clean, grey=is_grey, unclipped=0.12, jpeg=0.35)
