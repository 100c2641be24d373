"""Measures noise: each patch votes on the levels and the code, with a confidence."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.levels import PATCH_PX, Levels, Patches, describe_patches, fit_levels, weighted_mean
from training.networks.layers import (
    CODE_SIZE,
    Head,
    TwoDense,
    convolution,
    convolve_relu,
    downsampling,
    half_precision,
    stack_channels,
)
from training.planes import mirror_extend

WIDTH = 64
CELL_PX = 2
MAX_LOGARITHM = 6  # of a confidence, and of a level against the patch's activity


class Estimate(NamedTuple):
    levels: Levels
    code: Tensor  # [batch, CODE_SIZE]


class Votes(NamedTuple):
    patches: Patches
    deviation: Tensor  # [batch, luma or chroma, patch]
    confidence: Tensor  # [batch, for the levels or for the code, patch]
    code: Tensor  # [batch, CODE_SIZE, patch]

    def pool(self) -> Estimate:
        confidence = self.confidence * self.patches.usable[:, None]
        # Texture can only add to noise, so the quieter of two patches is nearer the truth.
        weights = confidence[:, 0] / (self.deviation[:, 0].detach() + 1e-12)
        levels = fit_levels(self.patches.brightness, self.deviation, weights)
        return Estimate(levels, weighted_mean(self.code, confidence[:, 1:])[:, :, 0])


class Estimator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.head = Head(CELL_PX, WIDTH // 2)
        self.down = nn.ModuleList([downsampling(WIDTH // 2, WIDTH), downsampling(WIDTH, WIDTH)])
        self.layers = nn.ModuleList(convolution(WIDTH, WIDTH, gain=1.4) for _ in self.down)
        self.vote = TwoDense(2 * WIDTH + 2, 4 + CODE_SIZE)

    def forward(self, planes: Tensor) -> Votes:
        """The sides of `planes` are multiples of the patch's."""
        pixels = functional.pixel_unshuffle(mirror_extend(planes, CELL_PX), CELL_PX)
        features = functional.relu(self.head(stack_channels(pixels)))
        means = []
        with half_precision(features):
            for down, weight, side in zip(self.down, self.layers.parameters(), (4, 2), strict=True):
                features = convolve_relu(down(features), weight)
                means.append(functional.avg_pool2d(features, side).float().flatten(2))
        patches = describe_patches(planes)
        pooled = torch.cat(means, 1)
        activity = pooled.mean(1, keepdim=True) + 1e-12
        chroma = functional.avg_pool2d(planes[:, 1:].abs().sum(1, keepdim=True), PATCH_PX)
        # Only ratios go on, so that votes do not depend on the picture's scale.
        ratios = [
            (pooled / activity + 0.02).log() / 2,
            torch.asinh(patches.brightness[:, None] / activity) / 4,
            torch.asinh(chroma.flatten(2) / activity) / 4,
        ]
        output = self.vote(torch.cat(ratios, 1).mT).mT
        factors = (MAX_LOGARITHM * torch.tanh(output[:, :4] / MAX_LOGARITHM)).exp()
        return Votes(patches, activity * factors[:, :2], factors[:, 2:], output[:, 4:])
