"""What is done to a picture after it has its noise."""

import torch
from torch import Tensor
from torch.nn import functional

from training.synthesis import jpeg
from training.synthesis.dice import Dice, filtered
from training.synthesis.shots import Kind, Shots


def _resample(images: Tensor) -> Tensor:
    dice = Dice(images)
    zoom = dice.sometimes(0.7, dice.log_uniform(1.1, 4.5), dice.log_uniform(0.6, 1))
    is_blocky = dice.coin(0.15)
    zoom = torch.where(is_blocky | dice.coin(0.2), zoom.round().clamp(min=2), zoom)
    zoom_down = dice.sometimes(0.35, dice.sometimes(0.6, zoom**0, zoom ** dice.uniform(0, 1)), zoom)
    y, x = dice.coordinates()
    across, down = (x + 0.5) / zoom, (y + 0.5) / zoom_down
    places = torch.stack([across.expand_as(images[:, :1]), down.expand_as(images[:, :1])], 4)[:, 0]
    places = torch.where(is_blocky, places.floor() + 0.5, places)
    grid = places * (2 / dice.side_px) - 1
    return functional.grid_sample(images, grid, "bicubic", "reflection", align_corners=False)


def retouch(images: Tensor) -> Tensor:
    """Sharpening, saturation and contrast, the same for each three channels."""
    dice = Dice(images)
    sharpen = dice.sometimes(0.4, dice.uniform(0, 2)) * (1 - dice.blur(dice.log_uniform(0.6, 2)))
    pictures = torch.unflatten(filtered(images, 1 + sharpen), 1, (-1, 3))
    saturation = dice.sometimes(0.4, dice.uniform(0.5, 1.6), 1)[..., None]
    images = torch.lerp(pictures.mean(2, keepdim=True), pictures, saturation).flatten(1, 2)
    middle = images.mean((1, 2, 3), keepdim=True)
    return torch.lerp(middle, images, dice.sometimes(0.3, dice.uniform(1, 1.8), 1))


def make_monochrome(shots: Shots) -> Shots:
    """Mixes the channels of the grey pictures as converters do, and tones some.

    A toned picture's noise has the picture's own colour, just as texture has.
    """
    dice = Dice(shots.noisy)
    is_mixed = shots.is_grey & ~shots.is_uniform & ~shots.is_float
    is_toned = is_mixed & dice.coin(0.35)
    weights = dice.sometimes(0.5, dice.uniform(0, 1, 3), 1)
    tint = dice.uniform(-1, 1, 3) * dice.log_uniform(0.04, 0.6) * is_toned
    share = dice.sometimes(0.5, dice.uniform(0, 1), dice.coin(0.5).float())
    gains, powers = ((tint - tint.amax(1, keepdim=True)) * share).exp(), (tint * (share - 1)).exp()

    def convert(rgb: Tensor) -> Tensor:
        grey = (rgb * weights).sum(1, keepdim=True) / weights.sum(1, keepdim=True)
        return torch.where(is_mixed, gains * grey.sign() * grey.abs() ** powers, rgb)

    return shots._replace(
        noisy=convert(shots.noisy), clean=convert(shots.clean), is_grey=shots.is_grey & ~is_toned
    )


def edited(kind: Kind) -> Kind:
    """The same noise in a picture that was saved, resized, retouched and saved again."""

    def edit(rgb: Tensor) -> Shots:
        shots, dice = kind(rgb), Dice(rgb)
        saved = jpeg.compress(shots.noisy, shots.jpeg_coarseness)
        noisy = torch.where(shots.jpeg_coarseness > 0, saved, shots.noisy)
        noisy, clean = retouch(_resample(torch.cat([noisy, shots.clean], 1))).chunk(2, 1)
        coarseness = dice.sometimes(0.35, dice.log_uniform(0.03, 0.5)) * ~shots.is_float
        return shots._replace(
            noisy=noisy, clean=clean, jpeg_coarseness=coarseness, is_uniform=dice.coin(0)
        )

    return edit
