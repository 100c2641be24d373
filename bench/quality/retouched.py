"""Real noise after what photographers do to a picture, which changes how that noise looks."""

from collections.abc import Callable, Iterator
from statistics import fmean

import numpy as np
from darkroom import Darkroom, Order, Trial, Verdict
from library import Pixels
from measures import Figure, decibels, to_bytes
from pictures import load
from sets import files

SIDE_PX = 256
GROUND_PX = 640
LUMA = (0.2126, 0.7152, 0.0722)
SEPIA = (1, 0.85, 0.65)


def real_pairs(room: Darkroom) -> Iterator[tuple[Order, Pixels]]:
    for folder, step in ("cc15", 1), ("sidd40", 2):
        for _, path in files(room, folder, "*_noisy.*")[::step]:
            noisy, clean = (
                load(path.with_name(path.name.replace("_noisy.", kind)))[:SIDE_PX, :SIDE_PX, :3]
                for kind in ("_noisy.", "_clean.")
            )
            yield room.order(f"corner-{folder}-{path.stem}", noisy), clean


def report(shares: dict[str, float]) -> Iterator[Figure]:
    worst = min(shares, key=shares.__getitem__)
    yield Figure("percent of the gain in dB that is kept, mean", fmean(shares.values()))
    yield Figure(f"in {worst}, the worst", shares[worst])


def converted(room: Darkroom, name: str, convert: Callable[[Pixels], Pixels]) -> Verdict:
    """What denoising gains after the conversion, beside what it gains before it."""
    cases = [
        (usual, room.order(f"{name}-{usual.name}", to_bytes(convert(usual.pixels))), convert(clean))
        for usual, clean in real_pairs(room)
    ]

    def share(usual: Order, order: Order, truth: Pixels) -> float:
        start, before = decibels(order.pixels, truth), to_bytes(convert(usual.result))
        return 100 * (decibels(order.result, truth) - start) / (decibels(before, truth) - start)

    return lambda: report({case[1].name: share(*case) for case in cases})


def monochrome(room: Darkroom) -> Verdict:
    return converted(room, "monochrome", lambda pixels: (pixels @ LUMA)[..., None])


def toned(room: Darkroom) -> Verdict:
    return converted(room, "toned", lambda pixels: pixels.mean(2, keepdims=True) * SEPIA)


def cut_out(room: Darkroom) -> Verdict:
    """A subject on a smooth ground, which in every second picture has a faint noise of its own."""
    random, cases = np.random.default_rng(0), []
    start = (GROUND_PX - SIDE_PX) // 2
    part = np.s_[start : start + SIDE_PX, start : start + SIDE_PX]
    row, column = np.indices((GROUND_PX, GROUND_PX))[..., None]
    ground = 110 + 40 * np.sin(column / 500) + 30 * np.cos(row / 400)
    for index, (usual, clean) in enumerate(real_pairs(room)):
        pixels = to_bytes(ground + random.normal(0, index % 2, (GROUND_PX, GROUND_PX, 3)))
        pixels[part] = usual.pixels
        cases.append((usual, room.order(f"cut-out-{usual.name}", pixels), clean))

    def share(usual: Order, order: Order, truth: Pixels) -> float:
        start, alone = decibels(usual.pixels, truth), decibels(usual.result, truth)
        return 100 * (decibels(order.result[part], truth) - start) / (alone - start)

    return lambda: report({case[1].name: share(*case) for case in cases})


RETOUCHED: list[Trial] = [monochrome, toned, cut_out]
