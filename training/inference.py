"""Denoises a whole picture, step for step as docs/training.md asks of the engine."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from training.errors import InputError
from training.levels import PATCH_PX, Levels, Patches
from training.networks.adaptive import Adaptive
from training.networks.estimator import Estimate, Estimator, Votes
from training.networks.layers import Packed
from training.planes import spread_chroma, to_opponent, to_rgb
from training.profiles import Profile
from training.weights import Network

WINDOW_PX = 128
MAX_WINDOWS = 96
GOLDEN_RATIO = 0.6180339887
MIN_STRENGTH = 0.5  # below this the network's change is faded instead
MAX_CHANGE = 12  # in deviations of the noise


class Settings(NamedTuple):
    quality: str = "balanced"
    luminance: float = 100
    color: float = 100


class Result(NamedTuple):
    output: Tensor
    noise: Estimate  # before the settings scale it
    packed: Packed
    change: Tensor  # the network's own, in opponent planes


def sample_windows(planes: Tensor) -> list[Tensor]:
    """The windows that engine/noise/sample.c reads, cut down to whole patches."""
    height, width = planes.shape[2:]
    columns = math.ceil(width / WINDOW_PX)
    cells = columns * math.ceil(height / WINDOW_PX)
    count = min(cells, MAX_WINDOWS)
    windows = []
    for i in range(count):
        first, end = cells * i // count, cells * (i + 1) // count
        row, column = divmod(first + int(i * GOLDEN_RATIO % 1 * (end - first)), columns)
        top, left = row * WINDOW_PX, column * WINDOW_PX
        bottom = min(top + WINDOW_PX, height - height % PATCH_PX)
        right = min(left + WINDOW_PX, width - width % PATCH_PX)
        if bottom > top and right > left:
            windows.append(planes[:, :, top:bottom, left:right])
    return windows


def estimate_noise(estimator: Estimator, planes: Tensor) -> Estimate:
    """A picture too small for one patch has no usable patch, and so levels of 0."""
    windows = sample_windows(planes) or [planes.new_zeros(1, 3, PATCH_PX, PATCH_PX)]
    votes: list[Votes] = [estimator(window) for window in windows]
    levels, code = Votes(
        Patches(
            torch.cat([vote.patches.brightness for vote in votes], 1),
            torch.cat([vote.patches.usable for vote in votes], 1),
        ),
        torch.cat([vote.deviation for vote in votes], 2),
        torch.cat([vote.confidence for vote in votes], 2),
        torch.cat([vote.code for vote in votes], 2),
    ).pool()
    if not any(window[:, 1:].any() for window in windows):
        levels.deviation[:, 1] = 0
    return Estimate(levels, code)


def _find_noise(network: Network, planes: Tensor, profile: Profile | None) -> Estimate:
    if profile is not None:
        levels, spectrum = profile.to(planes.device)
        return Estimate(levels, network.spectrum(spectrum))
    if isinstance(network, Adaptive):
        return estimate_noise(network.estimator, planes)
    raise InputError("DnCNN does not measure noise: give it a sigma or a profile")


@torch.no_grad()
def denoise(network: Network, image: Tensor, profile: Profile | None, settings: Settings) -> Result:
    """`image` is [1, 1 or 3, y, x]. Without a profile, the adaptive network measures the noise."""
    colors, height, width = image.shape[1:]
    planes = to_opponent(image.expand(1, 3, -1, -1))
    noise = _find_noise(network, planes, profile)
    strength = image.new_tensor([settings.luminance, settings.color]).view(1, 2, 1) / 100
    deviation = noise.levels.deviation * strength.clamp(min=MIN_STRENGTH)

    denoiser = network.denoiser(settings.quality) if isinstance(network, Adaptive) else network
    packed = denoiser.pack(planes, Levels(noise.levels.brightness, deviation))
    change = denoiser(packed, noise.code)[:, :, :height, :width]

    level_map = functional.interpolate(packed.level_map, scale_factor=denoiser.cell_px)
    limit = MAX_CHANGE * spread_chroma(level_map)[:, :, :height, :width]
    fade = spread_chroma((strength / MIN_STRENGTH).clamp(max=1))[..., None]
    output = image + to_rgb(change.clamp(-limit, limit) * fade)[:, :colors]
    return Result(output, noise, packed, change)
