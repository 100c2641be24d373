"""What every denoiser does before and after its convolutions.

The head ignores constant pixels, and its result is divided by the local noise level. So scaling a
picture and its levels scales the result, and linear, dark or HDR data need no tone curve.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.levels import TINY, Gains, Levels
from training.networks.graph import INPUT_CHANNELS, Graph, Node
from training.planes import LUMA_GAIN, mirror_extend
from training.profiles import SPECTRUM_POINTS

OUTPUT_CHANNELS = 16
CODE_SIZE = 32
DENSE_WIDTH = 64
GUIDE_MARGIN_PX = 2
MIN_AMPLITUDE = 0.05  # below this, estimates of a spectrum are mostly leakage
MIN_UNIT = 1e-12


class Noise(NamedTuple):
    """All that a denoiser is told."""

    levels: Levels
    gains: Gains | None
    code: Tensor  # [batch, CODE_SIZE]


class SpectrumCoder(nn.Module):
    """Makes the noise code from a profile's spectrum."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(2 * SPECTRUM_POINTS, DENSE_WIDTH)
        self.second = nn.Linear(DENSE_WIDTH, CODE_SIZE)

    def forward(self, spectrum: Tensor) -> Tensor:
        hidden = functional.relu(self.first(spectrum.clamp(min=MIN_AMPLITUDE).log().flatten(1)))
        return torch.tanh(self.second(hidden))


def stack_channels(*parts: Tensor) -> Tensor:
    stacked = torch.cat(parts, 1)
    stacked = functional.pad(stacked, (0, 0, 0, 0, 0, INPUT_CHANNELS - stacked.shape[1]))
    return stacked.contiguous(memory_format=torch.channels_last)


def centred(planes: Tensor) -> Tensor:
    """The head ignores a pedestal, but a GPU's short mantissas would lose faint noise on it."""
    return planes - planes[:, :, ::16, ::16].flatten(2).median(2).values[..., None, None]


class Packed(NamedTuple):
    features: Tensor  # with one more cell all around, for the head
    level_map: Tensor  # [batch, luma or chroma, y, x], by cell
    unit: Tensor  # [batch, 1, y, x]: the length of that pair


class Denoiser(nn.Module):
    def __init__(self, nodes: Sequence[Node], cell_px: int, fineness: int = 1) -> None:
        super().__init__()
        self.cell_px = cell_px
        self.multiple_px = cell_px * 2 ** sum(node.kind == "down" for node in nodes)
        self.graph = Graph(nodes, cell_px, fineness)
        self.condition = nn.Linear(CODE_SIZE, DENSE_WIDTH)
        self.biases = nn.Linear(DENSE_WIDTH, sum(self.graph.bias_counts))
        nn.init.normal_(self.biases.weight, std=0.02)
        nn.init.zeros_(self.biases.bias)
        self.graph.weight("tail").mul_(0.02)

    @torch.no_grad()
    def pack(self, planes: Tensor, noise: Noise) -> Packed:
        """Each cell's pixels, its colour scaled to the noise's size, and the noise's colour."""
        cell_px, margin = self.cell_px, GUIDE_MARGIN_PX
        extended = mirror_extend(planes, cell_px + margin, self.multiple_px)
        guide = functional.avg_pool2d(extended, cell_px + 2 * margin, stride=cell_px)
        level_map = noise.levels.at(guide[:, 0].flatten(1) * LUMA_GAIN).view(
            -1, 2, *guide.shape[2:]
        )
        if noise.gains:
            y, x = (torch.arange(-1, side - 1, device=planes.device) for side in guide.shape[2:])
            level_map = level_map * noise.gains.at((y + 0.5) * cell_px, (x + 0.5) * cell_px)
        luma, chroma = level_map.chunk(2, 1)
        unit = torch.hypot(luma, chroma)
        length = guide.square().sum(1, keepdim=True).sqrt()
        color = guide * (2 * unit / (length + 4 * unit + TINY))
        pixels = centred(extended[:, :, margin:-margin, margin:-margin])
        return Packed(
            stack_channels(functional.pixel_unshuffle(pixels, cell_px), color, luma - chroma),
            level_map[:, :, 1:-1, 1:-1],
            unit[:, :, 1:-1, 1:-1].clamp(min=MIN_UNIT),
        )

    def forward(self, packed: Packed, code: Tensor) -> Tensor:
        """The change to add to the planes, at their size rounded up to `multiple_px`."""
        biases = self.biases(functional.relu(self.condition(code)))
        (output,) = self.graph(packed.features, packed.unit, biases)
        change = output[:, : 3 * self.cell_px**2].float() * packed.unit
        return functional.pixel_shuffle(change, self.cell_px)
