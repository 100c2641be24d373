"""Collects the pictures that trials want denoised, so that GIMP starts once for many of them."""

import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import tifffile
from library import Engine, Pixels
from measures import Figure
from pictures import load
from PIL import Image

Settings = dict[str, object]
Denoiser = Callable[[dict[str, Pixels], Settings], dict[str, Pixels]]


@dataclass
class Order:
    """A picture in 8 bits, 16 bits or linear float. Its result has the same scale."""

    name: str
    pixels: Pixels
    result: Pixels = field(init=False, repr=False)


@dataclass
class Darkroom:
    data: Path
    photo: str  # the one of cbsd68 that simulated noise is added to
    every: int  # the step through a set's pictures
    settings: Settings
    orders: dict[tuple[tuple[str, object], ...], list[Order]] = field(
        default_factory=lambda: defaultdict(list)
    )

    def order(self, name: str, pixels: Pixels, **changes: object) -> Order:
        order = Order("-".join([name, *(f"{k}-{v}" for k, v in changes.items())]), pixels)
        settings = self.settings | changes
        if "preset" in changes:  # which has a quality of its own
            del settings["quality"]
        self.orders[tuple(sorted(settings.items()))].append(order)
        return order

    def develop(self, denoise: Denoiser) -> None:
        for settings, orders in self.orders.items():
            results = denoise({order.name: order.pixels for order in orders}, dict(settings))
            for order in orders:
                order.result = results[order.name].astype(float)


# A trial orders its pictures, and returns what judges them once they are developed.
Verdict = Callable[[], Iterator[Figure]]
Trial = Callable[[Darkroom], Verdict]


def through_gimp(command: Path, folder: Path) -> Denoiser:
    """The pictures stay in `folder`, under "in" and "out"."""

    def denoise(pictures: dict[str, Pixels], settings: Settings) -> dict[str, Pixels]:
        inputs, outputs = folder / "in", folder / "out"
        paths = {}
        for place in inputs, outputs:
            place.mkdir(parents=True, exist_ok=True)
        for name, pixels in pictures.items():
            is_float = pixels.dtype == np.float32
            paths[name] = inputs / f"{name}.{'tif' if is_float else 'png'}"
            if is_float:
                tifffile.imwrite(paths[name], pixels.squeeze())
            else:
                Image.fromarray(pixels.squeeze()).save(paths[name], compress_level=1)
        options = [f"--{key}={value}" for key, value in settings.items()]
        words = [command, *paths.values(), f"{outputs}/", "--quiet", "--existing=replace", *options]
        subprocess.run([str(word) for word in words], check=True)
        return {name: read(outputs / path.name) for name, path in paths.items()}

    def read(path: Path) -> Pixels:
        return np.atleast_3d(tifffile.imread(path)) if path.suffix == ".tif" else load(path)

    return denoise


def through_engine(library: Path) -> Denoiser:
    def denoise(pictures: dict[str, Pixels], settings: Settings) -> dict[str, Pixels]:
        engine = Engine(library, "auto")
        return {
            name: engine.denoise(pixels, pixels.dtype == np.float32, **settings)[0]
            for name, pixels in pictures.items()
        }

    return denoise
