"""Times one job in a new process: start, measuring, transfers and all."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from library import Engine


def command_for(library: Path, device: str, size: tuple[int, int], method: str) -> list[str]:
    return [sys.executable, "-B", __file__, str(library), device, *map(str, size), method]


def time_new_process(library: Path, device: str, size: tuple[int, int]) -> tuple[float, str]:
    """Returns the seconds and the device's name."""
    command = command_for(library, device, size, "adaptive")
    variables = os.environ | {"CUDA_DEVICE_MAX_CONNECTIONS": "2"}  # as the plug-in sets it
    seconds, name = subprocess.check_output(command, env=variables, text=True).split(maxsplit=1)
    return float(seconds), name.strip()


def main(library: str, device: str, width: str, height: str, method: str) -> None:
    pixels = np.random.default_rng(0).integers(110, 140, (int(height), int(width), 3), np.uint8)
    report = Engine(Path(library), device).denoise(pixels, method=method)[1]
    print(report.measure_seconds + report.denoise_seconds, report.device_name.decode())


if __name__ == "__main__":
    main(*sys.argv[1:])
