"""Times the whole command on folders of JPEGs, and beside it that of the checkout OTHER."""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from filter_calls import Job, call_filter, write_noisy_picture

# The number of files, their width and height, and the device.
CASES = {"cpu": (8, 3000, 2000, "cpu"), "card": (96, 2736, 1824, "auto")}
# In a build's folder, now and in release 0.1.0.
COMMANDS = ["command/stillgrain", "plugin/command/stillgrain"]


@dataclass(frozen=True)
class Run:
    seconds: float
    core_seconds: float
    device: str
    jobs: int


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/gimp/folders [OTHER]", description=__doc__)
    add = parser.add_argument
    add("--build", type=Path, action="append", help=argparse.SUPPRESS)
    add(
        "--case",
        choices=CASES,
        default="cpu",
        help="8 files of 6 MP on the CPU, or 96 of 5 MP on the device auto (default: cpu)",
    )
    add("--runs", type=int, choices=range(1, 10), default=3, help="of each build (default: 3)")
    add("--jobs", default="auto", help="for this checkout's command (default: auto)")
    return parser.parse_args()


def count_core_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_command(build: Path, *words: str | Path) -> Run:
    command = next(build / name for name in COMMANDS if (build / name).exists())
    variables = os.environ | {"GIMP3_DIRECTORY": str(build / "gimp-profile")}
    start, core_start = time.monotonic(), count_core_seconds()
    report = json.loads(subprocess.check_output([command, *words, "--report=-"], env=variables))
    seconds, core_seconds = time.monotonic() - start, count_core_seconds() - core_start
    return Run(seconds, core_seconds, report["device-name"], report.get("jobs", 1))


def make_photos(build: Path, folder: Path, count: int, width: int, height: int) -> Path:
    """Baseline JPEGs, as a camera writes them."""
    small, large, photos = folder / "small.png", folder / "large.png", folder / "photos"
    write_noisy_picture(small)
    call_filter(Job(small, width, height, "copy"), 1, large)
    photos.mkdir()
    unchanged = ["--luminance=0", "--color=0", "--sigma=1", "--export-quality=90"]
    run_command(build, large, photos / "0.jpg", *unchanged)
    for number in range(1, count):
        shutil.copy(photos / "0.jpg", photos / f"{number}.jpg")
    return photos


def main() -> None:
    arguments = parse_arguments()
    count, width, height, device = CASES[arguments.case]
    runs: dict[Path, list[Run]] = {build: [] for build in arguments.build}
    ours = arguments.build[0]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        photos = make_photos(ours, folder, count, width, height)
        for number, build in enumerate(runs):  # GIMP's first start in a profile is slow
            run_command(build, folder / "small.png", folder / f"warm-{number}.png")
        for _ in range(arguments.runs):
            for build, series in runs.items():
                options = [f"--device={device}", *[f"--jobs={arguments.jobs}"] * (build == ours)]
                series.append(run_command(build, photos, folder / "clean", *options))
                shutil.rmtree(folder / "clean")

    print(f"{count} JPEGs of {width}x{height}, medians of {arguments.runs} runs")
    medians = {build: statistics.median(run.seconds for run in runs[build]) for build in runs}
    for build, series in runs.items():
        seconds, last = medians[build], series[-1]
        core_seconds = statistics.median(run.core_seconds for run in series)
        print(f"{build}: {last.device}, jobs: {last.jobs}")
        print(f"  {seconds:.2f} s, {count / seconds:.2f} files/s, {core_seconds:.1f} core-seconds")
        if build != ours:
            print(f"  This checkout is {seconds / medians[ours]:.2f} times as fast.")


if __name__ == "__main__":
    main()
