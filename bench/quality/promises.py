"""What the defaults, the presets and the sliders promise, tried mostly on real pictures."""

from collections.abc import Iterator
from itertools import pairwise, permutations

import numpy as np
from darkroom import Darkroom, Order, Trial, Verdict
from kinds import dice, scene
from library import Pixels
from measures import Figure, color, decibels, luminance, rms, speckle, to_bytes
from pictures import load
from sharpening import sharpening
from skimage.transform import iradon, radon

# Where these pictures show nothing but noise.
EVEN_AREAS = {
    "rni15/Stars": np.s_[60:110, 500:560],
    "rni15/Boy": np.s_[590:680, 540:660],
    "film/scan": np.s_[300:420, 120:380],
}
PRESETS = ("high-iso", "film-scan", "astronomy", "microscopy")
SLIDERS = {"luminance": luminance, "color": color}


def order_file(room: Darkroom, trial: str, name: str, **changes: object) -> Order:
    pixels = load(room.data / f"{name}.png")[..., :3]
    return room.order(f"{trial}-{name.replace('/', '-')}", pixels, **changes)


def even_areas(room: Darkroom, **changes: object) -> Verdict:
    """No islands of noise stay in a sky, on a wall or in a film's grain."""
    orders = {name: order_file(room, "even", name, **changes) for name in EVEN_AREAS}

    def judge() -> Iterator[Figure]:
        for name, order in orders.items():
            pair = order.pixels, order.result
            before, after = (speckle(luminance(pixels), EVEN_AREAS[name]) for pixels in pair)
            yield Figure(f"times that the noise is cut in {order.name}", before / after, 3.5)

    return judge


def presets(room: Darkroom) -> Verdict:
    """The same holds with each preset, but for the grain that it puts back."""
    verdicts = [even_areas(room, preset=name, grain=0) for name in PRESETS]
    return lambda: (figure for verdict in verdicts for figure in verdict())


def sand(room: Darkroom) -> Verdict:
    """A clean photo that is fine texture all over."""
    order = order_file(room, "sand", "cbsd68/196073")

    def judge() -> Iterator[Figure]:
        yield Figure("dB against the input", decibels(order.result, order.pixels), 34)

    return judge


def sliders(room: Darkroom) -> Verdict:
    """Each acts evenly up to 100, goes on above that, and leaves the other's channel alone."""
    name, below, above = "rni15/Stars", (25, 50, 75), (150, 200, 300)
    usual = order_file(room, "sliders", name)
    orders = {
        slider: {value: order_file(room, "sliders", name, **{slider: value}) for value in values}
        for slider, values in dict.fromkeys(SLIDERS, below + above).items()
    }

    def judge() -> Iterator[Figure]:
        for (slider, own), (_, other) in permutations(SLIDERS.items()):
            results = {0: usual.pixels, 100: usual.result}
            results |= {value: order.result for value, order in orders[slider].items()}
            left = {value: speckle(own(p), EVEN_AREAS[name]) for value, p in results.items()}
            for value in below:
                share = 100 * (left[0] - left[value]) / (left[0] - left[100])
                yield Figure(f"percent removed at {slider} {value}", share, value - 10, value + 10)
            for lower, value in pairwise((100, *above)):
                yield Figure(f"noise left at {slider} {value}", left[value], most=left[lower])
            leak = max(rms(other(o.result - usual.result)) for o in orders[slider].values())
            yield Figure(f"levels that {slider} moves the other channel", leak, most=0.6)

    return judge


def channels(room: Darkroom) -> Verdict:
    """One of red, green and blue is quiet, and another is loud. None may get worse."""
    truth, random = scene(room), dice(room)
    orders = {
        sigmas: room.order(
            "channels-" + "-".join(map(str, sigmas)),
            to_bytes(truth + random.normal(0, sigmas, truth.shape)),
        )
        for sigmas in [*permutations((3, 8, 20)), (3, 3, 20), (20, 3, 20)]
    }

    def judge() -> Iterator[Figure]:
        for sigmas, order in orders.items():
            parts = [np.s_[..., c] for c in range(3)]
            gains = [
                decibels(order.result, truth, p) - decibels(order.pixels, truth, p) for p in parts
            ]
            yield Figure(f"sigmas {sigmas}, least dB that a channel gains", min(gains), 0)

    return judge


def scan(slice_: Pixels, random: np.random.Generator) -> tuple[Pixels, Pixels]:
    """The slice within the scanner's circle, and its filtered back-projection from 360 views of
    20,000 photons a ray. Values are Hounsfield units plus 1024."""
    air, attenuation_per_unit, photons = 24, 0.0168 / 1000, 20_000
    angles, radius = np.arange(360) / 2, len(slice_) // 2
    is_inside = np.hypot(*(np.indices(slice_.shape) - radius)) < radius
    truth = np.maximum(slice_.astype(float) - air, 0) * is_inside
    counts = random.poisson(photons * np.exp(-radon(truth * attenuation_per_unit, angles)))
    found = iradon(np.log(photons / np.maximum(counts, 1)), angles) / attenuation_per_unit
    return truth[..., None] + air, found[..., None] + air


def low_dose(room: Darkroom) -> Verdict:
    """Streaks in CT slices. Non-local means is the usual remedy, and sets the bar."""
    pedestal, least_in_body = 1024, 524  # the first keeps the noise clear of 0
    random, cases = dice(room), []
    for path in sorted((room.data / "ct").glob("slice-*.png"))[:: room.every]:
        truth, found = scan(load(path)[..., 0], random)
        pixels = np.rint(found + pedestal).clip(0).astype(np.uint16)
        name = f"low-dose-{path.stem}"
        cases.append((truth, room.order(name, pixels), room.order(name, pixels, method="nlm")))

    def cut(truth: Pixels, order: Order) -> float:
        errors = ((p - (truth + pedestal)) for p in (order.pixels, order.result))
        before, after = (rms(error[truth > least_in_body]) for error in errors)
        return before / after

    def judge() -> Iterator[Figure]:
        ours, bars = np.array([(cut(truth, a), cut(truth, b)) for truth, a, b in cases]).T
        worst = np.argmin(ours / bars)
        yield Figure("times that NLM cuts the error, mean", bars.mean(), 1.6)
        yield Figure("times that the error is cut, mean", ours.mean(), bars.mean())
        yield Figure(f"in {cases[worst][1].name}, the worst beside NLM", ours[worst], bars[worst])

    return judge


PROMISES: list[Trial] = [even_areas, presets, sand, sliders, channels, low_dose, sharpening]
