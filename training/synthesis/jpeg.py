"""YCbCr and the lossy steps of JPEG."""

import io
import math
from functools import cache

import torch
from PIL import Image, JpegImagePlugin
from torch import Tensor
from torch.nn import functional

from training.synthesis.dice import Dice, constant

TO_YCBCR = ((0.299, 0.587, 0.114), (-0.168736, -0.331264, 0.5), (0.5, -0.418688, -0.081312))
FROM_YCBCR = ((1, 0, 1.402), (1, -0.344136, -0.714136), (1, 1.772, 0))
BLOCK_PX = 8


def mix_channels(matrix: Tensor, image: Tensor) -> Tensor:
    return (matrix[..., None, None] * image[:, None]).sum(2)


def to_ycbcr(rgb: Tensor) -> Tensor:
    return mix_channels(constant(TO_YCBCR, rgb.device), rgb)


def from_ycbcr(ycbcr: Tensor) -> Tensor:
    return mix_channels(constant(FROM_YCBCR, ycbcr.device), ycbcr)


def by_channel(luma: Tensor, chroma: Tensor) -> Tensor:
    """Joins what applies to Y with what applies to Cb and Cr."""
    return torch.where(constant((1, 0, 0), luma.device)[:, None, None] > 0, luma, chroma)


@cache
def _standard_tables(device: torch.device) -> Tensor:
    """Quality 50 leaves the standard's luma and chroma tables unscaled."""
    file = io.BytesIO()
    Image.new("RGB", (16, 16)).save(file, "JPEG", quality=50)
    file.seek(0)
    tables = JpegImagePlugin.JpegImageFile(file).quantization
    return torch.tensor([tables[0], tables[1]], dtype=torch.float32, device=device).view(2, 8, 8)


@cache
def _block_dct(side_px: int, device: torch.device) -> Tensor:
    steps = torch.arange(BLOCK_PX)
    basis = torch.cos((2 * steps + 1) * steps[:, None] * math.pi / (2 * BLOCK_PX)) / 2
    basis[0] /= math.sqrt(2)
    return torch.kron(torch.eye(side_px // BLOCK_PX), basis).to(device)


def _quantise(planes: Tensor, table: Tensor) -> Tensor:
    dct = _block_dct(planes.shape[3], planes.device)
    blocks = planes.shape[3] // BLOCK_PX
    steps = table.round().clamp(1, 255).repeat(1, 1, blocks, blocks) / 255
    return dct.T @ ((dct @ planes @ dct.T / steps).round() * steps) @ dct


def compress(rgb: Tensor, coarseness: Tensor) -> Tensor:
    """`coarseness` scales the standard tables: 0.1 is quality 95, and 0.5 is quality 75."""
    luma_table, chroma_table = _standard_tables(rgb.device)
    ycbcr = to_ycbcr(rgb.clamp(0, 1))
    luma = _quantise(ycbcr[:, :1], luma_table * coarseness)
    full = _quantise(ycbcr[:, 1:], chroma_table * coarseness)
    half = _quantise(functional.avg_pool2d(ycbcr[:, 1:], 2), chroma_table * coarseness)
    half = functional.interpolate(half, scale_factor=2, mode="bilinear")
    return from_ycbcr(torch.cat([luma, Dice(rgb).sometimes(0.65, half, full)], 1))
