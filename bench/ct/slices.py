"""Measures the reconstruction beside ASTRA and scikit-image."""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from library import Engine as Denoiser
from reconstructor import Engine
from rivals import astra_sart, run_astra, run_skimage, step_astra
from scans import VIEWS, WATER, Scan, angles_of, scan_of
from skimage.transform import iradon

FEW_VIEWS = 60
MOST_SART_PASSES = 40
LONG_MS = 5000
# Each of ASTRA's iterative algorithms, and the counts among which its best is sought.
ASTRA_COUNTS = {
    "SIRT_CUDA": (150, 200, 300, 400),
    "SART_CUDA": (90, 135, 180, 270, 360, 540, 720),
    "CGLS_CUDA": (6, 8, 10, 12, 14, 17, 20, 25),
}
# Ours, from the quickest on. Like the peers, they are told the axis and the kind of values.
PLAIN = {"luminance": 0, "center": 256, "values": "attenuation"}
OUR_SETTINGS = (
    {**PLAIN, "iterations": 1, "subsets": 20},
    {**PLAIN, "iterations": 1},
    PLAIN,
    {**PLAIN, "luminance": 100, "iterations": 1, "quality": "fast"},
)


def milliseconds(work: Callable[[], object], runs: int = 7) -> float:
    """The median, after one run to warm up. Work that takes long runs only once."""
    times: list[float] = []
    while len(times) <= runs and sum(times) < LONG_MS:
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:] or times)


def low_dose(engine: Engine, scans: list[Scan]) -> None:
    rows = []
    shifts: dict[str, list[float]] = {"filtered": [], "default": []}
    for scan in scans:
        plain = engine.reconstruct(scan.noisy, luminance=0)
        result = engine.reconstruct(scan.noisy)
        filtered = iradon(scan.noisy.T, angles_of(scan.noisy))
        rows.append([scan.error(one) for one in (filtered, plain, result)])
        shifts["filtered"] += scan.organ_shifts(filtered)
        shifts["default"] += scan.organ_shifts(result)
    errors = np.array(rows)
    gains = errors[:, 0] / errors[:, 2]
    print("Low dose, in HU: filtered {:.1f}, plain {:.1f}, default {:.1f}".format(*errors.mean(0)))
    print(f"  {errors[:, 0].mean() / errors[:, 2].mean():.2f} times smaller", end=", ")
    print(f"from {gains.min():.2f} to {gains.max():.2f} on single slices")
    for name, values in shifts.items():
        moves = np.abs(values)
        print(f"  {name}: the means of {len(moves)} organs move by {moves.mean():.1f}", end=", ")
        print(f"{(moves >= 5).sum()} by 5 or more, and at most by {moves.max():.1f}")


def finished_slices(engine: Engine, scans: list[Scan]) -> None:
    """The filter by itself, on signed 16 bits as a batch hands them over."""
    denoiser, zero = Denoiser(engine.path.parents[1] / "libstillgrain-bench.so", "auto"), 31768
    rows = []
    for scan in scans:
        filtered = iradon(scan.noisy.T, angles_of(scan.noisy))
        stored = np.rint(filtered * 1000 / WATER + zero).astype(np.uint16)[..., None]
        results = [stored, *(denoiser.denoise(stored, method=m)[0] for m in ("nlm", "adaptive"))]
        rows.append([scan.error((one[..., 0] - float(zero)) * WATER / 1000) for one in results])
    print("Finished slices, in HU: {:.1f}, NLM {:.1f}, default {:.1f}".format(*np.mean(rows, 0)))


def few_views(engine: Engine, scans: list[Scan]) -> None:
    def judge(scan: Scan, kind: str, order: str) -> list[float]:
        sinogram = getattr(scan, kind)[:: VIEWS // FEW_VIEWS]
        best, passes = np.inf, [FEW_VIEWS] * MOST_SART_PASSES
        for result in step_astra(astra_sart(), sinogram, passes, ProjectionOrder=order):
            if (error := scan.error(result)) > 1.02 * best:
                break
            best = min(best, error)
        ours = (engine.reconstruct(sinogram, luminance=luminance) for luminance in (0, 100))
        return [best, *map(scan.error, ours)]

    # Each with the order of views that serves ASTRA better.
    for kind, order in ("exact", "sequential"), ("noisy", "random"):
        errors = np.array([judge(scan, kind, order) for scan in scans])
        print(f"{FEW_VIEWS} {kind} views, in HU:", end=" ")
        print("ASTRA's SART {:.1f}, plain {:.1f}, default {:.1f}".format(*errors.mean(0)), end="; ")
        print(f"the default wins on {(errors[:, 2] < errors[:, 0]).sum()} of {len(scans)}")


def match(engine: Engine, scan: Scan, peer: str, goal: float, peer_time: float) -> None:
    print(f"{peer}: {goal:.1f} HU in {peer_time:.1f} ms")
    for settings in OUR_SETTINGS:
        ours = partial(engine.reconstruct, scan.noisy, **settings)
        if (error := scan.error(ours())) <= goal:
            own_time = milliseconds(ours)
            print(f"  ours: {error:.1f} HU in {own_time:.1f} ms", end=", ")
            print(f"{peer_time / own_time:.1f} times as fast, with {settings}")
            return
    print("  ours does not reach that")


def against_astra(engine: Engine, scans: list[Scan]) -> None:
    scan = scans[0]
    for name, counts in ASTRA_COUNTS.items():
        peer = partial(run_astra, name, scan.noisy)
        error, count = min((scan.error(peer(count)), count) for count in counts)
        match(engine, scan, f"{name}, {count} steps", error, milliseconds(partial(peer, count), 3))
    for window in "ram-lak", "hann":
        filtered = partial(run_astra, "FBP_CUDA", scan.noisy, 1, FilterType=window)
        match(engine, scan, f"FBP_CUDA, {window}", scan.error(filtered()), milliseconds(filtered))


def against_skimage(engine: Engine, scans: list[Scan]) -> None:
    scan, start = scans[0], time.perf_counter()
    error, seconds = min(
        (scan.error(result), time.perf_counter() - start) for result in run_skimage(scan.noisy, 4)
    )
    match(engine, scan, "scikit-image's SART", error, 1000 * seconds)


def speed(engine: Engine, scans: list[Scan]) -> None:
    small = scans[0].noisy
    large = np.kron(scans[0].exact, np.ones((4, 4), np.float32))
    for sinogram, iterations in (small, 100), (large, 10):
        views, width = sinogram.shape
        work = partial(
            engine.reconstruct, sinogram, luminance=0, subsets=128, iterations=iterations
        )
        total = milliseconds(work, 3)
        each = total * 1e9 / (iterations * views * width**2)
        print(f"{width} by {width} from {views} views, {iterations} iterations: {total:.1f} ms,")
        print(f"  {each:.2f} ps a pixel and view, in {engine.report.device_bytes / 1e6:.0f} MB")
        total = milliseconds(partial(engine.reconstruct, sinogram), 1)
        print(f"  with nothing set: {total:.0f} ms, in {engine.report.device_bytes / 1e6:.0f} MB")


PARTS = {
    "low-dose": low_dose,
    "finished-slices": finished_slices,
    "few-views": few_views,
    "speed": speed,
    "astra": against_astra,
    "skimage": against_skimage,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("data", type=Path, help="a folder of slice-*.png, in HU plus 1024")
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--slices", type=int, help="only the first so many")
    arguments = parser.parse_args()

    engine = Engine(arguments.library, arguments.device, arguments.threads)
    cache = arguments.library.parent / "sinograms"
    paths = sorted(arguments.data.glob("slice-*.png"))[: arguments.slices]
    scans = [scan_of(path, cache) for path in paths]
    for part in arguments.parts:
        PARTS[part](engine, scans)
    print("On", engine.report.text.decode())


if __name__ == "__main__":
    main()
