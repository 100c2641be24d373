"""Stillgrain as a contender."""

import statistics
from dataclasses import dataclass

from contender import WARM_UP_PX, Seconds
from library import Engine, Pixels, Report
from pictures import Pair, mean_psnr


@dataclass(frozen=True)
class Ours:
    engine: Engine
    method: str
    quality: str
    suffix: str = ""

    @property
    def name(self) -> str:
        return f"Stillgrain {self.method} {self.quality}{self.suffix}"

    def denoise(self, pixels: Pixels, sigma: float) -> tuple[Pixels, Report]:
        return self.engine.denoise(pixels, method=self.method, quality=self.quality, sigma=sigma)

    def psnr(self, pairs: list[Pair], sigma: float) -> float:
        return mean_psnr(pairs, lambda pixels: self.denoise(pixels, sigma)[0])

    def seconds(self, pixels: Pixels, sigma: float, runs: int) -> Seconds:
        is_on_cpu = self.engine.device == "cpu"
        self.denoise(pixels[:WARM_UP_PX, :WARM_UP_PX] if is_on_cpu else pixels, sigma)
        reports = [self.denoise(pixels, sigma)[1] for _ in range(runs)]
        return Seconds(
            statistics.median(report.kernel_seconds for report in reports),
            statistics.median(report.denoise_seconds for report in reports),
        )


def all_of_ours(engine: Engine) -> list[Ours]:
    methods, qualities = ("adaptive", "bm3d", "nlm"), ("fast", "balanced", "best")
    entries = [Ours(engine, method, quality) for method in methods for quality in qualities]
    return [*entries, Ours(engine, "dncnn", "balanced")]
