"""Saves and loads networks as safetensors, with their lists of nodes for the engine."""

import hashlib
import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from training.errors import InputError
from training.networks.adaptive import Adaptive
from training.networks.dncnn import Dncnn
from training.networks.graph import Convolution, Graph, Head
from training.networks.rounding import round_weight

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
    tensors = {name: tensor.cpu().half() for name, tensor in network.state_dict().items()}
    graphs = {}
    for name, module in network.named_modules():
        if isinstance(module, Graph):
            nodes = [node._asdict() for node in module.nodes]
            graphs[name] = {"cell_px": module.cell_px, "nodes": nodes}
        elif isinstance(module, Head):
            tensors[f"{name}.weight"] = _round_head(module).half()
        elif isinstance(module, Convolution) and module.rounding:
            whole, steps = round_weight(module.weight.cpu())
            tensors[f"{name}.weight"] = whole.to(torch.int8)
            tensors[f"{name}.weight_step"] = steps.flatten().half()
    tensors = {name: tensor.contiguous() for name, tensor in tensors.items()}
    metadata = {
        "architecture": "adaptive" if isinstance(network, Adaptive) else "dncnn",
        "graphs": json.dumps(graphs),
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
    for name in [name for name in tensors if name.endswith(".weight_step")]:
        steps = tensors.pop(name).float().view(-1, 1, 1, 1)
        tensors[name.removesuffix("_step")] = tensors[name.removesuffix("_step")] * steps
    network = Adaptive() if architecture == "adaptive" else Dncnn()
    shapes = {name: tensor.shape for name, tensor in network.state_dict().items()}
    if shapes != {name: tensor.shape for name, tensor in tensors.items()}:
        raise InputError(f"{path} does not hold one of this version's networks")
    network.load_state_dict(tensors)
    return network
