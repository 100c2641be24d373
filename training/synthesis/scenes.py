"""Varies the clean crops, and draws what ordinary photos lack."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from training.synthesis.dice import Dice, filtered, unit_deviation
from training.synthesis.jpeg import by_channel, from_ycbcr, to_ycbcr


def prefer_detail(first: Tensor, second: Tensor, chances: Tensor) -> Tensor:
    """Flat crops are common and teach little; fine texture is rare and is mistaken for noise."""
    detail = [
        (rgb[:, 1:2].diff(dim=3).abs() + 0.01).log().mean((2, 3), keepdim=True)
        for rgb in (first, second)
    ]
    may_change = Dice(first).uniform(0, 1) < chances.view(-1, 1, 1, 1)
    return torch.where(may_change & (detail[1] > detail[0]), second, first)


def enlarge(rgb: Tensor, zoom: Tensor) -> Tensor:
    """The photos were shrunk, so pixel for pixel they hold more detail than a camera's."""
    steps = (torch.arange(rgb.shape[3], device=rgb.device) * 2 + 1) / rgb.shape[3] - 1
    grid = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), 2) / zoom
    enlarged = functional.grid_sample(rgb, grid, "bicubic", "reflection", align_corners=False)
    return enlarged.clamp(0, 1)


def vary_colors(rgb: Tensor) -> Tensor:
    dice = Dice(rgb)
    varied = rgb ** dice.log_uniform(0.8, 1.6) * dice.uniform(0.5, 1.15)
    varied = varied * dice.uniform(0.88, 1.12, 3)
    varied = torch.lerp(varied.mean(1, keepdim=True), varied, dice.uniform(0.6, 1.55))
    return varied.clamp(0, 1)


def soften_chroma(rgb: Tensor) -> Tensor:
    """Most pictures have been through a mosaic or chroma subsampling; shrinking hid that."""
    dice = Dice(rgb)
    width = dice.sometimes(0.6, dice.uniform(0.5, 1.3))
    response = by_channel(torch.ones_like(width), dice.blur(width))
    return from_ycbcr(filtered(to_ycbcr(rgb), response))


def add_weave(rgb: Tensor, chance: float) -> Tensor:
    """Fabrics and print are regular at the noise's own scale, and must survive."""
    dice = Dice(rgb)
    y, x = dice.coordinates()
    angle = dice.uniform(0, math.pi, 2)
    phase = (y * angle.sin() + x * angle.cos()) * (2 * math.pi / dice.log_uniform(2.5, 20, 2))
    depth = dice.sometimes(chance, dice.log_uniform(0.02, 0.45)) * (dice.uniform(0, 1, 2) < 0.75)
    return (rgb * (1 + (depth * phase.sin()).sum(1, keepdim=True))).clamp(0, 1)


def add_shapes(rgb: Tensor, chance: float) -> Tensor:
    """Berries, lights and lettering: crisp spots and areas, which may differ only in colour."""
    dice = Dice(rgb)
    radius = dice.log_uniform(1.1, 4.5)
    points = dice.specks(dice.log_uniform(0.002, 0.02) / radius**1.5).float()
    spots = filtered(points, dice.blur(radius)) * (2 * math.pi * radius.square()) - 0.6
    size = dice.log_uniform(4, 25)
    areas = (dice.field(size) - dice.uniform(0, 1)) * size
    cover = (0.5 + dice.sometimes(0.55, spots * radius, areas) * dice.log_uniform(2, 40)).clamp(
        0, 1
    )
    is_drawn = dice.coin(chance)
    rgb = torch.where(is_drawn, flatten(rgb, 0.4), rgb)
    color = dice.uniform(0.05, 0.95, 3)
    as_bright = color + (rgb.mean((1, 2, 3), keepdim=True) - color.mean(1, keepdim=True))
    color = dice.sometimes(0.35, color, as_bright).clamp(0, 1)
    return torch.lerp(rgb, color.expand_as(rgb), cover * is_drawn)


def print_as_dots(rgb: Tensor, chance: float) -> Tensor:
    """Scans of print, whose halftone screen is part of the picture."""
    dice = Dice(rgb)
    y, x = dice.coordinates()
    angle = dice.sometimes(0.5, dice.uniform(0, math.pi), math.pi / 4)
    pitch = 2 * math.pi / dice.log_uniform(3.5, 12)
    along, aside = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
    screen = 0.5 + ((along * pitch).cos() + (aside * pitch).cos()) / 4
    tone = flatten(dice.sometimes(0.6, rgb.mean(1, keepdim=True), rgb), 0.4)
    dots = torch.where(tone > screen, dice.uniform(0.6, 0.95), dice.uniform(0.05, 0.3))
    return dice.sometimes(chance, filtered(dots, dice.blur(dice.uniform(0.4, 1))).clamp(0, 1), rgb)


def add_grit(rgb: Tensor, chance: float) -> Tensor:
    """Sand, stone and plaster. Unlike noise they have no colour of their own, and their specks
    are mostly darker, or mostly lighter, than the rest."""
    dice = Dice(rgb)
    shape = dice.blur(dice.log_uniform(0.3, 1)) * (
        1 + dice.uniform(0, 1.5) * dice.blur(dice.log_uniform(1.5, 6))
    )
    specks = (unit_deviation(filtered(dice.white(1), shape)) * dice.uniform(0.2, 0.5)).exp()
    specks = unit_deviation(specks - specks.mean((2, 3), keepdim=True))
    depth = dice.log_uniform(0.035, 0.16) * dice.sometimes(0.7, -dice.uniform(1, 1), 1)
    depth = depth * (dice.field(dice.log_uniform(6, 40)) * dice.uniform(0, 0.3)).exp()
    ground = flatten(rgb, 0.6)
    return dice.sometimes(chance, (ground * (1 + depth * specks)).clamp(0, 1), rgb)


def flatten(rgb: Tensor, chance: float) -> Tensor:
    """Skies, walls and test charts: little or nothing but a gradient."""
    dice = Dice(rgb)
    y, x = dice.coordinates()
    slope = (y * dice.uniform(-1, 1) + x * dice.uniform(-1, 1)) * dice.log_uniform(1e-5, 1e-3)
    flat = torch.lerp(rgb.mean((2, 3), keepdim=True), rgb, dice.log_uniform(0.003, 0.3)) + slope
    return dice.sometimes(chance, flat.clamp(0, 1), rgb)


def star_field(rgb: Tensor, noise_level: Tensor) -> Tensor:
    """Stars, most of them faint against `noise_level`, on a nebula made from the crop."""
    dice = Dice(rgb)
    width = dice.uniform(0.7, 1.8)
    peaks = noise_level * (2.5 + 4 * (1.3 * dice.white(1)).exp()) * (0.15 * dice.white()).exp()
    points = dice.specks(dice.log_uniform(3e-4, 8e-3)) * peaks * (2 * math.pi * width.square())
    nebula = filtered(rgb, dice.blur(dice.log_uniform(1.5, 8))) * dice.log_uniform(0.1, 10)
    return filtered(points, dice.blur(width)) + noise_level * (nebula + dice.uniform(0, 20))
