"""The engine's opponent planes. Images are [batch, channel, y, x], and white is 1."""

import torch
from torch import Tensor

LUMA_GAIN = 3**-0.5
RED_BLUE_GAIN = 2**-0.5
GREEN_GAIN = 6**-0.5


def to_opponent(rgb: Tensor) -> Tensor:
    red, green, blue = rgb.unbind(1)
    luma = (red + green + blue) * LUMA_GAIN
    red_blue = (red - blue) * RED_BLUE_GAIN
    magenta = ((red - green) + (blue - green)) * GREEN_GAIN
    return torch.stack([luma, red_blue, magenta], 1)


def to_rgb(planes: Tensor) -> Tensor:
    grey = planes[:, 0] * LUMA_GAIN
    red_blue = planes[:, 1] * RED_BLUE_GAIN
    magenta = planes[:, 2] * GREEN_GAIN
    return torch.stack(
        [grey + magenta + red_blue, grey - 2 * magenta, grey + magenta - red_blue], 1
    )


def merge_chroma(powers: Tensor) -> Tensor:
    """From three channels of squares to two: luma, and the mean of both chromas."""
    return torch.stack([powers[:, 0], powers[:, 1:].mean(1)], 1)


def spread_chroma(pair: Tensor) -> Tensor:
    """From luma and chroma to one value for each plane."""
    return torch.cat([pair, pair[:, 1:]], 1)


def mirror_extend(image: Tensor, margin: int = 0, multiple: int = 1) -> Tensor:
    """Rounds the size up to `multiple` and adds `margin` all around, as sg_mirror() reads."""
    for axis in (2, 3):
        length = image.shape[axis]
        index = torch.arange(-margin, length + -length % multiple + margin, device=image.device)
        before = (-1 - index).clamp(max=length - 1)
        after = (2 * length - 1 - index).clamp(min=0)
        index = torch.where(index < 0, before, torch.where(index >= length, after, index))
        image = image.index_select(axis, index)
    return image
