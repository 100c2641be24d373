"""The adaptive method: one estimator, and a U-Net for each quality that reads its result."""

from collections.abc import Sequence
from itertools import pairwise
from typing import cast

from torch import Tensor, nn
from torch.nn import functional

from training.networks.estimator import Estimator
from training.networks.layers import (
    Denoiser,
    LevelBias,
    SpectrumCoder,
    convolution,
    convolve_relu,
    downsampling,
    to_level_rows,
)

# Widths, then residual blocks on the way down and on the way up, each from fine to coarse.
SHAPES = {
    "fast": ((32, 64, 96), (1, 1, 1), (1, 1)),
    "balanced": ((48, 64, 128), (1, 2, 2), (1, 1)),
    "best": ((64, 96, 128), (1, 2, 2), (1, 1)),
}


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = convolution(width, width)
        self.first_bias = LevelBias(width)
        self.second = convolution(width, width, gain=0.1)

    def forward(self, features: Tensor, level_rows: Tensor, condition: Tensor) -> Tensor:
        biases = self.first_bias(level_rows, condition)
        change: Tensor = self.second(convolve_relu(features, self.first.weight, biases))
        return features + change


class Blocks(nn.ModuleList):
    def __init__(self, width: int, count: int) -> None:
        super().__init__(Block(width) for _ in range(count))

    def forward(self, features: Tensor, level_rows: Tensor, condition: Tensor) -> Tensor:
        for block in self:
            features = block(features, level_rows, condition)
        return features


class UNet(Denoiser):
    """Works at 1/2 of the picture's size and below. Every list runs from fine to coarse."""

    def __init__(
        self, widths: Sequence[int], encoder_blocks: Sequence[int], decoder_blocks: Sequence[int]
    ) -> None:
        super().__init__(widths[0], cell_px=2, multiple_px=2 ** len(widths))
        self.encoder = nn.ModuleList(map(Blocks, widths, encoder_blocks))
        self.decoder = nn.ModuleList(map(Blocks, widths, decoder_blocks))
        self.down = nn.ModuleList(downsampling(fine, coarse) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(
            nn.ConvTranspose2d(coarse, fine, 2, stride=2, bias=False)
            for fine, coarse in pairwise(widths)
        )

    def body(self, features: Tensor, level_map: Tensor, condition: Tensor) -> Tensor:
        skips = []
        for scale, blocks in enumerate(self.encoder):
            level_rows = to_level_rows(level_map).to(features.dtype)
            features = blocks(features, level_rows, condition)
            if scale < len(self.down):
                skips.append((features, level_rows))
                features = self.down[scale](features)
                level_map = functional.avg_pool2d(level_map, 2)
        for scale, (skip, level_rows) in reversed(list(enumerate(skips))):
            features = self.decoder[scale](self.up[scale](features) + skip, level_rows, condition)
        return features


class Adaptive(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.estimator = Estimator()
        self.spectrum = SpectrumCoder()
        self.denoisers = nn.ModuleDict({name: UNet(*shape) for name, shape in SHAPES.items()})

    def denoiser(self, quality: str) -> UNet:
        return cast(UNet, self.denoisers[quality])
