"""Trains a network from a folder of photos, and exports it."""

import argparse
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

from training import options
from training.errors import InputError, run_command
from training.loop import Lesson, run_steps
from training.losses import adaptive_loss, dncnn_loss, told_profile
from training.networks.adaptive import Adaptive
from training.networks.dncnn import Dncnn
from training.optimiser import Optimiser
from training.synthesis import noise
from training.synthesis.batches import MARGIN_PX, Mixture, make_batch
from training.synthesis.photos import Photos
from training.weights import Network, load_network, save_network


class Recipe(NamedTuple):
    architecture: type[Network]
    crop_px: int
    mixture: Mixture


RECIPES = {
    "adaptive": Recipe(
        Adaptive,
        128,
        [
            (noise.camera, 23),
            (noise.raw_conversion, 4),
            (noise.grain, 3),
            (noise.photons, 3),
            (noise.night_sky, 1),
            (noise.gaussian, 9),
            (noise.shaped_white, 2),
            (noise.untouched, 3),
        ],
    ),
    "dncnn": Recipe(
        Dncnn,
        96,
        [
            (noise.gaussian, 23),
            (noise.camera, 4),
            (noise.raw_conversion, 1),
            (noise.grain, 1),
            (noise.photons, 1),
            (noise.night_sky, 1),
            (noise.shaped_white, 1),
        ],
    ),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m training.train", description=__doc__)
    parser.add_argument("network", choices=RECIPES)
    parser.add_argument("photos", type=Path, help="a folder of clean photos")
    parser.add_argument("output", type=Path, help="the safetensors file to write")
    parser.add_argument("--seconds", type=options.positive, required=True, help="how long to train")
    parser.add_argument("--start-from", type=Path, help="weights to go on from")
    parser.add_argument("--rate", type=options.positive, default=1, help="scales learning rates")
    parser.add_argument("--crop", type=int, choices=range(32, 257, 16), help="side in pixels")
    parser.add_argument("--seed", type=int, default=0)
    options.add_device(parser)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    recipe = RECIPES[arguments.network]
    device = options.choose_device(arguments.device)
    if arguments.output.is_dir() or not arguments.output.parent.is_dir():
        raise InputError(f"{arguments.output} must name a file in a folder that exists")
    torch.manual_seed(arguments.seed)
    torch.backends.cudnn.benchmark = True

    network = load_network(arguments.start_from) if arguments.start_from else recipe.architecture()
    if not isinstance(network, recipe.architecture):
        raise InputError(f"{arguments.start_from} holds another network than {arguments.network}")
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    photos = Photos(arguments.photos, (arguments.crop or recipe.crop_px) + MARGIN_PX, device)

    def make_lesson(steps: int) -> Lesson:
        batch = make_batch(photos, [(kind, count * steps) for kind, count in recipe.mixture])
        return batch, told_profile(batch)

    find_loss = (
        partial(adaptive_loss, network)
        if isinstance(network, Adaptive)
        else partial(dncnn_loss, network)
    )
    optimiser = Optimiser(network, device, arguments.rate)
    steps = run_steps(make_lesson, find_loss, optimiser, arguments.seconds, device)
    summary = f"{arguments.network}, {steps} steps on {photos.count} photos"
    save_network(network, arguments.output, summary)
    print(f"{arguments.output}: {summary}")


if __name__ == "__main__":
    run_command(main)
