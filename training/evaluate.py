"""Measures a network's PSNR on folders of pictures.

A folder of NAME_noisy and NAME_clean pairs is used as it is. Other pictures count as clean: they
get the noise of --add-noise, or else show how much the network changes them.
"""

import argparse
import zlib
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from training import options
from training.errors import InputError, run_command
from training.images import list_images, list_pairs, read_image, to_bytes, write_image
from training.inference import denoise
from training.networks.adaptive import SHAPES
from training.networks.rounding import Mode, set_mode
from training.profiles import Profile, read_profile, white_profile
from training.weights import load_network

MAX_PSNR = 60  # an unchanged picture would make the mean infinite


def psnr(image: Tensor, reference: Tensor) -> float:
    return min(-10 * (image - reference).square().mean().log10().item(), MAX_PSNR)


def read_pairs(folder: Path) -> Iterator[tuple[Path, Tensor, Tensor]]:
    for path, partner in list_pairs(folder) or [(path, path) for path in list_images(folder)]:
        noisy, clean = read_image(path), read_image(partner)
        if noisy.shape != clean.shape:
            raise InputError(f"{path} and {partner} differ in size or colours")
        yield path, noisy, clean


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m training.evaluate", description=__doc__)
    parser.add_argument("weights", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument(
        "--add-noise", type=options.positive, metavar="SIGMA", help="white, and not clipped"
    )
    told = parser.add_mutually_exclusive_group()
    told.add_argument("--sigma", type=options.positive, help="tell the network this noise")
    told.add_argument("--profiles", type=Path, help="a folder with NAME.profile for each input")
    parser.add_argument("--crop", type=int, choices=range(16), default=0, help="off top and left")
    parser.add_argument("--turn", action="store_true", help="by a quarter")
    parser.add_argument("--each", action="store_true", help="print every picture's figure")
    parser.add_argument("--save", type=Path, help="a folder for the results")
    parser.add_argument("--quality", choices=SHAPES, default="balanced")
    parser.add_argument("--8-bit", action="store_true", dest="rounded", help="as integers would")
    options.add_device(parser)
    return parser.parse_args()


def _told_profile(arguments: argparse.Namespace, path: Path, colors: int) -> Profile | None:
    if arguments.profiles:
        return read_profile(arguments.profiles / f"{path.stem}.profile", colors)
    return white_profile(arguments.sigma, colors) if arguments.sigma else None


def main() -> None:
    arguments = parse_arguments()
    device = options.choose_device(arguments.device)
    network = load_network(arguments.weights).to(device)
    set_mode(network, Mode.ALL if arguments.rounded else Mode.EXACT)
    torch.backends.cudnn.allow_tf32 = False
    if arguments.save:
        arguments.save.mkdir(parents=True, exist_ok=True)

    for folder in arguments.folders:
        figures = []
        for path, *pair in read_pairs(folder):
            noisy, clean = (
                image[:, :, arguments.crop :, arguments.crop :].rot90(int(arguments.turn), (2, 3))
                for image in pair
            )
            if arguments.add_noise:
                generator = torch.Generator().manual_seed(zlib.crc32(path.name.encode()))
                noisy = noisy + torch.randn(noisy.shape, generator=generator) * (
                    arguments.add_noise / 255
                )
            profile = _told_profile(arguments, path, noisy.shape[1])
            output = denoise(network, noisy.to(device), profile, arguments.quality)
            output = to_bytes(output).cpu() / 255
            figures.append(psnr(output, clean))
            if arguments.each:
                print(f"  {path.name}: {psnr(noisy, clean):.2f} to {figures[-1]:.2f} dB")
            if arguments.save:
                write_image(arguments.save / f"{path.stem}.png", output)
        print(f"{folder}: {fmean(figures):.2f} dB over {len(figures)} pictures", flush=True)


if __name__ == "__main__":
    run_command(main)
