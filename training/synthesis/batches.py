"""Puts a batch together: scenes, noise, storage and the final crop."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from training.planes import to_opponent
from training.synthesis import defects, jpeg, scenes
from training.synthesis.dice import Dice, constant, filtered
from training.synthesis.editing import make_monochrome
from training.synthesis.graphics import add_graphics, add_lettering
from training.synthesis.photos import Photos
from training.synthesis.shots import Kind, Shots

MARGIN_PX = 16  # one JPEG macroblock, so that a crop can start at any phase of it
DETAIL_DRAWS = 3
DRAWINGS = (
    (scenes.flatten, 0.04),
    (add_graphics, 0.06),
    (add_lettering, 0.015),
    (scenes.add_shapes, 0.02),
    (scenes.add_weave, 0.045),
    (scenes.print_as_dots, 0.01),
)


class Share(NamedTuple):
    kind: Kind
    crops: int
    detail: float = 0.35  # the chance, at each draw, that a more detailed crop takes one's place


Mixture = Sequence[Share]


class Batch(NamedTuple):
    noisy: Tensor  # opponent planes
    clean: Tensor
    noise: Tensor  # as it would be without bars and stuck pixels
    is_picture: Tensor  # 0 on bars
    depth_px: Tensor  # from the picture's nearest edge; negative in the mirrored filling
    has_color: Tensor
    is_uniform: Tensor
    is_clean: Tensor
    is_recorded: Tensor
    is_float: Tensor
    is_uneven: Tensor
    is_developed: Tensor  # simulated noise in a JPEG
    strength: Tensor  # how many times the noise a denoiser is to be told, as by a slider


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
    is_exact = shots.is_uniform | shots.is_recorded
    clipped = torch.where(is_exact, clean.clamp(0, 1), _mean_when_clipped(noisy, clean))
    rounded = (torch.where(shots.jpeg_coarseness > 0, compressed, noisy).clamp(0, 1) * 255).round()

    # Deep files can hold faint pictures on a pedestal, and values below zero.
    is_moved = shots.is_float & ~shots.is_clean & dice.coin(0.2)
    pedestal = dice.uniform(-0.6, 0.3) + dice.sometimes(0.5, dice.log_uniform(0.3, 10))
    offset = (pedestal + dice.uniform(-0.2, 0.2, 3) * ~shots.is_grey) * is_moved
    noisy = torch.where(shots.is_float, noisy + offset, rounded / 255)
    clean = torch.where(shots.is_float, clean + offset, clipped)
    return noisy, torch.where(shots.is_clean, noisy, clean)


def _crop(images: Tensor) -> tuple[Tensor, Tensor]:
    """Pictures are often cropped or turned after compression, which moves JPEG's grid.

    Returns the crops, and each pixel's depth in its picture.
    """
    dice = Dice(images)
    side_px = dice.side_px - MARGIN_PX
    steps = torch.arange(side_px, device=dice.device)
    corner = dice.sometimes(0.45, dice.uniform(0, MARGIN_PX, 2), MARGIN_PX // 2).long()
    is_turned = dice.coin(0.35)
    # The engine fills a picture up to whole cells with its mirror image.
    ends = side_px - dice.sometimes(0.7, dice.uniform(0, 8, 2)).long()
    across, down = torch.where(steps < ends, steps, 2 * ends - 1 - steps).chunk(2, 1)
    y = corner[:, :1] + torch.where(is_turned, across, down.mT)
    x = corner[:, 1:] + torch.where(is_turned, down.mT, across)
    index = (y * dice.side_px + x).flatten(2).expand(-1, images.shape[1], -1)
    crops = images.flatten(2).gather(2, index).view(dice.count, -1, side_px, side_px)
    depth_across, depth_down = torch.minimum(steps, ends - 1 - steps).chunk(2, 1)
    return crops, torch.minimum(depth_across, depth_down.mT)


def _draw_bars(like: Tensor) -> Tensor:
    dice = Dice(like)
    position = dice.sometimes(0.5, *dice.coordinates()) / dice.side_px
    position = dice.sometimes(0.5, position, 1 - position)
    return position < dice.sometimes(0.06, dice.uniform(0, 0.6))


def _make_scenes(photos: Photos, mixture: Mixture) -> Tensor:
    each = tuple(share.detail for share in mixture for _ in range(share.crops))
    crops = photos.crops(len(each))
    for _ in range(DETAIL_DRAWS):
        crops = scenes.prefer_detail(crops, photos.crops(len(each)), constant(each, crops.device))
    for draw, chance in DRAWINGS:
        # Most crops stay as they are, so only the few others are drawn on.
        expected = chance * len(crops)
        chosen = torch.rand(len(crops), device=crops.device).argsort()[: math.ceil(expected)]
        crops[chosen] = draw(crops[chosen], expected / len(chosen))
    return crops


def make_batch(photos: Photos, mixture: Mixture, defect_chance: float) -> Batch:
    """`defect_chance` is that of bands. The other defects are more common."""
    crops = torch.split(_make_scenes(photos, mixture), [share.crops for share in mixture])
    parts = [share.kind(part) for share, part in zip(mixture, crops, strict=True)]
    shots = make_monochrome(Shots(*map(torch.cat, zip(*parts, strict=True))))
    shots = defects.add_bands(shots, defect_chance)
    shots, strength = defects.overstate(shots, defect_chance + 0.005)
    shots, is_uneven = defects.make_uneven(shots, 3 * defect_chance)
    stored, depth_px = _crop(torch.cat(_store(shots), 1))
    noisy, clean = stored.chunk(2, 1)

    dice, noise = Dice(noisy), noisy - clean
    is_spoilt = dice.coin(1.5 * defect_chance) & (shots.jpeg_coarseness == 0) & ~is_uneven
    spoilt = defects.add_stuck_pixels(noisy, noise, shots.is_grey, shots.is_float)
    is_bar, bar = _draw_bars(noisy), dice.coin(0.4).float()
    return Batch(
        noisy=to_opponent(torch.where(is_bar, bar, torch.where(is_spoilt, spoilt, noisy))),
        clean=to_opponent(torch.where(is_bar, bar, clean)),
        noise=to_opponent(noise),
        is_picture=(~is_bar).float(),
        depth_px=depth_px,
        has_color=~shots.is_grey,
        is_uniform=shots.is_uniform,
        is_clean=shots.is_clean,
        is_recorded=shots.is_recorded,
        is_float=shots.is_float,
        is_uneven=is_uneven,
        is_developed=(shots.jpeg_coarseness > 0) & ~shots.is_recorded & ~shots.is_clean,
        strength=strength,
    )
