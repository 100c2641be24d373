"""The adaptive method: one estimator, and U-Nets for each quality that read its result."""

from collections.abc import Sequence
from typing import cast

from torch import nn

from training.networks.denoiser import CODE_SIZE, OUTPUT_CHANNELS, Denoiser, SpectrumCoder
from training.networks.estimator import Estimator
from training.networks.graph import Sketch

# Widths, then residual blocks on the way down and on the way up, each from fine to coarse.
SHAPES = {
    "fast": ((32, 64, 96), (1, 1, 1), (1, 1)),
    "balanced": ((48, 64, 128), (1, 2, 2), (1, 1)),
    "best": ((96, 128, 256), (1, 2, 3), (2, 2)),
}
# These are too small to know every noise well, so each has a twin for white noise.
TWINNED = ("fast", "balanced")


def _add_blocks(sketch: Sketch, name: str, width: int, count: int) -> None:
    for index in range(count):
        before = sketch.last
        sketch.add(f"{name}_{index}_first", "3x3", width, relu=True, biased=True)
        sketch.add(f"{name}_{index}_second", "3x3", width, addend=before)


def make_unet(widths: Sequence[int], encoder: Sequence[int], decoder: Sequence[int]) -> Denoiser:
    """Works at 1/2 of the picture's size and below."""
    sketch, skips = Sketch(), []
    for scale, width in enumerate(widths):
        if scale == 0:
            sketch.add("head", "3x3", width)
        else:
            sketch.add(f"down{scale}", "down", width)
        _add_blocks(sketch, f"encoder{scale}", width, encoder[scale])
        skips.append(sketch.last)
    for scale in reversed(range(len(decoder))):
        sketch.add(f"up{scale}", "up", widths[scale], addend=skips[scale])
        _add_blocks(sketch, f"decoder{scale}", widths[scale], decoder[scale])
    sketch.add("tail", "3x3", OUTPUT_CHANNELS, is_result=True)

    unet = Denoiser(sketch.nodes, cell_px=2)
    # Each branch starts small, so that depth does not slow the first steps.
    for node in sketch.nodes:
        if node.addend:
            unet.graph.weight(node.name).mul_(0.1 if node.kind == "3x3" else 0.5)
    return unet


class Adaptive(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.estimator = Estimator()
        self.spectrum = SpectrumCoder()
        self.whiteness = nn.Linear(CODE_SIZE, 1)  # above 0, the noise is white
        self.denoisers = nn.ModuleDict({name: make_unet(*shape) for name, shape in SHAPES.items()})
        self.twins = nn.ModuleDict({name: make_unet(*SHAPES[name]) for name in TWINNED})

    def denoiser(self, quality: str, is_white: bool = False) -> Denoiser:
        has_twin = is_white and quality in self.twins
        return cast(Denoiser, (self.twins if has_twin else self.denoisers)[quality])
