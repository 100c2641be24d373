"""Random numbers and filters that differ from crop to crop.

Nothing here waits for the device or copies from the host twice, so a CUDA graph can hold it all.
"""

import math
from functools import cache

import torch
from torch import Tensor


@cache
def constant(values: tuple[float, ...] | tuple[tuple[float, ...], ...], on: torch.device) -> Tensor:
    return torch.tensor(values, dtype=torch.float32, device=on)


@cache
def _frequencies(side_px: int, device: torch.device) -> tuple[Tensor, Tensor]:
    down = torch.fft.fftfreq(side_px, device=device)[:, None]
    return down, torch.fft.rfftfreq(side_px, device=device)


def filtered(image: Tensor, response: Tensor) -> Tensor:
    result: Tensor = torch.fft.irfft2(torch.fft.rfft2(image) * response, s=image.shape[2:])
    return result


def unit_deviation(noise: Tensor) -> Tensor:
    return noise * (noise.square().mean((2, 3), keepdim=True) + 1e-20).rsqrt()


class Dice:
    """Draws for the crops in `like`. Numbers come as [crop, channels, 1, 1]."""

    def __init__(self, like: Tensor) -> None:
        self.count = len(like)
        self.side_px = like.shape[3]
        self.device = like.device

    def uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return torch.empty(self.count, channels, 1, 1, device=self.device).uniform_(low, high)

    def log_uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return self.uniform(math.log(low), math.log(high), channels).exp()

    def coin(self, chance: float) -> Tensor:
        return self.uniform(0, 1) < chance

    def sometimes(self, chance: float, value: Tensor, otherwise: Tensor | float = 0) -> Tensor:
        return torch.where(self.coin(chance), value, otherwise)

    def white(self, channels: int = 3) -> Tensor:
        return torch.randn(self.count, channels, self.side_px, self.side_px, device=self.device)

    def specks(self, density: Tensor, channels: int = 1) -> Tensor:
        shape = (self.count, channels, self.side_px, self.side_px)
        return torch.rand(shape, device=self.device) < density

    def blur(self, sigma_px: Tensor, across_px: Tensor | None = None) -> Tensor:
        """A Gaussian's frequency response. `across_px` gives it another width along rows."""
        down, across = _frequencies(self.side_px, self.device)
        across_px = sigma_px if across_px is None else across_px
        return torch.exp(-2 * math.pi**2 * ((sigma_px * down) ** 2 + (across_px * across) ** 2))

    def slanted_blur(self, sigma_px: Tensor, stretch: Tensor, angle: Tensor) -> Tensor:
        """The same, `stretch` times as long in one direction as it is wide."""
        down, across = _frequencies(self.side_px, self.device)
        along = across * angle.cos() + down * angle.sin()
        aside = down * angle.cos() - across * angle.sin()
        return torch.exp(-2 * (math.pi * sigma_px) ** 2 * (along**2 * stretch + aside**2 / stretch))

    def ripple(self, channels: int = 3) -> Tensor:
        """Real spectra are not Gaussians, so the network must not rely on that shape."""
        width = self.log_uniform(0.4, 4, channels)
        band = self.blur(width) - self.blur(2 * width)
        return (band * self.uniform(-0.6, 0.6, channels)).exp()

    def field(self, sigma_px: Tensor) -> Tensor:
        """Smooth random hills of deviation 1."""
        return unit_deviation(filtered(self.white(1), self.blur(sigma_px)))

    def coordinates(self) -> tuple[Tensor, Tensor]:
        """y and x in pixels."""
        steps = torch.arange(self.side_px, dtype=torch.float32, device=self.device)
        return steps[:, None], steps
