"""Command-line options that the commands share."""

import argparse

import torch

from training.errors import InputError
from training.inference import Settings
from training.networks.adaptive import SHAPES


def positive(text: str) -> float:
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
    return float(text)


def percent(text: str) -> float:
    if not 0 <= float(text) <= 300:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 300")
    return float(text)


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")


def choose_device(name: str) -> torch.device:
    if name == "cpu":
        return torch.device("cpu")
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA device")
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def add_settings(parser: argparse.ArgumentParser) -> None:
    defaults = Settings()
    parser.add_argument("--quality", choices=SHAPES, default=defaults.quality)
    parser.add_argument("--luminance", type=percent, default=defaults.luminance)
    parser.add_argument("--color", type=percent, default=defaults.color)


def read_settings(arguments: argparse.Namespace) -> Settings:
    return Settings(arguments.quality, arguments.luminance, arguments.color)
