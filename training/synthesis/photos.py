"""Keeps every training picture on the device, and cuts random crops."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from training.errors import InputError
from training.images import list_images, list_pairs, read_bytes

SCALES = (1, 0.75, 0.5)


def _read(paths: Sequence[Path], side_px: int, device: torch.device) -> Iterator[Tensor]:
    with ThreadPoolExecutor() as pool:
        for path, picture in zip(paths, pool.map(read_bytes, paths), strict=True):
            if min(picture.shape[2:]) < side_px:
                raise InputError(f"{path} is too small: each side needs {side_px} pixels")
            yield picture.to(device).expand(1, 3, -1, -1)


class _Pictures:
    def __init__(self, pictures: Iterable[Tensor], side_px: int, device: torch.device) -> None:
        self.side_px = side_px
        self.device = device
        pixels, entries, offset = [], [], 0
        for picture in pictures:
            pixels.append(picture[0].flatten(1).T)
            entries.append((offset, *picture.shape[2:]))
            offset += len(pixels[-1])
        self.pixels = torch.cat(pixels)
        self.entries = torch.tensor(entries, device=device)
        # The root of the area: large photos offer more crops, but must not drown the small ones.
        sizes = (self.entries[:, 1] * self.entries[:, 2]).sqrt()
        self.thresholds = (sizes.cumsum(0) / sizes.sum())[:-1]

    def crops(self, count: int) -> Tensor:
        """Crops in any of the eight orientations."""
        chance = torch.rand(6, count, 1, 1, device=self.device)
        offset, height, width = self.entries[torch.bucketize(chance[0], self.thresholds)].unbind(3)
        steps = torch.arange(self.side_px, device=self.device)
        down = torch.where(chance[1] < 0.5, steps[:, None], steps.flip(0)[:, None])
        across = torch.where(chance[2] < 0.5, steps, steps.flip(0))
        turned = chance[3] < 0.5
        y = torch.where(turned, across, down) + (chance[4] * (height - self.side_px)).long()
        x = torch.where(turned, down, across) + (chance[5] * (width - self.side_px)).long()
        return self.pixels[offset + y * width + x].permute(0, 3, 1, 2).contiguous() / 255


class Photos(_Pictures):
    """Clean photos, each at a few scales."""

    def __init__(self, folders: Sequence[Path], side_px: int, device: torch.device) -> None:
        paths = [path for folder in folders for path in list_images(folder)]
        self.count = len(paths)

        def scaled(photo: Tensor) -> Iterator[Tensor]:
            for scale in SCALES:
                size = [round(length * scale) for length in photo.shape[2:]]
                if min(size) >= side_px:
                    small = functional.interpolate(
                        photo.float(), size, mode="bicubic", antialias=True
                    )
                    yield small.round().clamp(0, 255).byte()

        photos = _read(paths, side_px, device)
        super().__init__((copy for photo in photos for copy in scaled(photo)), side_px, device)


class Pairs(_Pictures):
    """Real pairs. A crop has the noisy picture's channels, then the clean one's."""

    def __init__(self, folder: Path, side_px: int, device: torch.device) -> None:
        paths = list_pairs(folder)
        if not paths:
            raise InputError(f"{folder} holds no pairs named NAME_noisy and NAME_clean")
        self.count = len(paths)
        sides = [list(_read(side, side_px, device)) for side in zip(*paths, strict=True)]
        for (path, partner), noisy, clean in zip(paths, *sides, strict=True):
            if noisy.shape != clean.shape:
                raise InputError(f"{path} and {partner} differ in size")
        super().__init__((torch.cat(pair, 1) for pair in zip(*sides, strict=True)), side_px, device)
