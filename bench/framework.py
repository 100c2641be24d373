"""The networks' peers: PyTorch and ONNX Runtime on the same weights, at `balanced`.

They are timed from the first convolution to the last, so they are spared the conversions that
Stillgrain's time includes.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import onnxruntime
import torch
from contender import CORES, WARM_UP_PX, Seconds, median_seconds
from library import Pixels
from pictures import Pair
from torch import Tensor, nn

from training.networks import graph
from training.networks.adaptive import Adaptive
from training.networks.denoiser import Denoiser, Noise, Packed
from training.planes import to_opponent
from training.profiles import white_profile
from training.weights import load_network

MODELS = Path(__file__).parents[1] / "models"
MODES = {"cuda": ("eager", "cuDNN fused", "compiled"), "cpu": ("eager", "ONNX Runtime")}


class Layers(nn.Module):
    """A denoiser whose arguments are plain tensors."""

    def __init__(self, denoiser: Denoiser, code: Tensor) -> None:
        super().__init__()
        self.denoiser, self.code = denoiser, code

    def forward(self, features: Tensor, unit: Tensor) -> Tensor:
        change: Tensor = self.denoiser(Packed(features, unit, unit), self.code)
        return change


def in_onnx_runtime(network: Layers, features: Tensor, unit: Tensor) -> Callable[[], object]:
    inputs = {"features": features.contiguous().numpy(), "unit": unit.contiguous().numpy()}
    corner = (features[..., :34, :34].contiguous(), unit[..., :32, :32].contiguous())
    model = io.BytesIO()
    sides = {name: {2: f"{name}_rows", 3: f"{name}_columns"} for name in inputs}
    torch.onnx.export(
        network, corner, model, input_names=list(inputs), dynamic_axes=sides, dynamo=False
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES
    session = onnxruntime.InferenceSession(model.getvalue(), options, ["CPUExecutionProvider"])
    return lambda: session.run(None, inputs)


@dataclass(frozen=True)
class Framework:
    method: str
    device: str
    mode: str

    @property
    def name(self) -> str:
        runtime = self.mode if self.mode == "ONNX Runtime" else f"PyTorch {self.mode}"
        return f"{runtime}, {self.method}"

    def psnr(self, pairs: list[Pair], sigma: float) -> None:
        """It is Stillgrain's own."""

    def prepare(self, pixels: Pixels, sigma: float) -> Callable[[], object]:
        network = load_network(MODELS / f"{self.method}.safetensors").to(self.device)
        denoiser = network.denoiser("balanced") if isinstance(network, Adaptive) else network
        image = torch.from_numpy(pixels).to(self.device).permute(2, 0, 1)[None]
        levels, spectrum = white_profile(sigma, pixels.shape[2]).to(image.device)
        kind = torch.float16 if self.device == "cuda" else torch.float32
        planes = to_opponent(image.expand(1, 3, -1, -1))
        noise = Noise(levels, None, network.spectrum(spectrum))
        packed = denoiser.pack(planes, noise)
        inputs = [packed.features.to(kind), packed.unit.to(kind)]
        module = Layers(denoiser, noise.code.to(kind))
        if self.mode == "ONNX Runtime":
            return in_onnx_runtime(module, *inputs)

        denoiser.to(kind, memory_format=torch.channels_last)
        call = torch.compile(module, dynamic=False) if self.mode == "compiled" else module
        if self.device == "cpu":
            return lambda: call(*inputs)
        return lambda: (call(*inputs), torch.cuda.synchronize())

    @torch.no_grad()
    def seconds(self, pixels: Pixels, sigma: float, runs: int) -> Seconds:
        torch.backends.cudnn.benchmark = True
        torch.set_num_threads(CORES)
        graph.FUSED_TYPES = {torch.float16} if self.mode == "cuDNN fused" else set()
        run = self.prepare(pixels, sigma)
        (run if self.device == "cuda" else self.prepare(pixels[:WARM_UP_PX, :WARM_UP_PX], sigma))()
        seconds = median_seconds(run, runs)
        torch.cuda.empty_cache()
        return Seconds(seconds, seconds)


def frameworks_on(device: str, method: str) -> list[Framework]:
    return [Framework(method, device, mode) for mode in MODES[device]]
