"""Times Merge Frames on large layers in real GIMP, and watches the plug-in's memory."""

import argparse
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import bursts
import cv2
import numpy as np
from filter_calls import POLL_SECONDS, plug_in_peak_bytes
from library import Pixels

PIECE_PX = 320
SIGMA = 10
WRITERS = 8


def make_mosaic(photos: Path, size: tuple[int, int]) -> Pixels:
    random = np.random.default_rng(0)
    pieces = [cv2.imread(str(path))[:PIECE_PX, :PIECE_PX] for path in sorted(photos.iterdir())]
    columns, rows = (side // PIECE_PX + 1 for side in size)
    choices = random.integers(len(pieces), size=(rows, columns))
    return np.vstack([np.hstack([pieces[index] for index in row]) for row in choices])


def write_frame(folder: Path, scene: Pixels, index: int) -> None:
    size = scene.shape[1], scene.shape[0]
    matrix = bursts.shake(size, np.random.default_rng(index))[:2]
    frame = cv2.warpAffine(scene, matrix, size, None, cv2.INTER_CUBIC, cv2.BORDER_REFLECT)
    noise = np.empty((size[1], size[0] * 3), np.int16)
    cv2.setRNGSeed(index + 1)
    cv2.randn(noise, np.array(0.0), np.array(float(SIGMA)))
    frame = cv2.add(frame, noise.reshape(frame.shape), dtype=cv2.CV_8U)
    cv2.imwrite(str(folder / f"{index}.tif"), frame, [cv2.IMWRITE_TIFF_COMPRESSION, 1])


def write_frames(folder: Path, scene: Pixels, count: int) -> None:
    with ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(partial(write_frame, folder, scene), range(count)))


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
    parser.add_argument("photos", type=Path, help="a folder of photos to make a mosaic of")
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
            write_frames(folder, make_mosaic(options.photos, options.size), max(options.frames))
        for count in options.frames if options.runs > 0 else []:
            measure(folder, count, options)


if __name__ == "__main__":
    main()
