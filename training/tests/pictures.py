"""Pictures drawn from a seed, so that the tests need no data set."""

import torch
from torch import Tensor

from training.synthesis.dice import Dice, filtered


def scene(side_px: int, seed: int) -> Tensor:
    """Overlapping discs of random colours, with slightly soft edges."""
    torch.manual_seed(seed)
    image = torch.full((1, 3, side_px, side_px), 0.5)
    dice = Dice(image)
    y, x = dice.coordinates()
    for _ in range(side_px // 4):
        distance = torch.hypot(y - dice.uniform(0, side_px), x - dice.uniform(0, side_px))
        color = dice.uniform(0.25, 0.75) + dice.uniform(-0.15, 0.15, 3)
        image = torch.where(distance < dice.log_uniform(3, side_px / 4), color, image)
    return filtered(image, dice.blur(torch.tensor(0.6)))


def add_noise(image: Tensor, sigma: float) -> Tensor:
    return image + sigma / 255 * torch.randn(image.shape)
