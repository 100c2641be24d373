"""A network's convolutions as a list of nodes, which both PyTorch and the engine run."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.networks import rounding

INPUT = "input"
INPUT_CHANNELS = 16
# In noise levels. It leaves the noise itself alone, and keeps a lamp from flooding the layers.
FEATURE_LIMIT = 16
FUSED_TYPES = {torch.bfloat16}  # in which a card uses cuDNN's fused kernels


class Node(NamedTuple):
    name: str
    kind: Literal["3x3", "down", "up"]
    channels: int
    input: str
    addend: str | None = None
    relu: bool = False
    biased: bool = False  # by the noise code
    is_result: bool = False


class Sketch:
    """Collects nodes, each of which reads the one before it."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []

    @property
    def last(self) -> str:
        return self.nodes[-1].name if self.nodes else INPUT

    def add(
        self, name: str, kind: Literal["3x3", "down", "up"], channels: int, **more: Any
    ) -> None:
        self.nodes.append(Node(name, kind, channels, self.last, **more))


def half_precision(like: Tensor) -> torch.autocast:
    """bfloat16 while training on a GPU; everything else runs in single precision."""
    enabled = like.is_cuda and torch.is_grad_enabled()
    return torch.autocast(like.device.type, torch.bfloat16, enabled, cache_enabled=False)


class _FusedConvolution(torch.autograd.Function):
    """PyTorch has no gradient for cuDNN's fused kernels, which save passes over the tensor."""

    @staticmethod
    def forward(context: Any, features: Tensor, weight: Tensor, biases: Tensor | None) -> Tensor:
        one = (1, 1)
        if biases is None or len(biases) == 1:
            shared = None if biases is None else biases.flatten()
            output = torch.cudnn_convolution_relu(features, weight, shared, one, one, one, 1)
        else:
            addend = biases.expand(-1, -1, *features.shape[2:])
            addend = addend.contiguous(memory_format=torch.channels_last)
            output = torch.cudnn_convolution_add_relu(
                features, weight, addend, 1, None, one, one, one, 1
            )
        context.save_for_backward(features, weight, output)
        return output

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:
        features, weight, output = context.saved_tensors
        one = (1, 1)
        gradient = torch.ops.aten.threshold_backward(gradients[0], output, 0)
        by_features, by_weight, _ = torch.ops.aten.convolution_backward(
            gradient, features, weight, None, one, one, one, False, (0, 0), 1, (True, True, False)
        )
        by_biases = gradient.sum((2, 3), keepdim=True) if context.needs_input_grad[2] else None
        return by_features, by_weight, by_biases


class Head(nn.Module):
    """A 3x3 convolution without padding, whose weights on each colour's pixels sum to zero."""

    def __init__(self, node: Node, cell_px: int) -> None:
        super().__init__()
        self.node = node
        self.pixel_channels = 3 * cell_px**2
        spread = 1 / (9 * self.pixel_channels) ** 0.5
        self.weight = nn.Parameter(spread * torch.randn(node.channels, INPUT_CHANNELS, 3, 3))

    def balanced_weight(self) -> Tensor:
        pixels = torch.unflatten(self.weight[:, : self.pixel_channels], 1, (3, -1))
        pixels = pixels - pixels.mean((2, 3, 4), keepdim=True)
        return torch.cat([pixels.flatten(1, 2), self.weight[:, self.pixel_channels :]], 1)

    def forward(self, packed: Tensor, unit: Tensor | None) -> Tensor:
        """With `unit`, the result is in that unit, and bounded."""
        # bfloat16 would round away faint noise while it still sits on the pixels' values.
        features = functional.conv2d(packed, self.balanced_weight())
        if packed.is_cuda and torch.is_grad_enabled():
            features = features.bfloat16()
        if unit is None:
            return functional.relu(features) if self.node.relu else features
        features = features * unit.reciprocal().to(features.dtype)
        return functional.hardtanh(features, 0 if self.node.relu else -FEATURE_LIMIT, FEATURE_LIMIT)


class Convolution(nn.Module):
    """Any node but the first. Its weights are [output, input, y, x], also going up."""

    def __init__(self, node: Node, source: Node, fineness: int) -> None:
        super().__init__()
        self.node = node
        side = 3 if node.kind == "3x3" else 2
        taps = 1 if node.kind == "up" else side**2
        spread = 1 / (taps * source.channels) ** 0.5
        self.weight = nn.Parameter(spread * torch.randn(node.channels, source.channels, side, side))
        self.rounding = rounding.Rounding(not source.relu, fineness) if fineness else None

    def forward(self, features: Tensor, biases: Tensor | None, addend: Tensor | None) -> Tensor:
        weight: Tensor = self.weight
        if self.rounding:
            features, weight = self.rounding(features, weight)
        if features.is_cuda and features.dtype in FUSED_TYPES and self.node.relu:
            biases = None if biases is None else biases.to(features.dtype)
            fused: Tensor = _FusedConvolution.apply(features, weight.to(features.dtype), biases)
            return fused
        if self.node.kind == "up":
            output = functional.conv_transpose2d(features, weight.transpose(0, 1), stride=2)
        elif self.node.kind == "down":
            output = functional.conv2d(features, weight, stride=2)
        else:
            output = functional.conv2d(features, weight, padding=1)
        for term in (biases, addend):
            output = output if term is None else output + term
        return functional.relu(output) if self.node.relu else output


class Graph(nn.ModuleDict):
    """The first node is the head. Those between it and the last round their inputs, to steps that
    are `fineness` times finer than 8 bits. With 0 they do not."""

    def __init__(self, nodes: Sequence[Node], cell_px: int, fineness: int) -> None:
        super().__init__()
        self.nodes = nodes
        self.cell_px = cell_px
        by_name = {node.name: node for node in nodes}
        self[nodes[0].name] = Head(nodes[0], cell_px)
        for node in nodes[1:]:
            self[node.name] = Convolution(node, by_name[node.input], fineness * (node != nodes[-1]))
        self.bias_counts = [node.channels for node in nodes if node.biased]

    def weight(self, name: str) -> Tensor:
        return cast(Tensor, self[name].weight).data

    def forward(
        self, packed: Tensor, unit: Tensor | None = None, biases: Tensor | None = None
    ) -> list[Tensor]:
        """`biases` holds those of all biased nodes in turn. Returns the results."""
        head, *others = self.nodes
        tensors = {head.name: self[head.name](packed, unit)}
        parts = iter(() if biases is None else torch.split(biases, self.bias_counts, 1))
        with half_precision(packed):
            for node in others:
                tensors[node.name] = self[node.name](
                    tensors[node.input],
                    next(parts)[..., None, None] if node.biased else None,
                    tensors[node.addend] if node.addend else None,
                )
        return [tensors[node.name] for node in self.nodes if node.is_result]
