"""What the benchmark asks of Stillgrain and of each peer."""

import os
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple, Protocol

from library import Pixels
from pictures import Pair
from torch import profiler

CORES = len(os.sched_getaffinity(0))
WARM_UP_PX = 256  # on a CPU, a corner is enough to load the code and start the threads


class Seconds(NamedTuple):
    kernels: float
    whole: float


class Contender(Protocol):
    @property
    def name(self) -> str: ...

    def psnr(self, pairs: list[Pair], sigma: float) -> float | None:
        """`sigma` is 0 where the noise is not known."""

    def seconds(self, pixels: Pixels, sigma: float, runs: int) -> Seconds:
        """Medians."""


def median_seconds(run: Callable[[], object], runs: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        run()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(runs))


class Launch(NamedTuple):
    kernel: str
    seconds: float


def list_launches(run: Callable[[], object]) -> list[Launch]:
    """PyTorch's profiler sees the kernels of every library in the process."""
    with profiler.profile(activities=[profiler.ProfilerActivity.CUDA]) as profile:
        run()
    spans = sorted(
        (event.time_range.end, event.time_range.start, event.key)
        for event in profile.events()
        if event.device_type.name == "CUDA" and not event.key.startswith(("Memcpy", "Memset"))
    )
    launches, last_end = [], 0.0
    for end, start, kernel in spans:
        # A kernel may start early, and then only waits until the one before it has ended.
        launches.append(Launch(kernel, (end - max(start, last_end)) / 1e6))
        last_end = end
    if not launches:
        raise RuntimeError("The profiler saw no kernel.")
    return launches
