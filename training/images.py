"""Reads and writes pictures as [1, colors, y, x] tensors."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from training.errors import InputError

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp")


def list_images(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES)
    if not paths:
        raise InputError(f"{folder} holds no pictures ({', '.join(SUFFIXES)})")
    return paths


def list_pairs(folder: Path) -> list[tuple[Path, Path]]:
    """Each NAME_noisy with its NAME_clean."""
    noisy = [path for path in list_images(folder) if path.stem.endswith("_noisy")]
    return [(path, path.with_stem(path.stem.removesuffix("_noisy") + "_clean")) for path in noisy]


def read_bytes(path: Path) -> Tensor:
    try:
        with Image.open(path) as image:
            if image.mode.startswith(("I", "F")):
                raise InputError(f"{path} has more than 8 bits a sample")
            pixels = np.array(image.convert("L" if image.mode in ("L", "LA") else "RGB"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error}") from error
    return torch.from_numpy(np.atleast_3d(pixels)).permute(2, 0, 1)[None]


def read_image(path: Path) -> Tensor:
    return read_bytes(path) / 255


def to_bytes(image: Tensor) -> Tensor:
    return (image * 255).round().clamp(0, 255).byte()


def write_image(path: Path, image: Tensor) -> None:
    Image.fromarray(to_bytes(image)[0].permute(1, 2, 0).squeeze(2).cpu().numpy()).save(path)
