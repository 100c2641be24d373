"""Measures noise: each patch votes on the levels, the local gain and the code, with confidences.

Patches vote twice. The second time they know the first result, since sand and grain look alike in
one patch, and differ in how they fit the rest of the picture.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.levels import (
    PATCH_PX,
    Grid,
    Patches,
    describe_patches,
    fit_levels,
    weighted_mean,
)
from training.networks.denoiser import CODE_SIZE, DENSE_WIDTH, Noise, centred, stack_channels
from training.networks.graph import Graph, Sketch
from training.planes import mirror_extend

WIDTH = 64
CELL_PX = 2
FEATURE_WIDTH = 128
ROUNDS = 2
CLUES = 3  # how a patch's vote stood to the last result
MAX_LOGARITHM = 8  # of a confidence, and of a level against the patch's activity
MAX_GAIN = 64
SMALL = 1e-12


class Descriptions(NamedTuple):
    patches: Patches
    activity: Tensor  # [batch, 1, patch]
    embedding: Tensor  # [batch, DENSE_WIDTH, patch]


class Result(NamedTuple):
    noise: Noise
    votes: Tensor  # [batch, luma or chroma, patch]
    curve: Tensor  # the same, by the levels alone
    gain: Tensor  # [batch, 1, patch]


def _length(pair: Tensor) -> Tensor:
    return (pair.square().sum(1, keepdim=True) + SMALL**2).sqrt()


class Estimator(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        sketch = Sketch()
        sketch.add("head", "3x3", WIDTH // 2, relu=True, is_result=True)
        for scale in (1, 2):
            sketch.add(f"down{scale}", "down", WIDTH)
            sketch.add(f"layer{scale}", "3x3", WIDTH, relu=True, is_result=True)
        self.graph = Graph(sketch.nodes, CELL_PX, fineness=0)
        features = sum(node.channels for node in sketch.nodes if node.is_result) + 2
        self.first = nn.Linear(features, FEATURE_WIDTH)
        self.second = nn.Linear(FEATURE_WIDTH, DENSE_WIDTH)
        self.context = nn.Linear(CODE_SIZE + CLUES, DENSE_WIDTH)
        self.votes = nn.ModuleList(nn.Linear(DENSE_WIDTH, 5 + CODE_SIZE) for _ in range(ROUNDS))

    def describe(self, planes: Tensor) -> Descriptions:
        """The sides of `planes` are multiples of the patch's."""
        pixels = functional.pixel_unshuffle(mirror_extend(centred(planes), CELL_PX), CELL_PX)
        rows = planes.shape[2] // PATCH_PX
        pooled = torch.cat(
            [
                functional.avg_pool2d(result, result.shape[2] // rows).float().flatten(2)
                for result in self.graph(stack_channels(pixels))
            ],
            1,
        )
        patches = describe_patches(planes)
        activity = pooled.mean(1, keepdim=True) + SMALL
        chroma = functional.avg_pool2d(planes[:, 1:].abs().sum(1, keepdim=True), PATCH_PX)
        # Only ratios go on, so that votes do not depend on the picture's scale.
        ratios = [
            (pooled / activity + 0.02).log() / 2,
            torch.asinh(patches.brightness[:, None] / activity) / 4,
            torch.asinh(chroma.flatten(2) / activity) / 4,
        ]
        embedding = self.second(functional.relu(self.first(torch.cat(ratios, 1).mT))).mT
        return Descriptions(patches, activity, embedding)

    def pool(self, described: Descriptions, grid: Grid, channel_mask: Tensor) -> list[Result]:
        """The result of each round. `channel_mask` is 0 for a grey picture's chroma."""
        patches, activity, embedding = described
        hidden, gain, results = embedding, torch.ones_like(activity), []
        for layer in self.votes:
            output = layer(functional.relu(hidden).mT).mT
            factors = (MAX_LOGARITHM * torch.tanh(output[:, :5] / MAX_LOGARITHM)).exp()
            votes = activity * factors[:, :2] * channel_mask
            for_levels, for_gain, for_code = (factors[:, 2:] * patches.usable[:, None]).chunk(3, 1)

            levels = fit_levels(patches.brightness, votes / gain, for_levels[:, 0])
            curve = levels.at(patches.brightness)
            ratio = (_length(votes) / _length(curve)).clamp(1 / MAX_GAIN, MAX_GAIN)
            gains = grid.fit(ratio, for_gain)
            gain = grid.at_patches(gains)
            code = weighted_mean(torch.tanh(output[:, 5:]), for_code)
            results.append(Result(Noise(levels, gains, code[:, :, 0]), votes, curve, gain))

            if len(results) < ROUNDS:
                overall = _length(votes) / _length(weighted_mean(votes, for_code))
                clues = torch.cat([ratio, gain, overall.clamp(1 / MAX_GAIN, MAX_GAIN)], 1).log() / 2
                context = torch.cat([code.expand(-1, -1, clues.shape[2]), clues], 1)
                hidden = embedding + self.context(context.mT).mT
        return results
