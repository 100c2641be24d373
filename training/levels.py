"""The noise's deviation: a curve against brightness, times a grid of gains against position."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from training.planes import LUMA_GAIN

PATCH_PX = 16  # noise is measured in squares of this side
LEVEL_POINTS = 16
TINY = 1e-20
REACH = 0.2  # how far in log brightness a patch speaks for the curve
GAIN_REACH_PX = 24  # and how far across the picture for the gain
MIN_SPAN = 0.1  # keeps the points strictly rising on a flat picture


class Levels(NamedTuple):
    brightness: Tensor  # [batch, point], rising
    deviation: Tensor  # [batch, luma or chroma, point]

    def at(self, brightness: Tensor) -> Tensor:
        """From [batch, n] to [batch, 2, n]: linear between the points, constant beyond them."""
        steps = self.brightness.diff(dim=1).clamp(min=TINY)
        ramps = (brightness[:, None] - self.brightness[:, :-1, None]) / steps[:, :, None]
        return self.deviation[:, :, :1] + self.deviation.diff(dim=2) @ ramps.clamp(0, 1)


class Gains(NamedTuple):
    values: Tensor  # [batch, 1, row, column], at the centres of squares of PATCH_PX

    def at(self, y: Tensor, x: Tensor) -> Tensor:
        """At each pair of positions in pixels: linear between the centres, constant beyond them."""

        def shares(positions: Tensor, count: int) -> Tensor:
            places = (positions / PATCH_PX - 0.5).clamp(0, count - 1)
            return (1 - (places[:, None] - torch.arange(count, device=y.device)).abs()).clamp(min=0)

        rows, columns = self.values.shape[2:]
        return shares(y, rows) @ self.values @ shares(x, columns).T


class Grid:
    """A picture's squares of PATCH_PX, in reading order. `places` holds that of each patch."""

    def __init__(self, rows: int, columns: int, places: Tensor) -> None:
        self.shape, self.places = (rows, columns), places
        squares = torch.arange(rows * columns, device=places.device)[:, None]
        down, across = squares // columns - places // columns, squares % columns - places % columns
        self.kernel = _heavy_tailed(
            (down.square() + across.square()) * (PATCH_PX / GAIN_REACH_PX) ** 2
        )

    def fit(self, ratios: Tensor, weights: Tensor) -> Gains:
        """Where patches are unsure, as in texture, the kernel's tails bring in surer ones."""
        gains = ((ratios * weights) @ self.kernel.T + TINY) / (weights @ self.kernel.T + TINY)
        return Gains(torch.unflatten(gains, 2, self.shape))

    def at_patches(self, gains: Gains) -> Tensor:
        return gains.values.flatten(2).index_select(2, self.places)


def _heavy_tailed(distance_squared: Tensor) -> Tensor:
    return (1 + distance_squared) ** -2


class Patches(NamedTuple):
    brightness: Tensor  # [batch, patch]
    usable: Tensor  # [batch, patch]; 0 where luma has one value, as in bars and clipped skies


def describe_patches(planes: Tensor) -> Patches:
    luma = planes[:, :1]
    varies = functional.max_pool2d(luma, PATCH_PX) > -functional.max_pool2d(-luma, PATCH_PX)
    brightness = functional.avg_pool2d(luma, PATCH_PX) * LUMA_GAIN
    return Patches(brightness.flatten(1), varies.flatten(1).float())


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    """From [batch, value, patch] and [batch, result, patch] to [batch, value, result]."""
    return values @ (weights / (weights.sum(2, keepdim=True) + TINY)).mT


def fit_levels(brightness: Tensor, deviation: Tensor, weights: Tensor) -> Levels:
    """Pools the patches' deviations, [batch, 2, patch], into a curve.

    The kernel's tails are heavy, so that a brightness which occurs only in texture, where weights
    are low, borrows its level from the others.
    """
    with torch.no_grad():
        toe = 2 * weighted_mean(deviation[:, :1], weights[:, None])[:, 0] + 1e-12
        position = torch.asinh(brightness / toe)
        low = position.amin(1, keepdim=True)
        span = (position.amax(1, keepdim=True) - low).clamp(min=MIN_SPAN)
        points = low + span * torch.linspace(0, 1, LEVEL_POINTS, device=brightness.device)
        distance = (points[:, :, None] - position[:, None]) / REACH
        kernel = _heavy_tailed(distance.square())
    return Levels(toe * torch.sinh(points), weighted_mean(deviation, kernel * weights[:, None]))
