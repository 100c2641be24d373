"""DnCNN (Zhang et al. 2017) at full depth, told the noise by a profile."""

import torch

from training.networks.denoiser import OUTPUT_CHANNELS, Denoiser, SpectrumCoder
from training.networks.graph import Sketch

WIDTH = 64
DEPTH = 20
FINENESS = 2  # no path leads round its layers, so their rounding errors add up
BIASED_EVERY = 6  # a bias for each crop costs training two more passes over a tensor


class Dncnn(Denoiser):
    def __init__(self) -> None:
        sketch = Sketch()
        sketch.add("head", "3x3", WIDTH, relu=True)
        for index in range(DEPTH - 2):
            sketch.add(f"layer{index}", "3x3", WIDTH, relu=True, biased=index % BIASED_EVERY == 0)
        sketch.add("tail", "3x3", OUTPUT_CHANNELS, is_result=True)
        super().__init__(sketch.nodes, cell_px=1, fineness=FINENESS)
        self.spectrum = SpectrumCoder()
        # Starting near the identity does the job of the paper's batch normalisation.
        for node in sketch.nodes[1:-1]:
            self.graph.weight(node.name).mul_(0.1)[:, :, 1, 1] += torch.eye(WIDTH)
