"""Trains a network from folders of photos, and exports it."""

import argparse
from functools import partial
from pathlib import Path

import torch

from training import options
from training.errors import InputError, run_command
from training.loop import Lesson, Trainer
from training.losses import adaptive_loss, dncnn_loss, told_profile
from training.networks.adaptive import Adaptive
from training.optimiser import Optimiser
from training.recipes import RECIPES
from training.synthesis.batches import MARGIN_PX, make_batch
from training.synthesis.photos import Pairs, Photos
from training.weights import load_network, save_network


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m training.train", description=__doc__)
    parser.add_argument("network", choices=RECIPES)
    parser.add_argument("photos", type=Path, nargs="+", help="folders of clean photos")
    parser.add_argument("output", type=Path, help="the safetensors file to write")
    parser.add_argument("--pairs", type=Path, help="a folder of NAME_noisy and NAME_clean pairs")
    parser.add_argument("--seconds", type=options.positive, required=True, help="how long to train")
    parser.add_argument("--start-from", type=Path, help="weights to go on from")
    parser.add_argument("--rate", type=options.positive, default=1, help="scales learning rates")
    parser.add_argument("--crop", type=int, choices=range(16, 257, 16), help="side in pixels")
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
    side_px = (arguments.crop or recipe.crop_px) + MARGIN_PX
    photos = Photos(arguments.photos, side_px, device)
    pairs = Pairs(arguments.pairs, side_px, device) if arguments.pairs else None
    mixture = recipe.mixture(pairs)

    def make_lesson() -> Lesson:
        batch = make_batch(photos, mixture, recipe.defect_chance)
        return batch, told_profile(batch)

    find_loss = (
        partial(adaptive_loss, network)
        if isinstance(network, Adaptive)
        else partial(dncnn_loss, network)
    )
    optimiser = Optimiser(network, device, arguments.rate)
    steps = Trainer(network, make_lesson, find_loss, optimiser).run(arguments.seconds)
    summary = f"{arguments.network}, {steps} steps on {photos.count} photos"
    summary += f" and {pairs.count} pairs" if pairs else ""
    save_network(network, arguments.output, summary)
    print(f"{arguments.output}: {summary}")


if __name__ == "__main__":
    run_command(main)
