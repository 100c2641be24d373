"""Real slices, simulated scans of them, and how far a reconstruction is from the truth."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from reconstructor import Array
from scipy import ndimage
from skimage.io import imread
from skimage.transform import radon

WATER = 0.0168  # attenuation per pixel
PHOTONS = 20_000
VIEWS = 360
TISSUES = ((-950, -600), (-150, -50), (0, 100), (200, 1500))  # lung, fat, organs and bone, in HU
LEAST_ORGAN_PIXELS = 500


def angles_of(sinogram: Array) -> Array:
    return np.arange(len(sinogram)) * 180 / len(sinogram)


@dataclass(frozen=True)
class Scan:
    truth: Array
    body: Array
    exact: Array
    noisy: Array

    def error(self, result: Array) -> float:
        """The root mean square inside the body, in Hounsfield units."""
        return float(np.sqrt(np.mean((result - self.truth)[self.body] ** 2)) * 1000 / WATER)

    def organ_shifts(self, result: Array) -> list[float]:
        """An organ is a connected area of one tissue, without its rim."""
        units = ndimage.gaussian_filter(self.truth, 2) * 1000 / WATER - 1000
        shifts = []
        for low, high in TISSUES:
            tissue = ndimage.binary_erosion(
                self.body & (low < units) & (units < high), iterations=3
            )
            labels, _ = ndimage.label(tissue)
            large = np.flatnonzero(np.bincount(labels.flat)[1:] >= LEAST_ORGAN_PIXELS) + 1
            shifts += [np.mean((result - self.truth)[labels == k]) * 1000 / WATER for k in large]
        return shifts


def scan_of(path: Path, cache: Path) -> Scan:
    """The file holds Hounsfield units plus 1024. scikit-image projects it, so that none of the
    contenders is judged by its own projector."""
    stored = imread(path).astype(float)
    y, x = np.indices(stored.shape) - len(stored) // 2
    truth = np.maximum(stored - 24, 0) / 1000 * WATER * (np.hypot(x, y) <= len(stored) // 2)
    parts, _ = ndimage.label(truth > WATER / 2)
    body = ndimage.binary_fill_holes(parts == np.bincount(parts.flat)[1:].argmax() + 1)

    kept = cache / f"{path.stem}.npy"
    if not kept.exists():
        cache.mkdir(parents=True, exist_ok=True)
        np.save(kept, radon(truth, angles_of(np.empty(VIEWS))).T.astype(np.float32))
    exact = np.ascontiguousarray(np.load(kept))
    counts = np.random.default_rng(list(path.name.encode())).poisson(PHOTONS * np.exp(-exact))
    return Scan(truth, body, exact, -np.log(np.maximum(counts, 1) / PHOTONS).astype(np.float32))
