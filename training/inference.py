"""Denoises a whole picture, step for step as docs/training.md asks of the engine."""

import math

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils._pytree import tree_map

from training.errors import InputError
from training.levels import PATCH_PX, Grid
from training.networks.adaptive import Adaptive
from training.networks.denoiser import Noise
from training.networks.estimator import Estimator
from training.planes import spread_chroma, to_opponent, to_rgb
from training.profiles import Profile
from training.weights import Network

WINDOW_PX = 128
MAX_SQUARES = 4096  # of the grid; the engine measures larger pictures on a sample
MAX_CHANGE = 128  # in deviations of the noise, enough for a stuck pixel


def estimate_noise(estimator: Estimator, planes: Tensor) -> Noise:
    """Each window is a picture of its own, cut down to whole patches."""
    rows, columns = (math.ceil(side / PATCH_PX) for side in planes.shape[2:])
    height, width = (side // PATCH_PX * PATCH_PX for side in planes.shape[2:])
    if not height * width > 0 or rows * columns > MAX_SQUARES:
        raise InputError("noise is measured only on pictures from 16 pixels a side to 1 megapixel")
    squares = torch.arange(rows * columns, device=planes.device).view(rows, columns)
    described, places = [], []
    for top in range(0, height, WINDOW_PX):
        for left in range(0, width, WINDOW_PX):
            bottom, right = min(top + WINDOW_PX, height), min(left + WINDOW_PX, width)
            described.append(estimator.describe(planes[:, :, top:bottom, left:right]))
            own = squares[
                top // PATCH_PX : bottom // PATCH_PX, left // PATCH_PX : right // PATCH_PX
            ]
            places.append(own.flatten())
    joined = tree_map(lambda *parts: torch.cat(parts, -1), *described)
    mask = planes.new_tensor([True, bool(planes[:, 1:].any())]).view(1, 2, 1)
    return estimator.pool(joined, Grid(rows, columns, torch.cat(places)), mask)[-1].noise


def _find_noise(network: Network, planes: Tensor, profile: Profile | None) -> Noise:
    if profile is not None:
        levels, spectrum = profile.to(planes.device)
        return Noise(levels, None, network.spectrum(spectrum))
    if isinstance(network, Adaptive):
        return estimate_noise(network.estimator, planes)
    raise InputError("DnCNN does not measure noise: give it a sigma or a profile")


@torch.no_grad()
def denoise(network: Network, image: Tensor, profile: Profile | None, quality: str) -> Tensor:
    """`image` is [1, 1 or 3, y, x]. Without a profile, the adaptive network measures the noise."""
    colors, height, width = image.shape[1:]
    planes = to_opponent(image.expand(1, 3, -1, -1))
    noise = _find_noise(network, planes, profile)
    denoiser = (
        network.denoiser(quality, is_white=bool(network.whiteness(noise.code) > 0))
        if isinstance(network, Adaptive)
        else network
    )
    packed = denoiser.pack(planes, noise)
    level_map = functional.interpolate(packed.level_map, scale_factor=denoiser.cell_px)
    limit = MAX_CHANGE * spread_chroma(level_map)
    change = denoiser(packed, noise.code).clamp(-limit, limit)
    return image + to_rgb(change[:, :, :height, :width])[:, :colors]
