"""Draws man-made things: bars, rulers, panels and lines, with long straight edges of high contrast.

Landscapes and wallpapers have few. A network that has seen too few leaves the noise along them.
"""

import math

import torch
from torch import Tensor

from training.synthesis.dice import Dice, filtered
from training.synthesis.scenes import flatten

COLORS = 16


def _palettes(dice: Dice) -> Tensor:
    """[crop, RGB, colour]. Some alternate between two colours, and some have one brightness."""
    colors = torch.rand(dice.count, 3, COLORS, 1, device=dice.device)
    pair = colors[:, :, :2].repeat(1, 1, COLORS // 2, 1)
    colors = dice.sometimes(0.45, pair, colors)
    grey = colors.mean(1, keepdim=True)
    brightness = dice.sometimes(0.25, grey[:, :, :1], 2 * grey - 0.5)
    colors = brightness + (colors - grey) * dice.sometimes(0.6, dice.uniform(0.2, 1))
    return (dice.uniform(0.02, 0.15) + colors.clamp(0, 1) * dice.uniform(0.3, 0.85))[..., 0]


def _bars(dice: Dice, along: Tensor, edge_px: Tensor) -> Tensor:
    width_px = dice.log_uniform(2.5, 50)
    position = along / width_px + dice.uniform(0, COLORS)
    pace = dice.uniform(0.5, 3)
    position = position + (position * pace).sin() * dice.sometimes(0.6, dice.uniform(0, 0.9)) / pace
    step = ((position % 1 - 0.5) * (width_px / edge_px).clamp(min=1)).clamp(-0.5, 0.5)
    index = position.floor().long().flatten(2).expand(-1, 3, -1)
    palettes = _palettes(dice)
    before, after = (palettes.gather(2, (index + more) % COLORS) for more in (0, 1))
    share = 0.5 + (math.pi * step).sin().flatten(2) / 2
    return torch.unflatten(torch.lerp(before, after, share), 2, along.shape[2:])


def _strip(dice: Dice, position: Tensor, edge_px: Tensor) -> Tensor:
    middle = dice.uniform(-0.3, 0.3) * dice.side_px
    inside = dice.log_uniform(0.1, 2) * dice.side_px - (position - middle).abs()
    return (0.5 + inside / edge_px).clamp(0, 1)


def add_graphics(rgb: Tensor, chance: float) -> Tensor:
    """Two panels of bars at right angles, lit unevenly and with some of the photo's texture."""
    dice = Dice(rgb)
    y, x = (axis - dice.side_px / 2 for axis in dice.coordinates())
    angle = dice.sometimes(0.6, dice.uniform(0, math.pi), dice.uniform(-0.05, 0.05))
    along, aside = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
    along = along + aside.square() * dice.sometimes(0.3, dice.uniform(-0.004, 0.004))
    edge_px = dice.log_uniform(0.8, 6)
    texture = (rgb - rgb.mean((2, 3), keepdim=True)) * dice.log_uniform(0.005, 0.3)

    drawn = flatten(rgb, 0.4)
    for (first, second), share in (((along, aside), 1.0), ((aside, along), 0.5)):
        cover = _strip(dice, first, edge_px) * _strip(dice, second, edge_px) * dice.coin(share)
        drawn = torch.lerp(drawn, _bars(dice, first, edge_px) + texture, cover)
    light = 1 + (x * dice.uniform(-1, 1) + y * dice.uniform(-1, 1)) * dice.log_uniform(1e-5, 2e-3)
    return dice.sometimes(chance, (drawn * light).clamp(0, 1), rgb)


def add_lettering(rgb: Tensor, chance: float) -> Tensor:
    """Lines of small print, as in screenshots and scans: thin strokes on even paper."""
    dice = Dice(rgb)
    y, _ = dice.coordinates()
    height_px = dice.log_uniform(9, 26)
    fields = torch.cat([dice.field(height_px / 9), dice.field(height_px / 3)], 1)
    strokes = (dice.uniform(0.3, 0.6) - fields[:, :1].abs()) * dice.log_uniform(2.5, 10)
    is_letter = (y / height_px % 1 < dice.uniform(0.5, 0.7)) & (fields[:, 1:] < 1)
    cover = filtered((0.5 + strokes).clamp(0, 1) * is_letter, dice.blur(dice.uniform(0, 0.5)))
    paper = dice.uniform(0.75, 1) * dice.sometimes(0.4, dice.uniform(0.8, 1, 3), 1)
    ink = dice.sometimes(0.3, dice.uniform(0, 0.6, 3), dice.uniform(0, 0.3))
    page = (paper + (ink - paper) * cover).clamp(0, 1)
    return dice.sometimes(chance, dice.sometimes(0.25, 1 - page, page), rgb)
