"""The profiles of engine/noise/profile.h: white, from a file, or measured on known noise."""

import configparser
import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.errors import InputError
from training.levels import PATCH_PX, TINY, Levels, describe_patches, fit_levels
from training.planes import LUMA_GAIN, merge_chroma

SPECTRUM_FREQUENCIES = (0.04, 0.08, 0.125, 0.2, 0.285, 0.39, 0.52)  # cycles per pixel
SPECTRUM_POINTS = len(SPECTRUM_FREQUENCIES)
MAIN_GROUP = "Stillgrain Noise Profile"
CHANNEL_GROUPS = ("Luminance", "Red-Blue", "Magenta-Green")


class Profile(NamedTuple):
    levels: Levels
    spectrum: Tensor  # [batch, luma or chroma, point]: amplitude relative to white noise

    def to(self, device: torch.device) -> "Profile":
        return Profile(Levels(*(part.to(device) for part in self.levels)), self.spectrum.to(device))


def _from_channels(brightness: Tensor, deviation: Tensor, spectrum: Tensor) -> Profile:
    """Takes one row for grey, which the networks see as R = G = B, or three for colour."""
    if len(deviation) == 1:
        deviation = functional.pad(deviation / LUMA_GAIN, (0, 0, 0, 2))
        spectrum = spectrum.expand(3, -1)
    levels = Levels(brightness[None], merge_chroma(deviation[None].square()).sqrt())
    return Profile(levels, merge_chroma(spectrum[None].square()).sqrt())


def white_profile(sigma: float, colors: int) -> Profile:
    """`sigma` is on the scale where white is 255."""
    deviation = torch.full((colors, 1), sigma / 255)
    return _from_channels(torch.zeros(1), deviation, torch.ones(colors, SPECTRUM_POINTS))


def read_profile(path: Path, colors: int) -> Profile:
    """Reads the levels and spectrum of a profile that the engine saved."""
    file = configparser.ConfigParser()

    def numbers(groups: tuple[str, ...], key: str) -> Tensor:
        rows = [file.get(group, key).rstrip(";").split(";") for group in groups]
        return torch.tensor([[float(word) for word in row] for row in rows])

    try:
        file.read_string(path.read_text())
        if (file.get(MAIN_GROUP, "colors") == "gray") != (colors == 1):
            raise InputError(f"{path} is for {'RGB' if colors == 1 else 'grey'} pictures")
        brightness = numbers((MAIN_GROUP,), "brightness")[0]
        deviation = numbers(CHANNEL_GROUPS[:colors], "deviation")
        spectrum = numbers(CHANNEL_GROUPS[:colors], "spectrum")
    except (configparser.Error, ValueError) as error:
        raise InputError(f"{path} is not a noise profile: {error}") from error
    if deviation.shape[1] != len(brightness) or spectrum.shape[1] != SPECTRUM_POINTS:
        raise InputError(f"{path} has a list of the wrong length")
    return _from_channels(brightness, deviation, spectrum)


def patch_deviations(noise: Tensor) -> Tensor:
    """[batch, luma or chroma, patch]"""
    return merge_chroma(functional.avg_pool2d(noise.square(), PATCH_PX)).sqrt().flatten(2)


@cache
def _ring_weights(height: int, width: int, device: torch.device) -> Tensor:
    """[frequency, point]: averages a real FFT's power around each of the spectrum's points."""
    radius = np.hypot(np.fft.fftfreq(height)[:, None], np.fft.rfftfreq(width)).ravel()
    position = np.interp(
        np.log(radius + TINY), np.log(SPECTRUM_FREQUENCIES), np.arange(SPECTRUM_POINTS)
    )
    weights = np.maximum(1 - np.abs(position[:, None] - np.arange(SPECTRUM_POINTS)), 0)
    weights[radius < SPECTRUM_FREQUENCIES[0] / 2] = 0
    return torch.tensor(weights / weights.sum(0), dtype=torch.float32, device=device)


def _measure_spectrum(noise: Tensor) -> Tensor:
    height, width = noise.shape[2:]
    rows, columns = (
        torch.linspace(0, math.pi, length, device=noise.device).sin() for length in (height, width)
    )
    windowed = noise * rows[:, None] * columns
    power = torch.fft.rfft2(windowed).abs().square().flatten(2)
    rings = merge_chroma(power @ _ring_weights(height, width, noise.device))
    white = merge_chroma(windowed.square().sum((2, 3)))[:, :, None]
    return ((rings + TINY) / (white + TINY)).sqrt()


def measure_profile(planes: Tensor, noise: Tensor) -> Profile:
    """The profile that a perfect estimator would give for `planes`, which hold `noise`."""
    patches = describe_patches(planes)
    levels = fit_levels(patches.brightness, patch_deviations(noise), patches.usable)
    return Profile(levels, _measure_spectrum(noise))
