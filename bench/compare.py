"""Prints PSNR, kernel time and whole time for Stillgrain and its peers, as Markdown tables."""

import argparse
import json
import os
import re
import subprocess
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from cold_start import time_new_process
from contender import CORES, Contender, Seconds, list_launches
from framework import frameworks_on
from library import Engine, Pixels
from limits import LIMITS, measure_limits
from ours import Ours, all_of_ours
from peers import bm3d_peers, nlm_peers
from pictures import CAMERA_SETS, GAUSSIAN_SETS, SIGMA, add_noise, load_set, mean_psnr

MAIN_KERNEL_PERCENT = 5


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row("", *cells)
    print_row(*["---"] * (len(cells) + 1))


def open_cuda(library: Path) -> list[Engine]:
    """With the kernels that every NVIDIA card runs. Empty if CUDA does not work here."""
    os.environ["STILLGRAIN_COMMON_KERNELS"] = "1"
    engine = Engine(library, "cuda")
    try:
        engine.denoise(np.zeros((8, 8, 1), np.uint8))
    except RuntimeError:
        return []
    return [engine]


def find_rivals(device: str, library: Path) -> dict[str, list[Contender]]:
    """The peers that each of our entries is held against."""
    if device == "vulkan":
        return {
            entry.name: [replace(entry, suffix=" on CUDA")]
            for cuda in open_cuda(library)
            for entry in all_of_ours(cuda)
        }
    searches = zip(("fast", "balanced", "best"), bm3d_peers(device), strict=True)
    return {
        **{f"Stillgrain bm3d {quality}": [peer] for quality, peer in searches},
        "Stillgrain nlm balanced": [*nlm_peers(device)],
        "Stillgrain adaptive balanced": [*frameworks_on(device, "adaptive")],
        "Stillgrain dncnn balanced": [*frameworks_on(device, "dncnn")],
    }


def measure_quality(entries: list[Contender], folders: list[Path]) -> dict[str, dict[str, float]]:
    sets = {folder.name: load_set(folder) for folder in folders}
    results: dict[str, dict[str, float]] = {}
    print_header(*(f"{name}, dB" for name in sets))
    print_row("Noisy input", *(f"{mean_psnr(pairs, lambda p: p):.2f}" for pairs in sets.values()))
    for entry in entries:
        for name, pairs in sets.items():
            if psnr := entry.psnr(pairs, SIGMA if name in GAUSSIAN_SETS else 0):
                results.setdefault(entry.name, {})[name] = psnr
        if entry.name in results:
            print_row(entry.name, *(f"{psnr:.2f}" for psnr in results[entry.name].values()))
    return results


def new_timing_picture(width: int, height: int, colors: int) -> Pixels:
    """Ripples that grow finer from one corner, with noise."""
    y, x = np.ogrid[:height, :width]
    ripples = np.sin((x % 750) ** 2 / 900 + (y % 500) ** 2 / 700)
    return add_noise((0.5 + 0.2 * np.dstack([ripples] * colors)).astype(np.float32), seed=0)


def measure_speed(
    entries: list[Contender], pictures: dict[str, Pixels], runs: int
) -> dict[str, list[Seconds]]:
    results = {}
    print_header(*(f"{name}, {part}, ms" for name in pictures for part in Seconds._fields))
    for entry in entries:
        times = results[entry.name] = [entry.seconds(p, SIGMA, runs) for p in pictures.values()]
        print_row(entry.name, *(f"{1000 * seconds:.2f}" for both in times for seconds in both))
    return results


def print_ratios(
    times: dict[str, list[Seconds]], rivals: dict[str, list[Contender]], pictures: list[str]
) -> None:
    print_header(*(f"{name}: its fastest peer's time over ours" for name in pictures))
    for name, peers in rivals.items():
        theirs = [times[peer.name] for peer in peers if peer.name in times]
        if name in times and theirs:
            fastest = np.min(theirs, axis=0)[:, 0]
            print_row(name, *(f"{ratio:.2f}" for ratio in fastest / np.array(times[name])[:, 0]))


def print_kernels(ours: list[Ours], picture: Pixels) -> None:
    print_header("Longest launch, ms", "Kernels, ms")
    for entry in ours:
        launches = list_launches(partial(entry.denoise, picture, SIGMA))
        totals: dict[str, float] = defaultdict(float)
        for kernel, seconds in launches:
            totals[kernel.removeprefix("sg_")] += 1000 * seconds
        ranked = sorted(totals.items(), key=lambda total: -total[1])
        print_row(
            entry.name,
            f"{1000 * max(launch.seconds for launch in launches):.2f}",
            ", ".join(f"{kernel} {time:.2f}" for kernel, time in ranked),
        )


def print_limits(library: Path, ours: list[Ours]) -> None:
    print_header("Time, %", *(f"{name}, %" for name in LIMITS))
    for method in dict.fromkeys(entry.method for entry in ours):
        for kernel, shares in measure_limits(library, method).items():
            if shares[0] >= MAIN_KERNEL_PERCENT:
                print_row(f"{method}, {kernel.removeprefix('sg_')}", *(f"{s:.0f}" for s in shares))


def print_scaling(library: Path, ours: list[Ours], picture: Pixels, runs: int) -> None:
    counts = [count for count in (1, CORES // 2, CORES) if count > 0]
    print_header("1 thread, ms", *(f"{count} threads, speed per thread" for count in counts[1:]))
    for entry in ours:
        engines = (Engine(library, "cpu", count) for count in counts)
        variants = (Ours(engine, entry.method, entry.quality) for engine in engines)
        times = [variant.seconds(picture, SIGMA, runs).kernels for variant in variants]
        shares = (times[0] / (count * time) for count, time in zip(counts, times, strict=True))
        print_row(entry.name, f"{1000 * times[0]:.0f}", *[f"{share:.2f}" for share in shares][1:])


def print_instruction_sets(library: Path, ours: list[Ours], picture: Pixels, runs: int) -> None:
    engine = Engine(library, "cpu", CORES)
    print_header(*(f"{entry.name}, ms" for entry in ours))
    for _ in engine.each_instruction_set():
        variants = (replace(entry, engine=engine) for entry in ours)
        times = [variant.seconds(picture, SIGMA, runs).kernels for variant in variants]
        name = engine.denoise(picture[:8, :8])[1].device_name.decode()
        print_row(name, *(f"{1000 * time:.0f}" for time in times))


def print_small_jobs(library: Path, card: str, runs: int) -> None:
    print_header("cpu, ms", f"{card}, ms", "auto takes")
    for width in (600, 900, 1200, 1500, 3000):
        size = (width, width * 2 // 3)
        times = (
            np.median([time_new_process(library, device, size)[0] for _ in range(runs)])
            for device in ("cpu", card)
        )
        choice = time_new_process(library, "auto", size)[1]
        print_row("{}x{}".format(*size), *(f"{1000 * seconds:.0f}" for seconds in times), choice)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    add = parser.add_argument
    add("library", type=Path, help=argparse.SUPPRESS)
    add("--device", default="cuda", help="cuda (the default), cuda:N, vulkan, vulkan:N or cpu")
    add("--data", type=Path, help="a folder of test sets, for PSNR")
    add("--size", type=int, nargs=2, default=(6000, 4000), metavar=("W", "H"))
    add("--no-grey", action="store_true", help="times the RGB picture alone")
    add("--runs", type=int, default=5, help="for each median; 0 times nothing")
    add("--only", type=re.compile, default="", help="a pattern for the rows' names")
    add("--kernels", action="store_true", help="also gives our time on the GPU by kernel")
    add("--limits", action="store_true", help="gives only our kernels' load on the card; needs ncu")
    add("--scaling", action="store_true", help="times only our gain from more threads")
    add("--instruction-sets", action="store_true", help="times only our CPU kernels, with each")
    add("--small-jobs", action="store_true", help="times only new processes on each device")
    add("--json", type=Path, help="keeps the figures there, for chart.py")
    options = parser.parse_args()
    if options.data:
        known = GAUSSIAN_SETS + CAMERA_SETS
        options.sets = [options.data / name for name in known if (options.data / name).is_dir()]
        if not options.sets:
            parser.error(f"{options.data} holds none of the folders {', '.join(known)}")
    return options


def main() -> None:
    options = parse_options()
    if options.small_jobs:  # before this process wakes the card, which would spare the others that
        print_small_jobs(options.library, options.device, options.runs)
        return

    engine = Engine(options.library, options.device)
    try:
        name = engine.denoise(np.zeros((8, 8, 1), np.uint8))[1].device_name.decode()
    except RuntimeError as error:
        raise SystemExit(f"{error} --device cpu measures the CPU.") from None
    print(name)

    ours = [entry for entry in all_of_ours(engine) if options.only.search(entry.name)]
    if options.limits:
        print_limits(options.library, ours)
        return

    rivals = find_rivals(engine.device.partition(":")[0], options.library)
    peers = [peer for some in rivals.values() for peer in some if options.only.search(peer.name)]
    rgb = new_timing_picture(options.size[0], options.size[1], 3)
    pictures = {"{}x{} RGB".format(*options.size): rgb}
    if not options.no_grey:
        pictures["1024x1024 grey"] = new_timing_picture(1024, 1024, 1)
    if options.scaling or options.instruction_sets:
        print_table = print_scaling if options.scaling else print_instruction_sets
        print_table(options.library, ours, rgb, options.runs)
        return

    psnr = measure_quality([*ours, *peers], options.sets) if options.data else {}
    times = measure_speed([*ours, *peers], pictures, options.runs) if options.runs > 0 else {}
    if times:
        print_ratios(times, rivals, list(pictures))
    if options.kernels and engine.device.startswith("vulkan"):  # which PyTorch's profiler misses
        side = round((options.size[0] * options.size[1]) ** 0.5)
        subprocess.check_call(
            [options.library.with_name("bench-kernels"), engine.device, str(side)]
        )
    elif options.kernels:
        print_kernels(ours, rgb)
    if options.json:
        options.json.write_text(json.dumps({"device": name, "psnr": psnr, "seconds": times}))


if __name__ == "__main__":
    main()
