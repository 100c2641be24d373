"""What `sharpen` does to the edges and to the even areas of real photos."""

from collections.abc import Iterator

import numpy as np
from darkroom import Darkroom, Verdict
from library import Pixels
from measures import Figure
from pictures import load
from scipy.ndimage import gaussian_filter, map_coordinates, uniform_filter
from sets import files

ACROSS_PX = np.arange(-7, 7.5, 0.5)  # where an edge is sampled
SIDE_SAMPLES = 7  # at each end, where a step must be even
LEAST_SLOPE, LEAST_STEP, MOST_RIPPLE = 4, 20, 0.15
EDGE_STRIDE = 7  # neighbours on an edge tell the same


def cross_steps(clean: Pixels, *pictures: Pixels) -> list[Pixels]:
    """For each picture, one rising row for each place where `clean` has a step. Rows are scaled to
    that step's height."""
    down, across = (gaussian_filter(clean, 1, order=order) for order in ((1, 0), (0, 1)))
    slope = np.hypot(down, across)
    y, x = (places[::EDGE_STRIDE, None] for places in np.nonzero(slope > LEAST_SLOPE))
    path = [y + ACROSS_PX * down[y, x] / slope[y, x], x + ACROSS_PX * across[y, x] / slope[y, x]]
    slopes, truth, *rows = (
        map_coordinates(p, path, order=1, mode="nearest") for p in (slope, clean, *pictures)
    )
    low, high = truth[:, :SIDE_SAMPLES], truth[:, -SIDE_SAMPLES:]
    height = high.mean(axis=1) - low.mean(axis=1)
    ripple = np.maximum(np.ptp(low, axis=1), np.ptp(high, axis=1))
    is_step = (slopes.argmax(axis=1) == len(ACROSS_PX) // 2) & (height > LEAST_STEP)
    is_step &= ripple < MOST_RIPPLE * height
    return [row[is_step] / height[is_step, None] for row in rows]


def find_even(clean: Pixels, noisy: Pixels) -> Pixels:
    """Where the scene varies by less than a third of the noise."""
    variance = uniform_filter(clean**2, 11) - uniform_filter(clean, 11) ** 2
    return np.asarray(9 * variance < uniform_filter((noisy - clean) ** 2, 31))


def sharpening(room: Darkroom) -> Verdict:
    """At 50, edges are steeper and have no halo, and even areas stay quiet."""
    cases = [
        (
            load(path.with_name(path.name.replace("_noisy.", "_clean."))),
            room.order(f"sharpening-{path.stem}", load(path)),
            room.order(f"sharpening-{path.stem}", load(path), sharpen=50),
        )
        for _, path in files(room, "cc15", "*_noisy.*")
    ]

    def judge() -> Iterator[Figure]:
        steps, gains = [], []
        for truth, first, second in cases:
            pictures = truth, first.pixels, first.result, second.result
            clean, noisy, usual, sharp = (pixels.mean(axis=2) for pixels in pictures)
            steps.append(cross_steps(clean, usual, sharp))
            if (even := find_even(clean, noisy)).mean() > 0.005:
                gains.append((sharp - clean)[even].std() / (usual - clean)[even].std())
        before, after = (np.concatenate(rows) for rows in zip(*steps, strict=True))
        steeper = np.diff(after).max(axis=1) / np.diff(before).max(axis=1)
        beyond = np.maximum(after.max(1) - before.max(1), before.min(1) - after.min(1))
        yield Figure(f"times as steep, median of {len(after)} edges", np.median(steeper), 1.1)
        yield Figure("percent of overshoot, mean", 100 * beyond.mean(), most=3)
        yield Figure("percent that nine in ten stay under", 100 * np.quantile(beyond, 0.9), most=3)
        name = f"percent more noise in even areas, worst of {len(gains)} pictures"
        yield Figure(name, 100 * (max(gains) - 1), most=10)

    return judge
