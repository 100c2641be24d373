"""What the trials measure with. Pictures are height x width x channels, with white at 255."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from library import Pixels
from scipy.ndimage import gaussian_filter

# The engine's orthonormal channels: luma, red against blue, and magenta against green.
OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])


@dataclass(frozen=True)
class Figure:
    """A measured value, and the limit that it must keep. Some are only reported."""

    name: str
    value: float
    least: float | None = None
    most: float | None = None

    @property
    def passes(self) -> bool:
        is_enough = self.least is None or self.value >= self.least
        return is_enough and (self.most is None or self.value <= self.most)

    def __str__(self) -> str:
        limits = [
            f"{word} {limit:.2f}"
            for word, limit in (("at least", self.least), ("at most", self.most))
            if limit is not None
        ]
        verdict = "    " if not limits else "pass" if self.passes else "FAIL"
        return f"{verdict} {self.value:8.2f}  {', '.join([self.name, *limits])}"


def to_bytes(pixels: Pixels) -> Pixels:
    return np.asarray(np.rint(pixels).clip(0, 255), np.uint8)


def smooth(pixels: Pixels, radius_px: float) -> Pixels:
    blurred = gaussian_filter(pixels.astype(float), radius_px, mode="mirror", axes=(0, 1))
    return np.asarray(blurred)


def rms(values: Pixels) -> float:
    return float(np.sqrt(np.mean(np.square(values, dtype=float))))


def decibels(pixels: Pixels, truth: Pixels, part: Any = ...) -> float:
    """PSNR over the mask or slice `part`."""
    return float(20 * np.log10(255 / max(rms((pixels.astype(float) - truth)[part]), 1e-9)))


def luminance(pixels: Pixels) -> Pixels:
    return np.asarray(pixels.mean(axis=2, keepdims=True))


def color(pixels: Pixels) -> Pixels:
    return np.asarray(pixels @ OPPONENT[1:].T)


def speckle(pixels: Pixels, box: Any) -> float:
    """The deviation of what is finer than 4 px, in a box where the scene is even."""
    return float((pixels - smooth(pixels, 4))[box].std())
