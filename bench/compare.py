"""Prints PSNR, kernel time and whole time for Stillgrain and its peers, as Markdown tables."""

import argparse
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from framework import Framework
from library import Engine, Pixels
from peers import Peer, peers_on
from pictures import CAMERA_SETS, GAUSSIAN_SETS, SIGMA, Pair, add_noise, load_set, mean_psnr

CAMERA_STRENGTH = 15  # where the search for a peer's best strength starts


@dataclass(frozen=True)
class Ours:
    engine: Engine
    method: str
    quality: str

    @property
    def name(self) -> str:
        return f"Stillgrain {self.method} {self.quality}"

    def psnr(self, pairs: list[Pair], sigma: float) -> float:
        settings = {"method": self.method, "quality": self.quality, "sigma": sigma}
        return mean_psnr(pairs, lambda pixels: self.engine.denoise(pixels, **settings)[0])

    def seconds(self, pixels: Pixels, sigma: float, runs: int) -> tuple[float, float]:
        settings = {"method": self.method, "quality": self.quality, "sigma": sigma}
        reports = [self.engine.denoise(pixels, **settings)[1] for _ in range(runs + 1)][1:]
        return (
            statistics.median(report.kernel_seconds for report in reports),
            statistics.median(report.denoise_seconds for report in reports),
        )


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row("", *cells)
    print_row(*["---"] * (len(cells) + 1))


def print_quality(
    ours: list[Ours], device: str, only: re.Pattern[str], folders: list[Path]
) -> None:
    sets = {folder.name: load_set(folder) for folder in folders}
    sigmas = {name: SIGMA if name in GAUSSIAN_SETS else 0 for name in sets}
    print_header(*(f"{name}, dB" for name in sets))
    print_row("Noisy input", *(f"{mean_psnr(pairs, lambda p: p):.2f}" for pairs in sets.values()))
    for entry in (entry for entry in ours if only.search(entry.name)):
        print_row(entry.name, *(f"{entry.psnr(sets[name], sigmas[name]):.2f}" for name in sets))
    for peer in (peer for peer in peers_on(device) if only.search(peer.name)):
        scores = (peer.best_psnr(sets[name], sigmas[name] or CAMERA_STRENGTH) for name in sets)
        print_row(peer.name, *(f"{score:.2f}" for score in scores))


def new_timing_picture(width: int, height: int, colors: int) -> Pixels:
    """Ripples that grow finer from one corner, with noise."""
    y, x = np.ogrid[:height, :width]
    ripples = np.sin((x % 750) ** 2 / 900 + (y % 500) ** 2 / 700)
    return add_noise((0.5 + 0.2 * np.dstack([ripples] * colors)).astype(np.float32), seed=0)


def print_speed(
    ours: list[Ours], device: str, only: re.Pattern[str], size: tuple[int, int], runs: int
) -> None:
    pictures = {
        "{}x{} RGB".format(*size): new_timing_picture(*size, 3),
        "1024x1024 grey": new_timing_picture(1024, 1024, 1),
    }
    print_header(*(f"{name}, {part}, ms" for name in pictures for part in ("kernels", "whole")))
    frameworks = [Framework(method, device) for method in ("adaptive", "dncnn")]
    entries: list[Ours | Peer | Framework] = [*ours, *peers_on(device), *frameworks]
    for entry in (entry for entry in entries if only.search(entry.name)):
        times = [entry.seconds(picture, SIGMA, runs) for picture in pictures.values()]
        print_row(entry.name, *(f"{1000 * seconds:.1f}" for both in times for seconds in both))


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("library", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    parser.add_argument("--data", type=Path, help="a folder of test sets, for PSNR")
    parser.add_argument("--size", type=int, nargs=2, default=(6000, 4000), metavar=("W", "H"))
    parser.add_argument("--runs", type=int, default=5, help="for each median; 0 times nothing")
    parser.add_argument("--only", type=re.compile, default="", help="a pattern for the rows' names")
    options = parser.parse_args()

    engine = Engine(options.library, options.device)
    try:
        name = engine.denoise(np.zeros((8, 8, 1), np.uint8))[1].device_name.decode()
    except RuntimeError as error:
        parser.error(str(error))
    device = "cpu" if name.startswith("CPU") else "cuda"
    ours = [
        Ours(engine, m, q)
        for m in ("adaptive", "bm3d", "nlm")
        for q in ("fast", "balanced", "best")
    ]
    ours.append(Ours(engine, "dncnn", "balanced"))
    print(name)

    if options.data:
        known = GAUSSIAN_SETS + CAMERA_SETS
        folders = [options.data / name for name in known if (options.data / name).is_dir()]
        if not folders:
            parser.error(f"{options.data} holds none of the folders {', '.join(known)}")
        print_quality(ours, device, options.only, folders)
    else:
        print("PSNR was skipped: it needs --data.")
    if options.runs > 0:
        print_speed(ours, device, options.only, tuple(options.size), options.runs)


if __name__ == "__main__":
    main()
