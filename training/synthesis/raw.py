"""A raw converter: sensor noise on a Bayer mosaic, then demosaicing, colour and a tone curve."""

import torch
from torch import Tensor

from training.synthesis.dice import Dice, filtered
from training.synthesis.jpeg import by_channel, from_ycbcr, to_ycbcr


def _neighbours(image: Tensor, distance: int, axis: int) -> tuple[Tensor, Tensor]:
    return image.roll(distance, axis), image.roll(-distance, axis)


def _interpolate_green(mosaic: Tensor, follow_edges: Tensor) -> Tensor:
    """Hamilton and Adams' rule, whose choice of direction turns noise into mazes, or the mean."""
    guesses, roughness = [], []
    for axis in (2, 3):
        before, after = _neighbours(mosaic, 1, axis)
        curvature = 2 * mosaic - torch.add(*_neighbours(mosaic, 2, axis))
        guesses.append((before + after) / 2 + curvature / 4)
        roughness.append((before - after).abs() + curvature.abs())
    share = torch.where(follow_edges, (roughness[0] > roughness[1]).float(), 0.5)
    return torch.lerp(guesses[0], guesses[1], share)


def _demosaic(mosaic: Tensor, sites: Tensor, follow_edges: Tensor) -> Tensor:
    green = torch.where(sites[1], mosaic, _interpolate_green(mosaic, follow_edges))
    difference = (mosaic - green) * sites
    for axis in (2, 3):
        difference = difference + torch.add(*_neighbours(difference, 1, axis)) / 2
    return green + difference


def _encode(linear: Tensor) -> Tensor:
    """The sRGB curve, continued below zero."""
    curved = 1.055 * linear.clamp(min=0.0031308) ** (1 / 2.4) - 0.055
    return torch.where(linear > 0.0031308, curved, 12.92 * linear)


def develop(rgb: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the picture with and without noise."""
    dice = Dice(rgb)
    y, x = dice.coordinates()
    sites = torch.stack([y % 2 + x % 2 == color for color in range(3)])
    saturation = dice.uniform(1.1, 1.9)
    balance = torch.cat([dice.uniform(1.3, 2.6), dice.uniform(1, 1), dice.uniform(1.2, 2.6)], 1)

    light = filtered(rgb**2.2, dice.blur(dice.uniform(0.4, 1))).clamp(min=0)
    light = torch.lerp(light.mean(1, keepdim=True), light, 1 / saturation)
    mosaic = (light * sites).sum(1, keepdim=True)
    gain = (balance * sites).sum(1, keepdim=True)
    shot = dice.log_uniform(5e-5, 6e-3)
    read = shot * dice.log_uniform(0.5, 3) + 2e-4
    noise = dice.white(1) * (shot * gain * mosaic + (read * gain).square()).sqrt()
    banding = dice.white(1)[:, :, :, :1] * dice.sometimes(0.25, dice.uniform(0, 0.3))
    hot = dice.specks(dice.sometimes(0.25, dice.log_uniform(1e-4, 2e-3))) * dice.uniform(4, 15)
    noise = noise + read * gain * (banding + hot)

    follow_edges, is_linear = dice.coin(0.5), dice.coin(0.15)
    sharpen = 1 + dice.sometimes(0.5, dice.uniform(0, 1)) * (1 - dice.blur(dice.uniform(0.7, 1.4)))
    response = by_channel(sharpen, dice.blur(dice.sometimes(0.5, dice.log_uniform(0.6, 3))))

    def render(values: Tensor) -> Tensor:
        image = _demosaic(values, sites, follow_edges)
        image = torch.lerp(image.mean(1, keepdim=True), image, saturation)
        image = torch.where(is_linear, image, _encode(image).clamp(0, 1))
        return from_ycbcr(filtered(to_ycbcr(image), response))

    return render(mosaic + noise), render(mosaic)
