"""Seeded test pictures: float arrays of rows, columns and channels, where white is 1."""

import numpy as np

LEVEL = 1 / 255


def scene(width, height, colors=3):
    """A slope with a disc and bars on it, in mid-tones so that little of the noise is clipped."""
    y, x = np.mgrid[:height, :width]
    disc = np.hypot(x - 0.35 * width, y - 0.5 * height) < 0.3 * height
    bars = (x > 0.7 * width) & (y // 16 % 2 == 0)
    planes = [
        0.35 + 0.15 * x / width + 0.2 * disc,
        0.35 + 0.15 * y / height + 0.2 * bars,
        0.6 - 0.1 * x / width - 0.15 * disc,
    ]
    picture = np.dstack(planes)
    return picture if colors == 3 else picture[..., :2].mean(axis=2, keepdims=True)


def add_noise(picture, sigma, seed=1):
    return picture + np.random.default_rng(seed).normal(0, sigma * LEVEL, picture.shape)


def add_alpha(picture):
    """A ramp from faint to opaque."""
    height, width, _ = picture.shape
    return np.dstack([picture, np.tile(np.linspace(0.1, 1, width), (height, 1))])


def gain_db(clean, noisy, result):
    return 10 * np.log10(np.mean((noisy - clean) ** 2) / np.mean((result - clean) ** 2))
