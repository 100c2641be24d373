"""The networks' peers: PyTorch, ONNX Runtime and OpenVINO on the same weights, at `balanced`.

They are timed from the first convolution to the last, so they are spared the conversions that
Stillgrain's time includes.
"""

import io
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from contender import CORES, WARM_UP_PX, Seconds, median_seconds
from library import Pixels
from pictures import Pair
from quantized import to_onnx
from torch import Tensor, nn

from training.networks import graph
from training.networks.adaptive import Adaptive
from training.networks.denoiser import Denoiser, Noise, Packed
from training.planes import to_opponent
from training.profiles import white_profile
from training.weights import load_network

MODELS = Path(__file__).parents[1] / "models"
MODES = {
    "cuda": ("PyTorch eager", "PyTorch cuDNN fused", "PyTorch compiled"),
    "cpu": ("PyTorch eager", "ONNX Runtime", "ONNX Runtime in 8 bits", "OpenVINO in 8 bits"),
}


class Layers(nn.Module):
    """A denoiser whose arguments are plain tensors."""

    def __init__(self, denoiser: Denoiser, code: Tensor) -> None:
        super().__init__()
        self.denoiser, self.code = denoiser, code

    def forward(self, features: Tensor, unit: Tensor) -> Tensor:
        change: Tensor = self.denoiser(Packed(features, unit, unit), self.code)
        return change


def export(network: Layers, features: Tensor, unit: Tensor) -> bytes:
    corner = (features[..., :34, :34].contiguous(), unit[..., :32, :32].contiguous())
    model = io.BytesIO()
    sides = {name: {2: f"{name}_rows", 3: f"{name}_columns"} for name in ("features", "unit")}
    torch.onnx.export(
        network, corner, model, input_names=list(sides), dynamic_axes=sides, dynamo=False
    )
    return model.getvalue()


def in_onnx_runtime(model: bytes, inputs: dict[str, Any]) -> Callable[[], object]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    return lambda: session.run(None, inputs)


def in_openvino(model: bytes, inputs: dict[str, Any]) -> Callable[[], object]:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # or importing reports use
    import openvino

    core = openvino.Core()
    network = core.read_model(model)
    network.reshape({name: list(values.shape) for name, values in inputs.items()})
    options = {"INFERENCE_NUM_THREADS": CORES, "PERFORMANCE_HINT": "LATENCY"}
    request = core.compile_model(network, "CPU", options).create_infer_request()
    return lambda: request.infer(inputs, share_inputs=True, share_outputs=True)


@dataclass(frozen=True)
class Framework:
    method: str
    device: str
    mode: str

    @property
    def name(self) -> str:
        return f"{self.mode}, {self.method}"

    def psnr(self, pairs: list[Pair], sigma: float) -> None:
        """It is Stillgrain's own."""

    def prepare(self, pixels: Pixels, sigma: float) -> Callable[[], object]:
        network = load_network(MODELS / f"{self.method}.safetensors").to(self.device)
        denoiser = (
            network.denoiser("balanced", is_white=True)
            if isinstance(network, Adaptive)
            else network
        )
        image = torch.from_numpy(pixels).to(self.device).permute(2, 0, 1)[None]
        levels, spectrum = white_profile(sigma, pixels.shape[2]).to(image.device)
        kind = torch.float16 if self.device == "cuda" else torch.float32
        planes = to_opponent(image.expand(1, 3, -1, -1))
        noise = Noise(levels, None, network.spectrum(spectrum))
        packed = denoiser.pack(planes, noise)
        inputs = [packed.features.to(kind), packed.unit.to(kind)]
        module = Layers(denoiser, noise.code.to(kind))
        if not self.mode.startswith("PyTorch"):
            is_rounded = self.mode.endswith("8 bits")
            model = to_onnx(denoiser, noise.code) if is_rounded else export(module, *inputs)
            features, unit = (tensor.contiguous().numpy() for tensor in inputs)
            runtime = in_openvino if self.mode.startswith("OpenVINO") else in_onnx_runtime
            return runtime(model, {"features": features, "unit": unit})

        denoiser.to(kind, memory_format=torch.channels_last)
        call = torch.compile(module, dynamic=False) if self.mode.endswith("compiled") else module
        if self.device == "cpu":
            return lambda: call(*inputs)
        return lambda: (call(*inputs), torch.cuda.synchronize())

    @torch.no_grad()
    def seconds(self, pixels: Pixels, sigma: float, runs: int) -> Seconds:
        torch.backends.cudnn.benchmark = True
        torch.set_num_threads(CORES)
        graph.FUSED_TYPES = {torch.float16} if self.mode.endswith("fused") else set()
        run = self.prepare(pixels, sigma)
        is_quick = self.device == "cuda" or self.mode.endswith("8 bits")
        (run if is_quick else self.prepare(pixels[:WARM_UP_PX, :WARM_UP_PX], sigma))()
        seconds = median_seconds(run, runs)
        torch.cuda.empty_cache()
        return Seconds(seconds, seconds)


def frameworks_on(device: str, method: str) -> list[Framework]:
    return [Framework(method, device, mode) for mode in MODES[device]]
