"""Measures merging on simulated bursts, beside OpenCV, and on a star field."""

import argparse
import os
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import bursts
import cv2
import numpy as np
import peer
import stacker
import stars
from library import Engine, Pixels
from pictures import load, psnr, to_float

PEERS = {
    "OpenCV": peer.Recipe(),
    "OpenCV run to the end": peer.Recipe(most_steps=100, least_gain=1e-6),
    "OpenCV on a pyramid": peer.Recipe(halvings=2),
}
Figures = dict[str, float]


def timed(work: Callable[[], Pixels]) -> tuple[Pixels, float]:
    start = time.process_time()
    return work(), time.process_time() - start


@cache
def start_engine(library: Path, device: str) -> Engine:
    """Holds the process to one core, so that neither side gains by more."""
    cores = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, [cores[os.getpid() % len(cores)]])
    cv2.setNumThreads(1)
    return Engine(library, device)


def measure_burst(engine: Engine, burst: bursts.Burst) -> Figures:
    def denoise(pixels: Pixels) -> Pixels:
        return bursts.to_bytes(to_float(engine.denoise(pixels)[0]))

    def gain(other: Pixels, where: Pixels | slice = slice(None)) -> float:
        return psnr(ours[where], burst.truth[where]) - psnr(other[where], burst.truth[where])

    ideal = denoise(burst.ideal)
    ours, seconds = timed(lambda: stacker.merge(engine, burst.frames)[0])
    single, filter_seconds = timed(lambda: denoise(burst.frames[0]))
    figures = {
        "PSNR, dB": psnr(ours, burst.truth),
        "still parts over the ideal mean, dB": gain(ideal, burst.still),
        "the path over one frame, dB": gain(single, burst.path),
        "all over one frame, dB": gain(single),
        "Stillgrain, s": seconds,
        "the filter alone, s": filter_seconds,
    }
    for name, recipe in PEERS.items():
        median, merge_seconds = timed(partial(peer.merge, burst.frames, recipe))
        result, denoise_seconds = timed(partial(denoise, median))
        figures[f"all over {name}, dB"] = gain(result)
        figures[f"still parts over {name}, dB"] = gain(result, burst.still)
        figures[f"{name} and the filter, s"] = merge_seconds + denoise_seconds
    return figures


def measure_photo(options: argparse.Namespace, paths: list[Path], noise: str, seed: int) -> Figures:
    """The moving subject is cut from the photo before it."""
    clean, subject = to_float(load(paths[seed])), to_float(load(paths[seed - 1]))
    burst = bursts.simulate(clean, subject, bursts.NOISES[noise], seed)
    return measure_burst(start_engine(options.library, options.device), burst)


def measure_bursts(options: argparse.Namespace, noise: str) -> None:
    paths = sorted(options.photos.iterdir())[:: options.every]
    with ProcessPoolExecutor(options.jobs) as pool:
        rows = list(pool.map(partial(measure_photo, options, paths, noise), range(len(paths))))
    print(f"\n{f'{len(paths)} bursts with {noise} noise':48}   mean  least   most")
    for name in rows[0]:
        values = [row[name] for row in rows]
        print(f"{name:48}{np.mean(values):7.3f}{min(values):7.2f}{max(values):7.2f}", flush=True)


def measure_stars(engine: Engine) -> None:
    size = (800, 600)
    field = stars.simulate(size, count=16, degrees=2, seed=0)
    is_inside = np.all(field.places < np.array(size) - stars.SPACING_PX / 2, axis=1)
    bright = field.places[is_inside & (field.peaks > 8)]
    faint = field.places[is_inside & (field.peaks < 1.2)]
    print(f"\n{len(bright)} bright stars' width, and the share that is seen of {len(faint)} faint")
    for name, picture in {
        "one frame": field.frames[0],
        "the filter on it": engine.denoise(field.frames[0], True)[0],
        "16 frames merged": stacker.merge(engine, field.frames, is_linear=True)[0],
    }.items():
        width = np.mean([stars.measure_width(picture, place) for place in bright])
        print(f"{name:20}{width:7.3f}{stars.find_share_seen(picture, faint):7.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="libstillgrain-bench.so")
    parser.add_argument("photos", type=Path, help="a folder of clean colour photos, such as cbsd68")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--every", type=int, default=1, help="take only every so many photos")
    parser.add_argument("--noise", choices=bursts.NOISES, nargs="+", default=list(bursts.NOISES))
    parser.add_argument("--jobs", type=int, default=1, help="measure so many bursts at a time")
    options = parser.parse_args()
    for noise in options.noise:
        measure_bursts(options, noise)
    measure_stars(start_engine(options.library, options.device))


if __name__ == "__main__":
    main()
