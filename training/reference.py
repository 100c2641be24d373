"""Writes PyTorch's result for one input, and the steps on the way, for the engine's tests."""

import argparse
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from training import options
from training.errors import InputError, run_command
from training.images import read_image
from training.inference import denoise
from training.profiles import read_profile, white_profile
from training.weights import load_network


def read_input(path: Path) -> Tensor:
    if path.suffix != ".safetensors":
        return read_image(path)
    try:
        pixels = load_file(path).get("input")
    except SafetensorError as error:
        raise InputError(f"cannot read {path}: {error}") from error
    if pixels is None or pixels.dim() != 3 or pixels.shape[2] not in (1, 3) or not pixels.numel():
        raise InputError(f'{path} needs a tensor "input" of shape [height, width, 1 or 3]')
    if not pixels.is_floating_point() or not pixels.isfinite().all():
        raise InputError(f'"input" in {path} must hold finite floating-point values')
    return pixels.float().permute(2, 0, 1)[None]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m training.reference", description=__doc__)
    parser.add_argument("weights", type=Path)
    parser.add_argument("input", type=Path, help='a picture, or safetensors with a tensor "input"')
    parser.add_argument("output", type=Path, help="the safetensors file to write")
    told = parser.add_mutually_exclusive_group()
    told.add_argument("--sigma", type=options.positive, help="white noise, where white is 255")
    told.add_argument("--profile", type=Path, help="a noise profile that the engine saved")
    parser.add_argument("--brief", action="store_true", help="leave out the steps on the way")
    options.add_settings(parser)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    network = load_network(arguments.weights)
    image = read_input(arguments.input)
    profile = None
    if arguments.profile:
        profile = read_profile(arguments.profile, image.shape[1])
    elif arguments.sigma:
        profile = white_profile(arguments.sigma, image.shape[1])
    result = denoise(network, image, profile, options.read_settings(arguments))

    images = {"input": image, "output": result.output}
    if not arguments.brief:
        images |= {
            "packed": result.packed.features,
            "level_map": result.packed.level_map,
            "change": result.change,
        }
    tensors = {name: planes[0].permute(1, 2, 0) for name, planes in images.items()} | {
        "brightness": result.noise.levels.brightness[0],
        "deviation": result.noise.levels.deviation[0],
        "code": result.noise.code[0],
    }
    arguments.output.write_bytes(save({name: t.contiguous() for name, t in tensors.items()}))


if __name__ == "__main__":
    run_command(main)
