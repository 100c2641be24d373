"""Simulated pictures of the kinds that trouble denoisers. Each has a known right result."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from darkroom import Darkroom, Order, Trial, Verdict
from library import Pixels
from measures import Figure, decibels, luminance, rms, smooth, to_bytes
from pictures import load
from PIL import Image

HEIGHT, WIDTH = 320, 480
ROW, COLUMN = np.indices((HEIGHT, WIDTH))
CUBIC, NEAREST = Image.Resampling.BICUBIC, Image.Resampling.NEAREST


def scene(room: Darkroom) -> Pixels:
    """The photo lying down, with room for noise below black and above white."""
    photo = load(room.data / "cbsd68" / f"{room.photo}.png")
    if photo.shape[0] > photo.shape[1]:
        photo = photo.swapaxes(0, 1)
    return np.asarray(38 + 0.7 * photo[:HEIGHT, :WIDTH])


def dice(room: Darkroom) -> np.random.Generator:
    return np.random.default_rng(list(room.photo.encode()))


def lead(order: Order, control: Order, truth: Pixels, part: Any) -> float:
    return decibels(order.result, truth, part) - decibels(control.result, truth, part)


def vignette(room: Darkroom) -> Verdict:
    """Lifted corners have three times the middle's noise. Each part should come out as it does
    when the whole picture has that part's noise."""
    truth = scene(room)
    noise = dice(room).standard_normal(truth.shape)
    outward = np.hypot(2 * COLUMN - WIDTH, 2 * ROW - HEIGHT) / np.hypot(WIDTH, HEIGHT)
    sigma = 5 + 10 * ((outward[..., None] - 0.35) / 0.45).clip(0, 1)
    uneven = room.order("vignette", to_bytes(truth + sigma * noise))
    quiet, loud = (room.order(f"vignette-{s}", to_bytes(truth + s * noise)) for s in (5, 15))

    def judge() -> Iterator[Figure]:
        yield Figure("corners, dB over even noise", lead(uneven, loud, truth, outward > 0.8), -1)
        yield Figure("middle, dB over even noise", lead(uneven, quiet, truth, outward < 0.35), -1)

    return judge


def subject(room: Darkroom) -> Verdict:
    """A phone's portrait mode blurs the background, and with it the background's noise."""
    truth = scene(room)
    noisy = truth + dice(room).normal(0, 12, truth.shape)
    portrait = smooth(truth, 8)
    portrait[:, 161:320] = noisy[:, 161:320]
    uneven = room.order("subject", to_bytes(portrait))
    even = room.order("subject-even", to_bytes(noisy))

    def judge() -> Iterator[Figure]:
        yield Figure("dB over even noise", lead(uneven, even, truth, np.s_[:, 176:304]), -1)

    return judge


def banding(room: Darkroom) -> Verdict:
    """A sensor reads each row of a glowing sky with an offset of its own."""
    glow = np.exp(-0.5 * (np.hypot(COLUMN - 300, ROW - 140) / 70) ** 2)
    truth = np.repeat((70 + 25 * COLUMN / WIDTH + 30 * glow)[..., None], 3, axis=2)
    random = dice(room)
    noisy = truth + random.normal(0, 8, truth.shape) + random.normal(0, 3, (HEIGHT, 1, 1))
    order = room.order("banding", to_bytes(noisy))

    def judge() -> Iterator[Figure]:
        before, after = (np.std((p - truth).mean(axis=(1, 2))) for p in (noisy, order.result))
        yield Figure("times that the rows' offsets are cut", float(before / after), 2)

    return judge


def resized(room: Darkroom, kind: str, ways: list[tuple[int, int, Image.Resampling]]) -> Verdict:
    """Resizing loses nothing, so denoising after it should gain two thirds of what denoising
    before it does."""

    def resize(pixels: Pixels, across: int, down: int, how: Image.Resampling) -> Pixels:
        size = (pixels.shape[1] * across, pixels.shape[0] * down)
        planes = [Image.fromarray(pixels[..., c].astype(np.float32)) for c in range(3)]
        return np.stack([np.asarray(plane.resize(size, how)) for plane in planes], axis=2)

    truth = scene(room)[48:176, 176:304]
    small = room.order(kind, to_bytes(truth + dice(room).normal(0, 12, truth.shape)))
    names = [f"{across}x{down}-{how.name.lower()}" for across, down, how in ways]
    orders = [
        room.order(f"{kind}-{name}", to_bytes(resize(small.pixels, *way)))
        for name, way in zip(names, ways, strict=True)
    ]

    def judge() -> Iterator[Figure]:
        for name, way, order in zip(names, ways, orders, strict=True):
            large = resize(truth, *way)
            start = decibels(order.pixels, large)
            possible = decibels(resize(small.result, *way), large) - start
            gained = decibels(order.result, large) - start
            yield Figure(f"{name}, dB gained", gained, 2 / 3 * possible)

    return judge


def enlarged(room: Darkroom) -> Verdict:
    return resized(room, "enlarged", [(2, 2, CUBIC), (2, 2, NEAREST), (4, 4, CUBIC)])


def stretched(room: Darkroom) -> Verdict:
    return resized(room, "stretched", [(2, 1, CUBIC), (4, 1, CUBIC)])


def rim(room: Darkroom) -> Verdict:
    """Slanted stripes run into the picture's edges, where a pixel has half its neighbours. That
    explains a loss of 3 dB."""
    stripes = 128 + 60 * np.sin(2 * np.pi * (COLUMN + ROW)[:203, :301] / 12)
    truth = np.repeat(stripes[..., None], 3, axis=2)
    order = room.order("rim", to_bytes(truth + dice(room).normal(0, 10, truth.shape)))

    def judge() -> Iterator[Figure]:
        edges = np.s_[:4], np.s_[-4:], np.s_[:, :4], np.s_[:, -4:]
        worst = min(decibels(order.result, truth, edge) for edge in edges)
        inside = decibels(order.result, truth, np.s_[16:-16, 16:-16])
        yield Figure("worst edge, dB over the inside", worst - inside, -4)

    return judge


def hot(room: Darkroom) -> Verdict:
    """In a long exposure, some pixels have one colour stuck at white."""
    truth, random = 0.4 * scene(room), dice(room)
    sound = room.order("hot-none", to_bytes(truth + random.normal(0, 5, truth.shape)))
    is_stuck = np.zeros(truth.shape, bool)
    is_stuck[tuple(random.integers((4, 4, 0), (HEIGHT - 4, WIDTH - 4, 3), (150, 3)).T)] = True
    order = room.order("hot", to_bytes(np.where(is_stuck, 255, sound.pixels)))

    def judge() -> Iterator[Figure]:
        before, after = ((p - truth)[is_stuck].mean() for p in (order.pixels, order.result))
        yield Figure("percent removed", 100 * (1 - after / before), 75)
        others = lead(order, sound, truth, ~is_stuck.any(axis=2))
        yield Figure("other pixels, dB over a sound sensor", others, -0.5)

    return judge


def lamps(room: Darkroom) -> Verdict:
    """Linear light with shot noise: lamps of 10 to 10,000 times the night around them."""
    night, noise, powers = 0.02, 0.002, (0.2, 2, 20, 200)
    distance = np.hypot(COLUMN % 120 - 60, ROW % 106 - 53)[..., None]
    power = np.array(powers)[COLUMN // 120][..., None]
    truth = night + power * smooth(distance < 4.5, 0.8)
    noisy = dice(room).normal(truth, noise * np.sqrt(truth / night))
    order = room.order("lamps", noisy.astype(np.float32))

    def judge() -> Iterator[Figure]:
        for lamp in powers:
            left = rms((order.result - truth)[(power == lamp) & (abs(distance - 17) < 7)])
            yield Figure(f"times that the noise around a lamp of {lamp} is cut", noise / left, 2)

    return judge


def berries(room: Darkroom) -> Verdict:
    """Small red discs differ from the green around them only in colour."""
    red, green, keeps = np.array([170, 60, 60]), np.array([85, 125, 80]), {3: 70, 5: 85, 9: 85}
    width = np.array(list(keeps))[ROW // 32 % len(keeps)]
    is_berry = 2 * np.hypot(COLUMN % 32 - 16, ROW % 32 - 16) < width
    truth = np.where(is_berry[..., None], red, green)
    order = room.order("berries", to_bytes(truth + dice(room).normal(0, 15, truth.shape)))

    def judge() -> Iterator[Figure]:
        redness = np.array([1, -1, 0])
        for px, least in keeps.items():
            found = order.result[is_berry & (width == px)].mean(axis=0)
            kept = (found - green) @ redness / ((red - green) @ redness)
            yield Figure(f"percent of the colour kept at {px} px", 100 * kept, least)

    return judge


def photons(room: Darkroom) -> Verdict:
    """Bare counts in 16 bits. A plain blur keeps their mean, and is hard to beat."""
    light, random, step = luminance(scene(room)) ** 2, dice(room), 1000
    truths = {mean: light * mean / light.mean() for mean in (0.2, 2)}
    orders = {
        mean: room.order(f"photons-{mean}", (step * random.poisson(truth)).astype(np.uint16))
        for mean, truth in truths.items()
    }

    def judge() -> Iterator[Figure]:
        for mean, order in orders.items():
            truth, radii = step * truths[mean], (0.5, 0.7, 1, 1.5, 2, 3, 4, 6)
            blurred = max(decibels(smooth(order.pixels, px), truth) for px in radii)
            ahead = decibels(order.result, truth) - blurred
            moved = 100 * abs(order.result.mean() / order.pixels.mean() - 1)
            yield Figure(f"{mean} a pixel, dB over the best blur", ahead, -0.5)
            yield Figure(f"{mean} a pixel, percent that the mean moves", moved, most=3)

    return judge


def screentone(room: Darkroom) -> Verdict:
    """A scan of the photo in print. The dots are the picture, and must stay."""
    threshold = 255 * (1 + np.cos(0.74 * COLUMN) * np.cos(0.74 * ROW)) / 2
    is_paper = smooth(luminance(scene(room)), 2) > threshold[..., None]
    truth = smooth(35 + 190 * is_paper, 0.8)
    order = room.order("screentone", to_bytes(truth + dice(room).normal(0, 5, truth.shape)))

    def contrast(pixels: Pixels) -> Pixels:
        dots = (pixels - smooth(pixels, 3)).reshape(HEIGHT // 32, 32, WIDTH // 32, 32)
        return np.asarray(np.sqrt(np.mean(dots**2, axis=(1, 3))))

    def judge() -> Iterator[Figure]:
        kept = float(np.min(contrast(order.result) / contrast(truth)))
        yield Figure("percent of the dots kept, where least is", 100 * kept, 90)
        gained = decibels(order.result, truth) - decibels(order.pixels, truth)
        yield Figure("dB gained", gained, 0)

    return judge


KINDS: list[Trial] = [
    vignette,
    subject,
    banding,
    enlarged,
    stretched,
    rim,
    hot,
    lamps,
    berries,
    photons,
    screentone,
]
