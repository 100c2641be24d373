"""Measures merging on simulated bursts, beside OpenCV, and on a star field."""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import bursts
import cv2
import numpy as np
import peer
import stacker
import stars
from library import Engine, Pixels
from pictures import load, psnr, to_float

PEERS = {"OpenCV": 0, "OpenCV on a pyramid": 2}  # and their halvings
Figures = dict[str, list[float]]


def timed(work: Callable[[], Pixels]) -> tuple[Pixels, float]:
    """In processor time, so that neither gains by more cores."""
    start = time.process_time()
    return work(), time.process_time() - start


def measure_burst(engine: Engine, burst: bursts.Burst, figures: Figures) -> None:
    def denoise(pixels: Pixels) -> Pixels:
        return bursts.to_bytes(to_float(engine.denoise(pixels)[0]))

    def gain(other: Pixels, where: Pixels | slice = slice(None)) -> float:
        return psnr(ours[where], burst.truth[where]) - psnr(other[where], burst.truth[where])

    ours, seconds = timed(lambda: stacker.merge(engine, burst.frames)[0])
    single, filter_seconds = timed(lambda: denoise(burst.frames[0]))
    figures["PSNR, dB"].append(psnr(ours, burst.truth))
    figures["still parts over the ideal mean, dB"].append(gain(denoise(burst.ideal), burst.still))
    figures["the path over one frame, dB"].append(gain(single, burst.path))
    figures["all over one frame, dB"].append(gain(single))
    figures["Stillgrain, s"].append(seconds)
    figures["the filter alone, s"].append(filter_seconds)
    for name, halvings in PEERS.items():
        median, merge_seconds = timed(partial(peer.merge, burst.frames, halvings))
        result, denoise_seconds = timed(partial(denoise, median))
        figures[f"all over {name}, dB"].append(gain(result))
        figures[f"still parts over {name}, dB"].append(gain(result, burst.still))
        figures[f"{name} and the filter, s"].append(merge_seconds + denoise_seconds)


def measure_bursts(engine: Engine, paths: list[Path], noise: str) -> None:
    figures: Figures = defaultdict(list)
    for seed, path in enumerate(paths):
        clean, subject = to_float(load(path)), to_float(load(paths[seed - 1]))
        measure_burst(engine, bursts.simulate(clean, subject, bursts.NOISES[noise], seed), figures)
    print(f"\n{len(paths)} bursts with {noise} noise{'mean':>24}  least   most")
    for name, values in figures.items():
        print(f"{name:44}{np.mean(values):7.3f}{min(values):7.2f}{max(values):7.2f}")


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
    options = parser.parse_args()
    engine = Engine(options.library, options.device)
    cv2.setNumThreads(1)
    for noise in options.noise:
        measure_bursts(engine, sorted(options.photos.iterdir())[:: options.every], noise)
    measure_stars(engine)


if __name__ == "__main__":
    main()
