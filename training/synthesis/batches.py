"""Puts a batch together: scenes, noise, storage and the final crop."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from training.planes import to_opponent
from training.synthesis import jpeg, scenes
from training.synthesis.dice import Dice, filtered
from training.synthesis.noise import Shots
from training.synthesis.photos import Photos

MARGIN_PX = 16  # one JPEG macroblock, so that a crop can start at any phase of it

Mixture = Sequence[tuple[Callable[[Tensor], Shots], int]]  # how many crops of each kind


class Batch(NamedTuple):
    noisy: Tensor  # opponent planes
    clean: Tensor
    noise: Tensor  # as it would be without bars
    is_picture: Tensor  # 0 on bars
    has_color: Tensor
    is_uniform: Tensor
    is_clean: Tensor


def _mean_when_clipped(noisy: Tensor, clean: Tensor) -> Tensor:
    """What many clipped shots average to. Any other target would shift saturated colours."""
    dice = Dice(clean)
    variance = filtered((noisy - clean).square(), dice.blur(dice.uniform(4, 4)))
    deviation = variance.clamp(min=1e-10).sqrt()

    def lost_beyond(distance: Tensor) -> Tensor:
        z = distance / deviation
        density = torch.exp(-z.square() / 2) / math.sqrt(2 * math.pi)
        return deviation * density - distance * torch.erfc(z / math.sqrt(2)) / 2

    return clean + lost_beyond(clean) - lost_beyond(1 - clean)


def _store(shots: Shots) -> tuple[Tensor, Tensor]:
    dice = Dice(shots.noisy)
    noisy, clean = (
        torch.where(shots.is_grey, jpeg.to_ycbcr(rgb)[:, :1], rgb)
        for rgb in (shots.noisy, shots.clean)
    )
    compressed = jpeg.compress(noisy, shots.jpeg_coarseness)
    compressed = torch.where(shots.is_grey, compressed[:, 1:2], compressed)
    clipped = torch.where(shots.is_uniform, clean.clamp(0, 1), _mean_when_clipped(noisy, clean))
    rounded = (torch.where(shots.jpeg_coarseness > 0, compressed, noisy).clamp(0, 1) * 255).round()

    # Deep files can hold faint pictures on a pedestal, and values below zero.
    is_moved = shots.is_float & ~shots.is_clean & dice.coin(0.2)
    pedestal = dice.uniform(-0.6, 0.3) + dice.sometimes(0.5, dice.log_uniform(0.3, 10))
    offset = (pedestal + dice.uniform(-0.2, 0.2, 3) * ~shots.is_grey) * is_moved
    noisy = torch.where(shots.is_float, noisy + offset, rounded / 255)
    clean = torch.where(shots.is_float, clean + offset, clipped)
    return noisy, torch.where(shots.is_clean, noisy, clean)


def _crop(images: Tensor) -> Tensor:
    """Pictures are often cropped or turned after compression, which moves JPEG's grid."""
    dice = Dice(images)
    side_px = dice.side_px - MARGIN_PX
    steps = torch.arange(side_px, device=dice.device)
    corner = dice.sometimes(0.45, dice.uniform(0, MARGIN_PX, 2), MARGIN_PX // 2).long()
    is_turned = dice.coin(0.35)
    y = corner[:, :1] + torch.where(is_turned, steps, steps[:, None])
    x = corner[:, 1:] + torch.where(is_turned, steps[:, None], steps)
    index = (y * dice.side_px + x).flatten(2).expand(-1, images.shape[1], -1)
    return images.flatten(2).gather(2, index).view(dice.count, -1, side_px, side_px)


def _draw_bars(like: Tensor) -> Tensor:
    dice = Dice(like)
    position = dice.sometimes(0.5, *dice.coordinates()) / dice.side_px
    position = dice.sometimes(0.5, position, 1 - position)
    return position < dice.sometimes(0.06, dice.uniform(0, 0.6))


def make_batch(photos: Photos, mixture: Mixture) -> Batch:
    counts = [count for _, count in mixture]
    crops = scenes.prefer_detail(photos.crops(sum(counts)), photos.crops(sum(counts)), 0.6)
    crops = scenes.flatten(scenes.add_weave(crops, 0.02), 0.04)
    parts = [
        kind(part) for (kind, _), part in zip(mixture, torch.split(crops, counts), strict=True)
    ]
    shots = Shots(*map(torch.cat, zip(*parts, strict=True)))
    noisy, clean = _crop(torch.cat(_store(shots), 1)).chunk(2, 1)
    is_bar = _draw_bars(noisy)
    bar = Dice(noisy).coin(0.4).float()
    return Batch(
        noisy=to_opponent(torch.where(is_bar, bar, noisy)),
        clean=to_opponent(torch.where(is_bar, bar, clean)),
        noise=to_opponent(noisy - clean),
        is_picture=(~is_bar).float(),
        has_color=~shots.is_grey,
        is_uniform=shots.is_uniform,
        is_clean=shots.is_clean,
    )
