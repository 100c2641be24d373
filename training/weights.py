"""Saves and loads networks as half-precision safetensors."""

import hashlib
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from training.errors import InputError
from training.networks.adaptive import Adaptive
from training.networks.dncnn import Dncnn
from training.networks.layers import Head

Network = Adaptive | Dncnn
HALF_MANTISSA_BITS = 10


def _round_head(head: Head) -> Tensor:
    """Rounds to one grid, on which each colour's weights still sum to exactly zero."""
    weight = head.balanced_weight().detach().cpu().contiguous()
    unit = 2 ** (weight.abs().max().log2().ceil() - HALF_MANTISSA_BITS)
    pixels = weight[:, : head.pixel_channels].reshape(len(weight), 3, -1)
    totals = (pixels.cumsum(2) / unit).round()
    pixels = totals.diff(dim=2, prepend=torch.zeros_like(totals[:, :, :1])) * unit
    weight[:, : head.pixel_channels] = pixels.view(len(weight), -1, 3, 3)
    return weight


def save_network(network: Network, path: Path, recipe: str) -> None:
    tensors = dict(network.state_dict())
    for name, module in network.named_modules():
        if isinstance(module, Head):
            tensors[f"{name}.weight"] = _round_head(module)
    tensors = {name: tensor.cpu().half().contiguous() for name, tensor in tensors.items()}
    metadata = {
        "architecture": "adaptive" if isinstance(network, Adaptive) else "dncnn",
        "id": hashlib.sha256(save(tensors)).hexdigest()[:16],
        "recipe": recipe,
    }
    path.write_bytes(save(tensors, metadata))


def load_network(path: Path) -> Network:
    try:
        with safe_open(path, "pt") as file:
            architecture = (file.metadata() or {}).get("architecture")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise InputError(f"cannot read the weights in {path}: {error}") from error
    network = Adaptive() if architecture == "adaptive" else Dncnn()
    shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
    if shapes != {name: tensor.shape for name, tensor in tensors.items()}:
        raise InputError(f"{path} does not hold one of this version's networks")
    network.load_state_dict(tensors)
    return network
