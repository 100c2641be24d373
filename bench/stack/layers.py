"""Times Merge Frames on large layers in real GIMP, and watches the plug-in's memory.

It needs only NumPy, so that it also runs from bench/gimp/pack's archive.
"""

import argparse
import os
import shlex
import statistics
import struct
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from filter_calls import POLL_SECONDS, plug_in_peak_bytes

WAVES = 16
WAVELENGTHS_PX = (100, 3000)
BANDS = 24
BAND_STEPS = 128
EDGE_STEPS = 16
MOST_SHIFT = 0.03  # of each side
MOST_TURN_DEGREES = 1.0
SIGMA = 10
STRIP_ROWS = 64


def tiff_header(width: int, height: int) -> bytes:
    """For RGB bytes that follow it."""
    start = 128
    tags = {256: width, 257: height, 258: 8, 259: 1, 262: 2, 273: start, 277: 3}
    tags[279] = 3 * width * height
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return (struct.pack("<2sHIH", b"II", 42, 8, len(tags)) + entries).ljust(start, b"\0")


def write_frame(folder: Path, width: int, height: int, index: int) -> None:
    """The scene is a map of hills, in coloured bands. The hills are a sum of waves, which one
    product of matrices gives at any shift and turn."""
    scene, shot = np.random.default_rng(0), np.random.default_rng(index + 1)
    lengths = np.geomspace(*WAVELENGTHS_PX, WAVES)
    waves = 2 * np.pi / lengths * np.exp(2j * np.pi * scene.random(WAVES))
    bands = scene.uniform(40, 215, (BANDS, 3)).repeat(BAND_STEPS, axis=0)
    palette = np.mean([np.roll(bands, step, axis=0) for step in range(EDGE_STEPS)], axis=0)
    heights = np.sqrt(lengths) / np.sqrt(lengths).sum() * (len(palette) / 2 - 1)
    dx, dy = shot.uniform(-MOST_SHIFT, MOST_SHIFT, 2) * (width, height)
    phases = 2 * np.pi * scene.random(WAVES) + waves.real * dx + waves.imag * dy
    waves *= np.exp(1j * np.radians(shot.uniform(-MOST_TURN_DEGREES, MOST_TURN_DEGREES)))
    down = heights * np.exp(1j * (np.outer(np.arange(height) - height / 2, waves.imag) + phases))
    across = np.exp(1j * np.outer(waves.real, np.arange(width) - width / 2))
    rows = np.hstack([down.real, -down.imag]).astype(np.float32)
    columns = np.vstack([across.real, across.imag]).astype(np.float32)
    with (folder / f"{index}.tif").open("wb") as file:
        file.write(tiff_header(width, height))
        for top in range(0, height, STRIP_ROWS):
            steps = rows[top : top + STRIP_ROWS] @ columns + len(palette) / 2
            strip = palette.astype(np.float32).take(steps.astype(int), axis=0)
            strip += SIGMA * shot.standard_normal(strip.shape, np.float32)
            file.write(strip.clip(0, 255).astype(np.uint8).tobytes())


def measure(folder: Path, count: int, options: argparse.Namespace) -> None:
    program = Path(__file__).with_name("layers.scm").read_text()
    batch = ["-idf", "--batch-interpreter=plug-in-script-fu-eval", "--batch", program, "--quit"]
    variables = {
        "SG_FOLDER": str(folder),
        "SG_FRAMES": str(count),
        "SG_DEVICE": options.device,
        "SG_COUNT": str(options.runs),
    }
    peak = 0
    with subprocess.Popen([*shlex.split(options.gimp), *batch], env=os.environ | variables) as gimp:
        while options.memory and gimp.poll() is None:
            peak = max(peak, plug_in_peak_bytes(gimp.pid))
            time.sleep(POLL_SECONDS)
    if gimp.returncode != 0:
        raise SystemExit("GIMP failed.")
    seconds = defaultdict(list)
    for line in (folder / "calls").read_text().splitlines():
        name, microseconds = line.split("\t")
        seconds[name].append(int(microseconds) / 1e6)
    floor = statistics.median(seconds["Only reading"])
    for name, values in seconds.items():
        median = statistics.median(values)
        print(f"{count} frames, {name}: {median:.2f} s ({median / floor:.2f}), of {values}")
    if options.memory:
        print(f"{count} frames: the plug-in's peak is {peak / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, nargs=2, default=[6000, 4000])
    parser.add_argument("--frames", type=int, nargs="+", default=[8])
    parser.add_argument("--device", default="auto")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--memory", action="store_true", help="watch it, which costs time")
    parser.add_argument("--folder", type=Path, help="keeps the frames from run to run")
    parser.add_argument("--gimp", default="gimp-console", help="the command that starts GIMP")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        if not (folder / f"{max(options.frames) - 1}.tif").exists():
            write = partial(write_frame, folder, *options.size)
            with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
                list(pool.map(write, range(max(options.frames))))
        for count in options.frames if options.runs > 0 else []:
            measure(folder, count, options)


if __name__ == "__main__":
    main()
