"""Keeps every photo on the device at a few scales, and cuts random crops."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from training.errors import InputError
from training.images import list_images, read_bytes

SCALES = (1, 0.75, 0.5)


class Photos:
    def __init__(self, folder: Path, side_px: int, device: torch.device) -> None:
        self.side_px = side_px
        self.device = device
        paths = list_images(folder)
        with ThreadPoolExecutor() as pool:
            photos = list(pool.map(read_bytes, paths))
        self.count = len(photos)
        pixels, entries, offset = [], [], 0
        for path, photo in zip(paths, photos, strict=True):
            if min(photo.shape[2:]) < side_px:
                raise InputError(f"{path} is too small: each side needs {side_px} pixels")
            full_size = photo.to(device).expand(1, 3, -1, -1).float()
            for scale in SCALES:
                height, width = (round(length * scale) for length in photo.shape[2:])
                if min(height, width) < side_px:
                    break
                scaled = functional.interpolate(
                    full_size, (height, width), mode="bicubic", antialias=True
                )
                pixels.append(scaled[0].round().clamp(0, 255).byte().flatten(1).T)
                entries.append((offset, height, width))
                offset += height * width
        self.pixels = torch.cat(pixels)
        self.entries = torch.tensor(entries, device=device)
        # The root of the area: large photos offer more crops, but must not drown the small ones.
        sizes = (self.entries[:, 1] * self.entries[:, 2]).sqrt()
        self.thresholds = (sizes.cumsum(0) / sizes.sum())[:-1]

    def crops(self, count: int) -> Tensor:
        """RGB crops in any of the eight orientations."""
        chance = torch.rand(6, count, 1, 1, device=self.device)
        offset, height, width = self.entries[torch.bucketize(chance[0], self.thresholds)].unbind(3)
        steps = torch.arange(self.side_px, device=self.device)
        down = torch.where(chance[1] < 0.5, steps[:, None], steps.flip(0)[:, None])
        across = torch.where(chance[2] < 0.5, steps, steps.flip(0))
        turned = chance[3] < 0.5
        y = torch.where(turned, across, down) + (chance[4] * (height - self.side_px)).long()
        x = torch.where(turned, down, across) + (chance[5] * (width - self.side_px)).long()
        return self.pixels[offset + y * width + x].permute(0, 3, 1, 2).contiguous() / 255
