"""The benchmark's pictures, and how results are scored."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from library import Pixels
from PIL import Image

SIGMA = 25.0
GAUSSIAN_SETS = ("set12", "cbsd68")  # clean pictures; noise of SIGMA is added
CAMERA_SETS = ("cc15", "polyu20", "fmdd12")  # NAME_noisy and NAME_clean


@dataclass(frozen=True)
class Pair:
    noisy: Pixels
    clean: Pixels


def load(path: Path) -> Pixels:
    return np.atleast_3d(np.asarray(Image.open(path)))


def to_float(pixels: Pixels) -> Pixels:
    return pixels.astype(np.float32) / 255 if pixels.dtype == np.uint8 else pixels


def add_noise(clean: Pixels, seed: int) -> Pixels:
    """As in published figures, the noise is float and not clipped."""
    noise = np.random.default_rng(seed).standard_normal(clean.shape, dtype=np.float32)
    return np.asarray(to_float(clean) + noise * np.float32(SIGMA / 255))


def load_set(folder: Path) -> list[Pair]:
    if folder.name in GAUSSIAN_SETS:
        cleans = [load(path) for path in sorted(folder.glob("*.png"))]
        return [Pair(add_noise(clean, seed), clean) for seed, clean in enumerate(cleans)]
    return [
        Pair(load(path), load(path.with_name(path.name.replace("_noisy.", "_clean."))))
        for path in sorted(folder.glob("*_noisy.*"))
    ]


def psnr(result: Pixels, clean: Pixels) -> float:
    error = np.clip(to_float(result), 0, 1) - to_float(clean)
    return float(-10 * np.log10(np.mean(np.square(error), dtype=np.float64)))


def mean_psnr(pairs: list[Pair], denoise: Callable[[Pixels], Pixels]) -> float:
    return float(np.mean([psnr(denoise(pair.noisy), pair.clean) for pair in pairs]))
