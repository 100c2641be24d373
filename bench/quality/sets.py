"""The public test sets: the mean PSNR of each, and its worst picture."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
from darkroom import Darkroom, Order, Trial, Verdict
from library import Pixels
from measures import Figure, decibels
from pictures import SIGMA, add_noise, load

MOST_DECIBELS = 60  # or one untouched picture would decide a mean


def score(pixels: Pixels, clean: Pixels, order: Order) -> float:
    white = 1 if order.pixels.dtype == np.float32 else 255
    return min(decibels(pixels.clip(0, white) * (255 / white), clean), MOST_DECIBELS)


def summarize(cases: list[tuple[Order, Pixels]]) -> Verdict:
    def judge() -> Iterator[Figure]:
        scores = {order.name: score(order.result, clean, order) for order, clean in cases}
        gains = {o.name: scores[o.name] - score(o.pixels, clean, o) for o, clean in cases}
        worst = min(gains, key=gains.__getitem__)
        yield Figure(f"dB, mean of {len(cases)}", fmean(scores.values()))
        yield Figure(f"dB in {worst}, which gains least ({gains[worst]:+.2f})", scores[worst])

    return judge


def files(room: Darkroom, folder: str, pattern: str) -> list[tuple[int, Path]]:
    return list(enumerate(sorted((room.data / folder).glob(pattern))))[:: room.every]


def real_noise(folder: str) -> Trial:
    return lambda room: summarize(
        [
            (
                room.order(f"{folder}-{path.stem}", load(path)),
                load(path.with_name(path.name.replace("_noisy.", "_clean."))),
            )
            for _, path in files(room, folder, "*_noisy.*")
        ]
    )


def told_noise(folder: str) -> Trial:
    def trial(room: Darkroom) -> Verdict:
        cases = []
        for seed, path in files(room, folder, "*.png"):
            clean = load(path)
            order = room.order(f"{folder}-{path.stem}", add_noise(clean, seed), sigma=SIGMA)
            cases.append((order, clean))
        return summarize(cases)

    return trial


def no_noise(room: Darkroom) -> Verdict:
    paths = [path for _, path in files(room, "cbsd68", "*.png")]
    orders = [room.order(f"clean-{path.stem}", load(path)) for path in paths]
    return summarize([(order, order.pixels) for order in orders])


SETS: dict[str, Trial] = {
    **{folder: real_noise(folder) for folder in ("sidd40", "cc15", "polyu20", "fmdd12")},
    **{folder: told_noise(folder) for folder in ("set12", "cbsd68")},
    "clean": no_noise,
}
