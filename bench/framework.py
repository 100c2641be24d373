"""The networks' peer: PyTorch on the same weights, timed from the first convolution to the last."""

import os
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from library import Pixels

from training.networks.adaptive import Adaptive
from training.networks.layers import Packed
from training.planes import to_opponent
from training.profiles import white_profile
from training.weights import load_network

MODELS = Path(__file__).parents[1] / "models"


@dataclass(frozen=True)
class Framework:
    method: str
    device: str

    @property
    def name(self) -> str:
        return f"PyTorch {self.method}, eager, {'fp16' if self.device == 'cuda' else 'fp32'}"

    @torch.no_grad()
    def seconds(self, pixels: Pixels, sigma: float, runs: int) -> tuple[float, float]:
        """Kernel time, twice: the picture is on the device already."""
        torch.backends.cudnn.benchmark = True
        torch.set_num_threads(len(os.sched_getaffinity(0)))
        network = load_network(MODELS / f"{self.method}.safetensors").to(self.device)
        denoiser = network.denoiser("balanced") if isinstance(network, Adaptive) else network
        image = torch.from_numpy(pixels).to(self.device).permute(2, 0, 1)[None]
        levels, spectrum = white_profile(sigma, pixels.shape[2]).to(image.device)
        features, level_map = denoiser.pack(to_opponent(image.expand(1, 3, -1, -1)), levels)

        kind = torch.float16 if self.device == "cuda" else torch.float32
        code = network.spectrum(spectrum).to(kind)
        packed = Packed(features.to(kind), level_map.to(kind))
        denoiser.to(kind, memory_format=torch.channels_last)

        def run_once() -> float:
            start = time.perf_counter()
            denoiser(packed, code)
            if self.device == "cuda":
                torch.cuda.synchronize()
            return time.perf_counter() - start

        seconds = statistics.median([run_once() for _ in range(runs + 1)][1:])
        torch.cuda.empty_cache()
        return seconds, seconds
