"""Calls the filter in headless GIMP, and watches the plug-in's memory from outside.

Uses the `gimp-console` on PATH, whose profile must hold the plug-in.
"""

import os
import random
import struct
import subprocess
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

POLL_SECONDS = 0.02  # well under the life of the shortest call


@dataclass(frozen=True)
class Job:
    """An RGB picture, tiled up from `photo` and denoised with automatic settings."""

    photo: Path
    width: int
    height: int
    method: str  # or "copy", for the plug-in of copy.c
    device: str = "auto"
    bits: int = 8  # of a sample: 8, 16, or 32 for float


@dataclass(frozen=True)
class Call:
    """One call, which is one new plug-in process."""

    whole_seconds: float  # as the calling script sees it, with the process's start and end
    inner_seconds: float  # as the plug-in reports it
    device: str
    device_note: str
    luminance_noise: float
    color_noise: float


def write_noisy_picture(path: Path, size: int = 500) -> None:
    """Writes a PNG of coloured blocks with seeded noise of deviation 8."""
    noise = random.Random(1)
    rows = bytearray()
    for y in range(size):
        rows.append(0)  # the row has no PNG filter
        for x in range(size):
            for level in (60 + x // 50 * 14, 60 + y // 50 * 14, 60 + (x + y) // 70 * 9):
                rows.append(min(max(round(noise.gauss(level, 8)), 0), 255))
    header = struct.pack(">IIBBBBB", size, size, 8, 2, 0, 0, 0)
    with path.open("wb") as png:
        png.write(b"\x89PNG\r\n\x1a\n")
        for chunk in (b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"):
            png.write(struct.pack(">I", len(chunk) - 4) + chunk)
            png.write(struct.pack(">I", zlib.crc32(chunk)))


def _parse_call(line: str) -> Call:
    microseconds, device, note, luminance, color, seconds, *_ = line.split("\t")
    return Call(
        float(microseconds) / 1e6, float(seconds), device, note, float(luminance), float(color)
    )


def call_filter(
    job: Job, count: int, save: Path | None = None, watch: Callable[[int], None] | None = None
) -> list[Call]:
    """Starts GIMP once. Until it ends, `watch` is called again and again with its process id."""
    program = Path(__file__).with_name("filter.scm").read_text()
    command = ["gimp-console", "-idf", "--batch-interpreter=plug-in-script-fu-eval"]
    with tempfile.TemporaryDirectory() as folder:
        calls, log = Path(folder, "calls"), Path(folder, "log")
        variables = {
            "SG_PHOTO": str(job.photo.resolve()),
            "SG_WIDTH": str(job.width),
            "SG_HEIGHT": str(job.height),
            "SG_METHOD": job.method,
            "SG_DEVICE": job.device,
            "SG_BITS": str(job.bits),
            "SG_COUNT": str(count),
            "SG_CALLS": str(calls),
        }
        if save:
            variables["SG_SAVE"] = str(save.resolve())
        with (
            log.open("wb") as output,
            subprocess.Popen(
                [*command, "--batch", program, "--quit"],
                env=os.environ | variables,
                stdout=output,
                stderr=output,
            ) as gimp,
        ):
            while watch and gimp.poll() is None:
                watch(gimp.pid)
                with suppress(subprocess.TimeoutExpired):
                    gimp.wait(POLL_SECONDS)
        if gimp.returncode != 0:
            message = log.read_text(errors="replace").partition("Stopping at failing batch")[0]
            raise RuntimeError(f"GIMP failed:\n{message}")
        return [_parse_call(line) for line in calls.read_text().splitlines()]


def plug_in_peak_bytes(gimp_pid: int) -> int:
    """The kernel's high-water mark for the running plug-in of that GIMP, or 0 if there is none."""
    for path in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # the process has ended
            text = path.read_text(errors="replace")
            if text.startswith("Name:\tstillgrain\n") and f"\nPPid:\t{gimp_pid}\n" in text:
                # Some sandboxes keep no mark, and then the polled size has to do.
                sizes = [line for line in text.splitlines() if line.startswith(("VmHWM", "VmRSS"))]
                return max((int(line.split()[1]) * 1024 for line in sizes), default=0)
    return 0


def measure_host_peak(job: Job) -> tuple[Call, int]:
    """Returns one call, and its peak resident memory in bytes. Watching slows the call down."""
    sizes = [0]
    (call,) = call_filter(job, 1, watch=lambda pid: sizes.append(plug_in_peak_bytes(pid)))
    if not any(sizes):
        raise RuntimeError("The plug-in's process was never seen in /proc.")
    return call, max(sizes)
