"""The noise of microscopes, telescopes, CT scanners and other linear instruments."""

import math
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from training.synthesis import scenes
from training.synthesis.dice import Dice, filtered, unit_deviation
from training.synthesis.shots import Shots, make_shots

CT_VIEWS = 144


def photons(rgb: Tensor) -> Shots:
    """Microscopes and other linear sensors: few photons, and mostly darkness."""
    dice = Dice(rgb)
    is_grey = dice.coin(0.75)
    rgb = torch.where(is_grey, rgb.mean(1, keepdim=True), rgb)
    ridges = filtered(rgb, 1 - dice.blur(dice.log_uniform(2, 12))).clamp(min=0)
    background = rgb.mean((2, 3), keepdim=True) * dice.uniform(0, 1.2)
    light = dice.sometimes(0.35, ridges, (rgb - background).clamp(min=0) ** dice.uniform(1, 2.2))
    light = scenes.enlarge(light, dice.log_uniform(1, 2.5))
    light = filtered(light, dice.blur(dice.log_uniform(0.5, 2))).clamp(min=0)
    light = light / (light.amax((1, 2, 3), keepdim=True) + 0.02) * dice.log_uniform(0.15, 1.2)
    light = light + dice.log_uniform(0.001, 0.1)

    photon = dice.log_uniform(0.002, 0.15)
    counts = torch.poisson(light / photon)
    multiplier = dice.uniform(0, 0.6) * counts.sqrt() * dice.white()
    noise = photon * (counts + multiplier) - light + dice.log_uniform(0.001, 0.03) * dice.white()
    # Scanning smears noise along lines, and some sensors leak between neighbours.
    smear = dice.sometimes(0.45, dice.uniform(0, 1))
    noise = filtered(noise, dice.blur(smear * dice.sometimes(0.5, dice.uniform(0, 1), 1), smear))
    rows = dice.white(1)[:, :, :, :1] * dice.sometimes(0.2, dice.uniform(0, 0.2))
    noise = torch.where(is_grey, noise[:, :1], noise) + rows * noise.std((1, 2, 3), keepdim=True)
    clean = light + dice.sometimes(0.5, dice.uniform(0, 0.05))
    return make_shots(clean + noise, clean, grey=is_grey, unclipped=0.3, jpeg=0.05)


def counts(rgb: Tensor) -> Shots:
    """A counting detector: no noise but the photons' own, and often none in most pixels."""
    dice = Dice(rgb)
    is_grey = dice.coin(0.8)
    light = torch.where(is_grey, rgb.mean(1, keepdim=True), rgb) ** dice.uniform(1, 2.5)
    light = filtered(light, dice.blur(dice.sometimes(0.5, dice.log_uniform(0.5, 3)))).clamp(min=0)
    light = light / (light.mean((1, 2, 3), keepdim=True) + 1e-4) * dice.log_uniform(0.04, 6)
    drawn = torch.poisson(light)
    photon = dice.log_uniform(0.004, 0.05)
    noisy = torch.where(is_grey, drawn[:, :1], drawn)
    return make_shots(noisy * photon, light * photon, grey=is_grey, unclipped=1, jpeg=0)


def night_sky(rgb: Tensor) -> Shots:
    dice = Dice(rgb)
    level = dice.log_uniform(1, 12) / 255
    clean = scenes.star_field(rgb, level)
    shot = dice.sometimes(0.6, dice.uniform(0, 0.05)) * (clean / level).clamp(min=0)
    # Stacking resamples the frames, which correlates their noise.
    noise = filtered(dice.white(), dice.blur(dice.sometimes(0.4, dice.uniform(0.3, 0.9))))
    is_grey = dice.coin(0.4)
    noise = unit_deviation(torch.where(is_grey, noise[:, :1], noise)) * level * (1 + shot).sqrt()
    return make_shots(clean + noise, clean, grey=is_grey, unclipped=0.8, jpeg=0.3)


def lamps(rgb: Tensor) -> Shots:
    """HDR nights, with stars and lamps that are up to a million times the noise."""
    dice = Dice(rgb)
    is_grey = dice.coin(0.5)
    width = dice.log_uniform(0.7, 4)
    points = dice.specks(dice.log_uniform(5e-5, 4e-4)).float()
    # Cut off, so that the transform's rounding errors are not made bright too.
    glow = (filtered(points, dice.blur(width)) * (2 * math.pi * width.square()) - 1e-4).clamp(min=0)
    shape = dice.sometimes(0.5, glow.square(), (2 * glow).clamp(max=1) ** dice.uniform(2, 12))
    peak = dice.log_uniform(30, 1e5) * (1.2 * dice.field(dice.log_uniform(8, 20))).exp()
    light = shape * peak * torch.where(is_grey, 1, dice.uniform(0.6, 1.4, 3))
    scene = filtered(rgb, dice.blur(dice.log_uniform(0.6, 8))) * dice.log_uniform(0.2, 50)
    # Unbounded, the lamps' own noise would be all that the loss sees.
    shot = (1 + light * dice.sometimes(0.7, dice.log_uniform(0.003, 0.2))).sqrt().clamp(max=10)
    white = dice.white()
    level = dice.log_uniform(1, 12) / 255
    clean = level * (scene + dice.uniform(0, 25) + light)
    noise = level * shot * torch.where(is_grey, white[:, :1], white)
    return make_shots(clean + noise, clean, grey=is_grey, unclipped=1, jpeg=0)


@cache
def _detector_places(side_px: int, device: torch.device) -> Tensor:
    """Where each view's ray through each pixel meets a detector of twice the side."""
    steps = torch.linspace(-0.5, 0.5, side_px, device=device)
    angle = torch.arange(CT_VIEWS, device=device)[:, None, None] * (math.pi / CT_VIEWS)
    along = steps * angle.cos() + steps[:, None] * angle.sin()
    return torch.stack([along, torch.zeros_like(along)], 3)


def _back_projected_noise(dice: Dice) -> Tensor:
    """Rays through much tissue bring few photons, and their noise shows as streaks."""
    shape = (dice.count, 1, CT_VIEWS, 2 * dice.side_px)
    angle = torch.arange(CT_VIEWS, device=dice.device)[:, None] * (math.pi / CT_VIEWS)
    depth = dice.uniform(0, 1.9) * (2 * (angle - dice.uniform(0, math.pi))).cos()
    for knots, most in (((5, 7), 0.9), ((24, 24), 0.45)):
        bumps = torch.randn(dice.count, 1, *knots, device=dice.device) * dice.uniform(0, most)
        depth = depth + functional.interpolate(bumps, shape[2:], mode="bilinear")
    frequency = torch.fft.rfftfreq(shape[3], device=dice.device)
    ramp = frequency * torch.exp(-((frequency * dice.sometimes(0.6, dice.uniform(0, 5))) ** 2))
    views = torch.fft.irfft(torch.fft.rfft(torch.randn_like(depth) * depth.exp()) * ramp)
    places = _detector_places(dice.side_px, dice.device)
    smeared = functional.grid_sample(views.permute(2, 0, 1, 3), places, align_corners=False)
    return unit_deviation(smeared.sum(0)[:, None])


def tomography(rgb: Tensor) -> Shots:
    """Slices at a low dose: organs of nearly one value each, beside air and bone."""
    dice = Dice(rgb)
    grey = scenes.enlarge(rgb, dice.log_uniform(1, 2.5)).mean(1, keepdim=True)
    smooth = filtered(grey, dice.blur(dice.log_uniform(1, 5)))
    smooth = unit_deviation(smooth - smooth.mean((2, 3), keepdim=True) + 1e-4 * dice.white(1))
    body, bone = (
        torch.sigmoid(14 * (smooth - dice.uniform(*cut))) for cut in ((-2, 0.3), (1, 2.5))
    )
    clean = 0.1 + 0.3 * body + 0.25 * bone + grey * dice.log_uniform(0.03, 0.6)
    clean = filtered(clean, dice.blur(dice.uniform(0.4, 1)))
    noisy = clean + _back_projected_noise(dice) * dice.log_uniform(0.006, 0.1)
    return make_shots(noisy.expand_as(rgb), clean.expand_as(rgb), grey=1, unclipped=0.8, jpeg=0)
