"""The kinds of noise. Each takes RGB crops and draws all its numbers anew for every crop.

Widths are Gaussian sigmas in pixels. Where a device blurs the noise, it blurs the target too.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from training.synthesis import raw, scenes
from training.synthesis.dice import Dice, filtered, unit_deviation
from training.synthesis.jpeg import by_channel, from_ycbcr, to_ycbcr


class Shots(NamedTuple):
    """Pairs before they are stored, and how to store each."""

    noisy: Tensor
    clean: Tensor
    is_grey: Tensor
    is_float: Tensor  # neither clipped nor rounded
    jpeg_coarseness: Tensor  # 0 for none
    is_uniform: Tensor  # white noise of one deviation, which `sigma` can describe
    is_clean: Tensor


def _shots(
    noisy: Tensor, clean: Tensor, *, grey: float | Tensor, unclipped: float, jpeg: float
) -> Shots:
    dice = Dice(clean)
    is_grey = grey if isinstance(grey, Tensor) else dice.coin(grey)
    is_float, never = dice.coin(unclipped), dice.coin(0)
    coarseness = dice.sometimes(0.55, dice.log_uniform(0.03, 0.25), dice.log_uniform(0.25, 0.8))
    coarseness = dice.sometimes(jpeg, coarseness) * ~is_float
    return Shots(noisy, clean, is_grey, is_float, coarseness, never, never)


def _tone_response(brightness: Tensor, hump_chance: float) -> Tensor:
    """After a tone curve noise peaks in the lower mid-tones; before it, it grows as a root."""
    dice = Dice(brightness)
    peak = torch.exp(-((brightness - dice.uniform(0.1, 0.5)) / dice.uniform(0.2, 0.6)).square())
    hump = (dice.uniform(0.15, 0.7) + peak) / 1.3 * (1 - dice.uniform(0, 0.8) * brightness.square())
    root = 1.5 * (brightness + dice.log_uniform(0.003, 0.5)).sqrt()
    return dice.sometimes(hump_chance, hump, root)


def _unevenness(luma: Tensor) -> Tensor:
    """A camera's own noise reduction spares edges and leaves specks; lens corrections add drift."""
    dice = Dice(luma)
    detail = filtered(luma, 1 - dice.blur(dice.uniform(1.5, 2.5))).abs()
    edges = torch.tanh(50 * filtered(detail, dice.blur(dice.uniform(1, 2.5))).clamp(min=0))
    field = unit_deviation(filtered(dice.white(1), dice.blur(dice.log_uniform(0.5, 30))))
    drift = (field * dice.sometimes(0.35, dice.uniform(0, 0.35))).exp()
    return (1 + dice.sometimes(0.75, dice.uniform(0, 1.4)) * edges) * drift


def _ripple(dice: Dice) -> Tensor:
    """Real spectra are not Gaussians, so the network must not rely on that shape."""
    width = dice.log_uniform(0.4, 4, 3)
    band = dice.blur(width) - dice.blur(2 * width)
    return (band * dice.uniform(-0.6, 0.6, 3)).exp()


def camera(rgb: Tensor) -> Shots:
    """What cameras and phones write: soft, with fine luma grain and coarse colour blotches."""
    dice = Dice(rgb)
    rgb = scenes.enlarge(scenes.vary_colors(rgb), dice.log_uniform(0.9, 3.2).clamp(min=1))
    sharpen = dice.sometimes(0.6, dice.uniform(0, 0.8)) * (1 - dice.blur(dice.uniform(0.8, 1.5)))
    luma_filter = dice.blur(dice.uniform(0.3, 1)) * (1 + sharpen)
    chroma_filter = torch.lerp(dice.blur(dice.log_uniform(1, 5)), luma_filter, dice.uniform(0, 0.2))
    picture_chroma = torch.lerp(
        dice.blur(dice.uniform(0.8, 2)), chroma_filter, dice.uniform(0.1, 0.7)
    )
    # Noise reduction spares edges, so the picture can be crisper than its noise.
    crisp = dice.sometimes(0.35, dice.uniform(0.3, 1))
    picture_luma = torch.lerp(luma_filter, 1 + sharpen, crisp)
    clean = filtered(to_ycbcr(rgb), by_channel(picture_luma, picture_chroma))

    fine_grain = dice.sometimes(0.2, dice.uniform(0, 0.3))
    luma_boost = 1 + dice.uniform(0, 0.7) * dice.blur(dice.log_uniform(2, 10))
    chroma_boost = 1 + dice.uniform(0, 0.6) * dice.blur(dice.log_uniform(4, 12))
    response = by_channel(
        luma_filter * luma_boost + fine_grain,
        chroma_filter * chroma_boost * dice.log_uniform(0.55, 2.8),
    )
    response = response * _ripple(dice)
    white = dice.white()
    # Colour noise has a favoured axis, and is tied to luma noise.
    white = white + dice.uniform(-0.35, 0.35, 3) * white.roll(1, 1)
    level = dice.log_uniform(2, 36) / 255 * dice.uniform(0.8, 1.25, 3)
    noise = from_ycbcr(filtered(white * level * _unevenness(clean[:, :1]), response))

    # The tone curve acts on each channel, so saturated colours are noisy in their own way.
    clean = from_ycbcr(clean)
    smooth = filtered(clean, dice.blur(dice.uniform(0.5, 1.5))).clamp(0, 1)
    by_color = dice.sometimes(0.5, dice.uniform(0, 1))
    brightness = torch.lerp(to_ycbcr(smooth)[:, :1], smooth, by_color)
    noisy = clean + noise * _tone_response(brightness, 0.85)
    return _shots(noisy, clean, grey=0.07, unclipped=0.03, jpeg=0.75)


def raw_conversion(rgb: Tensor) -> Shots:
    rgb = scenes.enlarge(scenes.vary_colors(rgb), Dice(rgb).log_uniform(1, 2.5))
    return _shots(*raw.develop(rgb), grey=0.05, unclipped=0.35, jpeg=0.5)


def grain(rgb: Tensor) -> Shots:
    """Film scans, and noisy pictures that were resized."""
    dice = Dice(rgb)
    width = dice.log_uniform(0.4, 2)
    rgb = scenes.enlarge(scenes.vary_colors(rgb), dice.log_uniform(1, 2.5))
    clean = filtered(rgb, dice.blur(width * dice.uniform(0.6, 1.3)))
    shape = dice.blur(width * dice.uniform(0.9, 1.1), width)
    shape = shape + dice.sometimes(0.4, dice.uniform(0, 0.15))
    layers = dice.white() * dice.uniform(0.7, 1.4, 3)
    white = torch.lerp(dice.white(1), layers, dice.uniform(-0.1, 1.2).clamp(0, 1))
    noise = unit_deviation(filtered(white, shape)) * dice.log_uniform(1.5, 22) / 255
    response = dice.sometimes(0.7, _tone_response(clean.clamp(0, 1), 0.9), 1)
    return _shots(clean + noise * response, clean, grey=0.25, unclipped=0.2, jpeg=0.45)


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
    smear = dice.sometimes(0.4, dice.uniform(0, 0.8))
    noise = filtered(noise, dice.blur(smear * dice.uniform(0, 1), smear))
    rows = dice.white(1)[:, :, :, :1] * dice.sometimes(0.2, dice.uniform(0, 0.2))
    noise = torch.where(is_grey, noise[:, :1], noise) + rows * noise.std((1, 2, 3), keepdim=True)
    clean = light + dice.sometimes(0.5, dice.uniform(0, 0.05))
    return _shots(clean + noise, clean, grey=is_grey, unclipped=0.3, jpeg=0.05)


def night_sky(rgb: Tensor) -> Shots:
    dice = Dice(rgb)
    level = dice.log_uniform(1, 12) / 255
    clean = scenes.star_field(rgb, level)
    shot = dice.sometimes(0.6, dice.uniform(0, 0.05)) * (clean / level).clamp(min=0)
    # Stacking resamples the frames, which correlates their noise.
    noise = filtered(dice.white(), dice.blur(dice.sometimes(0.4, dice.uniform(0.3, 0.9))))
    is_grey = dice.coin(0.4)
    noise = unit_deviation(torch.where(is_grey, noise[:, :1], noise)) * level * (1 + shot).sqrt()
    return _shots(clean + noise, clean, grey=is_grey, unclipped=0.8, jpeg=0.3)


def _sharp_scene(rgb: Tensor) -> Tensor:
    dice = Dice(rgb)
    rgb = dice.sometimes(0.5, scenes.vary_colors(rgb), rgb)
    rgb = scenes.enlarge(rgb, dice.sometimes(0.15, dice.log_uniform(1, 1.8), 1))
    return scenes.soften_chroma(rgb)


def gaussian(rgb: Tensor) -> Shots:
    """White noise of one deviation, on sharp pictures."""
    dice = Dice(rgb)
    clean = _sharp_scene(rgb)
    is_grey = dice.coin(0.33)
    white = dice.white()
    sigma = dice.sometimes(0.6, dice.uniform(10, 45), dice.log_uniform(2, 75))
    noisy = clean + torch.where(is_grey, white[:, :1], white) * sigma / 255
    shots = _shots(noisy, clean, grey=is_grey, unclipped=0.6, jpeg=0)
    return shots._replace(is_uniform=dice.coin(1))


def shaped_white(rgb: Tensor) -> Shots:
    """White noise that follows brightness or differs between channels, on sharp pictures."""
    dice = Dice(rgb)
    clean = _sharp_scene(rgb)
    response = dice.sometimes(0.75, _tone_response(clean.clamp(0, 1), 0.4), 1)
    # Linear and HDR data can have noise in proportion to the signal.
    response = dice.sometimes(0.12, 2 * clean.abs() + 0.02, response)
    noise = dice.white() * dice.log_uniform(2, 60) / 255 * dice.uniform(0.75, 1.3, 3)
    return _shots(clean + noise * response, clean, grey=0.15, unclipped=0.3, jpeg=0.35)


def untouched(rgb: Tensor) -> Shots:
    """Pictures that need no denoising, and must come back as they are."""
    clean = _sharp_scene(rgb)
    shots = _shots(clean, clean, grey=0.12, unclipped=0.1, jpeg=0.4)
    # Coarse JPEG hides faint noise. Calling it clean would teach the estimator to miss that.
    coarseness = shots.jpeg_coarseness * (shots.jpeg_coarseness < 0.15)
    return shots._replace(jpeg_coarseness=coarseness, is_clean=Dice(rgb).coin(1))
