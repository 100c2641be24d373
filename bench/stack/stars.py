"""A star field that turns, and what becomes of its stars."""

from dataclasses import dataclass

import numpy as np
from library import Pixels
from scipy import optimize

SKY = 0.02
NOISE = 0.001  # of the sky in one frame
STAR_DEVIATION_PX = 1.1
REACH_PX = 5
SPACING_PX = 24


@dataclass(frozen=True)
class Field:
    frames: Pixels  # linear floats
    places: Pixels  # x and y in the first frame
    peaks: Pixels  # in units of NOISE


def render(size: tuple[int, int], places: Pixels, peaks: Pixels) -> Pixels:
    sky = np.full((size[1] + 4 * REACH_PX, size[0] + 4 * REACH_PX), SKY, np.float32)
    y, x = np.mgrid[-REACH_PX : REACH_PX + 1, -REACH_PX : REACH_PX + 1]
    for (across, down), peak in zip(places, peaks, strict=True):
        column, row = round(across), round(down)
        if -REACH_PX <= column < size[0] + REACH_PX and -REACH_PX <= row < size[1] + REACH_PX:
            squares = (x + column - across) ** 2 + (y + row - down) ** 2
            star = peak * NOISE * np.exp(-squares / (2 * STAR_DEVIATION_PX**2))
            sky[y + row + 2 * REACH_PX, x + column + 2 * REACH_PX] += star
    return sky[2 * REACH_PX : -2 * REACH_PX, 2 * REACH_PX : -2 * REACH_PX, None]


def simulate(size: tuple[int, int], count: int, degrees: float, seed: int) -> Field:
    """The sky turns about a pole beside the picture, by `degrees` in all. No two stars touch."""
    random = np.random.default_rng(seed)
    grid = np.mgrid[SPACING_PX : size[0] : SPACING_PX, SPACING_PX : size[1] : SPACING_PX]
    places = grid.reshape(2, -1).T + random.uniform(-6, 6, (grid[0].size, 2))
    peaks = np.minimum(0.7 / random.uniform(0, 1, len(places)) ** 1.2, 500)
    pole = np.array([-0.2 * size[0], 0.3 * size[1]])
    frames = []
    for angle in np.radians(np.linspace(0, degrees, count)):
        turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
        clean = render(size, (places - pole) @ turn + pole, peaks)
        noise = NOISE * np.sqrt(clean / SKY) * random.standard_normal(clean.shape, np.float32)
        frames.append(clean + noise)
    return Field(np.stack(frames).astype(np.float32), places, peaks)


def cut_out(picture: Pixels, place: Pixels) -> tuple[Pixels, Pixels, Pixels]:
    """The offsets from a star, and the values there above the sky, in units of NOISE."""
    column, row = np.round(place).astype(int)
    y, x = np.mgrid[row - REACH_PX : row + REACH_PX + 1, column - REACH_PX : column + REACH_PX + 1]
    return x - place[0], y - place[1], (picture[y, x, 0] - SKY) / NOISE


def measure_width(picture: Pixels, place: Pixels) -> float:
    """Of the Gaussian that fits best, over the true width."""
    x, y, values = cut_out(picture, place)

    def find_misses(terms: Pixels) -> Pixels:
        peak, across, down, deviation = terms
        squares = (x - across) ** 2 + (y - down) ** 2
        return np.ravel(peak * np.exp(-squares / (2 * deviation**2)) - values)

    fit = optimize.least_squares(find_misses, [values.max(), 0, 0, STAR_DEVIATION_PX])
    return float(abs(fit.x[3]) / STAR_DEVIATION_PX)


def measure_peak(picture: Pixels, place: Pixels) -> float:
    """With a star's own shape as the weights."""
    x, y, values = cut_out(picture, place)
    shape = np.exp(-(x**2 + y**2) / (2 * STAR_DEVIATION_PX**2))
    return float(np.sum(shape * values) / np.sum(shape**2))


def find_share_seen(picture: Pixels, places: Pixels) -> float:
    """A star is seen if it stands out more than all of the empty places between the stars do."""
    height, width = picture.shape[:2]
    half = SPACING_PX // 2
    gaps = np.mgrid[half : width - half : SPACING_PX, half : height - half : SPACING_PX]
    limit = max(measure_peak(picture, gap) for gap in gaps.reshape(2, -1).T)
    return float(np.mean([measure_peak(picture, place) > limit for place in places]))
