"""DnCNN (Zhang et al. 2017) at full depth, told the noise by a profile."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.networks.layers import Denoiser, SpectrumCoder, convolution, convolve_relu

WIDTH = 64
DEPTH = 20


class Dncnn(Denoiser):
    def __init__(self) -> None:
        super().__init__(WIDTH, cell_px=1, multiple_px=1)
        self.spectrum = SpectrumCoder()
        self.layers = nn.ModuleList(convolution(WIDTH, WIDTH, gain=0.1) for _ in range(DEPTH - 2))
        # Starting near the identity does the job of the paper's batch normalisation.
        with torch.no_grad():
            for weight in self.layers.parameters():
                weight[:, :, 1, 1] += torch.eye(WIDTH)

    def body(self, features: Tensor, level_map: Tensor, condition: Tensor) -> Tensor:
        features = functional.relu(features)
        for weight in self.layers.parameters():
            features = convolve_relu(features, weight)
        return features
