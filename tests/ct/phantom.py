"""Discs, their exact sinogram, and a noisy slice in Hounsfield units."""

import numpy as np

WATER = 0.02
# The centre from the axis, rightwards and downwards, the radius, and the density that it adds.
DISCS = ((0, 0.03, 0.8, 1), (0.3, -0.3, 0.2, 0.5), (-0.35, 0.1, 0.22, -0.8))


def draw(side):
    y, x = (np.indices((side, side)) - side // 2) / (side / 2)
    return WATER * sum(d * (np.hypot(x - cx, y - cy) < r) for cx, cy, r, d in DISCS)


def project(side=64, views=60, center=None, discs=DISCS):
    angle = np.pi * np.arange(views)[:, None] / views
    place = (np.arange(side) - (center or side // 2)) / (side / 2)
    chords = (
        d * np.sqrt((r**2 - (place - cx * np.cos(angle) + cy * np.sin(angle)) ** 2).clip(0))
        for cx, cy, r, d in discs
    )
    return (WATER * side * sum(chords)).astype(np.float32)


def means(picture):
    """In water, in the dense disc, and in the light one."""
    side = len(picture)
    y, x = (np.indices((side, side)) - side // 2) / (side / 2)
    places = ((0.2, 0.4), DISCS[1][:2], DISCS[2][:2])
    return [picture[np.hypot(x - cx, y - cy) < 0.14].mean() for cx, cy in places]


def assert_is_slice(picture, side=64, scale=1):
    assert picture.shape == (side, side)
    np.testing.assert_allclose(means(picture / scale), means(draw(side)), atol=0.04 * WATER)


def hounsfield(side=128, seed=0):
    """Clean and noisy."""
    clean = np.rint(draw(side) / WATER * 1000 - 1000)
    return clean, np.rint(clean + np.random.default_rng(seed).normal(0, 40, clean.shape))
