"""The peers: VapourSynth filters from their makers' wheels."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import vapoursynth as vs
from library import Pixels
from pictures import Pair, mean_psnr, to_float
from torch import profiler

Clip = Any

# Peers get opponent channels too: that is where they do best on colour.
OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]], dtype=np.float32)
OPPONENT /= np.linalg.norm(OPPONENT, axis=1, keepdims=True)


@dataclass(frozen=True)
class Peer:
    name: str
    plugin: str
    apply: Callable[[Clip, float], Clip]  # with a strength near the noise's sigma

    def denoise(self, pixels: Pixels, strength: float) -> Pixels:
        frame = self.apply(to_clip(pixels), strength).get_frame(0)
        planes = np.dstack([np.asarray(frame[c]) for c in range(pixels.shape[2])])
        result = planes @ OPPONENT if pixels.shape[2] == 3 else planes
        # The NLM peers give NaN where no patch is alike.
        return np.where(np.isfinite(result), result, to_float(pixels))

    def best_psnr(self, pairs: list[Pair], strength: float) -> float:
        """Climbs to the best strength for every third picture, and scores the set with it."""

        def score(some: list[Pair], strength: float) -> float:
            return mean_psnr(some, lambda pixels: self.denoise(pixels, strength))

        best = score(pairs[::3], strength)
        for step in (1.3, 1 / 1.3, 1.1, 1 / 1.1):
            while (psnr := score(pairs[::3], strength * step)) > best:
                best, strength = psnr, strength * step
        return score(pairs, strength)

    def seconds(self, pixels: Pixels, strength: float, runs: int) -> tuple[float, float]:
        """Kernel time and whole time for one picture."""
        clip = self.apply(to_clip(pixels), strength)
        clip.get_frame(0)
        if "cuda" in self.plugin:
            kernels = [kernel_seconds(clip, 1 + run) for run in range(runs)]
            wholes = [frame_seconds(clip, 1 + runs + run, 1) for run in range(runs)]
            return statistics.median(kernels), statistics.median(wholes)
        # These use one thread for a frame, so give every core a frame of its own.
        cores = len(os.sched_getaffinity(0))
        whole = statistics.median(frame_seconds(clip, 1 + r * cores, cores) for r in range(runs))
        return whole, whole


def to_clip(pixels: Pixels) -> Clip:
    """The picture in every frame. Each frame is computed once, since VapourSynth caches them."""
    height, width, colors = pixels.shape
    planes = to_float(pixels) @ OPPONENT.T if colors == 3 else to_float(pixels)
    blank = vs.core.std.BlankClip(
        width=width,
        height=height,
        format=vs.YUV444PS if colors == 3 else vs.GRAYS,
        length=1 << 16,
        keep=True,
    )
    frame = blank.get_frame(0).copy()
    for c in range(colors):
        np.asarray(frame[c])[:] = planes[..., c]
    return blank.std.ModifyFrame(blank, lambda n, f: frame)


def frame_seconds(clip: Clip, first: int, count: int) -> float:
    start = time.perf_counter()
    for future in [clip.get_frame_async(first + i) for i in range(count)]:
        future.result()
    return (time.perf_counter() - start) / count


def kernel_seconds(clip: Clip, frame: int) -> float:
    """PyTorch's profiler sees the kernels of every library in the process."""
    with profiler.profile(activities=[profiler.ProfilerActivity.CUDA]) as profile:
        clip.get_frame(frame)
    kernels = [
        event
        for event in profile.key_averages()
        if event.device_type.name == "CUDA" and not event.key.startswith(("Memcpy", "Memset"))
    ]
    if not kernels:
        raise RuntimeError("The profiler saw no kernel of the peer.")
    return float(sum(event.device_time_total for event in kernels)) / 1e6


def bm3d(plugin: str, step: int, reach: int) -> Peer:
    def apply(clip: Clip, strength: float) -> Clip:
        run = getattr(vs.core, plugin).BM3D
        options = {"sigma": strength, "block_step": step, "bm_range": reach}
        options["chroma"] = clip.format.num_planes == 3
        if "cuda" in plugin:
            options["fast"] = False  # else it holds buffers for four frames at once
        return run(clip, ref=run(clip, **options), **options)

    return Peer(f"{plugin}, step {step}, range {reach}", plugin, apply)


def nlm(plugin: str) -> Peer:
    def apply(clip: Clip, strength: float) -> Clip:
        channels = "YUV" if clip.format.num_planes == 3 else "Y"
        run = getattr(vs.core, plugin).NLMeans
        return run(clip, d=0, a=10, s=3, h=strength, channels=channels)

    return Peer(f"{plugin}, 21x21, 7x7", plugin, apply)


def peers_on(device: str) -> list[Peer]:
    bm3d_plugin, nlm_plugin = (
        ("bm3dcpu", "nlm_ispc") if device == "cpu" else ("bm3dcuda", "nlm_cuda")
    )
    searches = ((8, 9), (4, 9), (3, 19))
    return [*(bm3d(bm3d_plugin, step, reach) for step, reach in searches), nlm(nlm_plugin)]
