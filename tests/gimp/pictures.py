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


def landscape(width, height, shift=(0, 0), seed=0):
    """Hills and ripples that repeat nowhere, moved right and down by `shift`. In colour."""
    random = np.random.default_rng(seed)
    y, x = np.mgrid[:height, :width] - np.array(shift)[::-1, None, None]
    picture = np.full((height, width, 3), 0.5)
    for pace in np.geomspace(0.04, 1, 16):
        turn, phase = random.uniform(0, 2 * np.pi, 2)
        wave = np.sin(pace * (x * np.cos(turn) + y * np.sin(turn)) + phase)
        if pace < 0.2:
            picture += 0.02 * np.tanh(3 * wave)[..., None] * random.uniform(0.5, 1.5, 3)
        else:
            picture += 0.015 * wave[..., None]
    return picture


def burst(width, height, count, sigma=12):
    """Frame i is shifted by 1.3 i across and by -0.7 i down."""
    return [
        add_noise(landscape(width, height, (1.3 * i, -0.7 * i)), sigma, i) for i in range(count)
    ]
