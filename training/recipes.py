"""Which noise each network learns from."""

from functools import partial
from typing import NamedTuple

from training.networks.adaptive import Adaptive
from training.networks.dncnn import Dncnn
from training.synthesis import cameras, instruments, plain
from training.synthesis.batches import Mixture, Share
from training.synthesis.editing import edited
from training.synthesis.grain import grain
from training.synthesis.photos import Pairs
from training.weights import Network


class Recipe(NamedTuple):
    architecture: type[Network]
    crop_px: int
    defect_chance: float
    simulated: Mixture  # the crops of one lesson
    recorded: int

    def mixture(self, pairs: Pairs | None) -> Mixture:
        if pairs is None:
            return self.simulated
        return [*self.simulated, Share(partial(cameras.recorded, pairs), self.recorded)]


RECIPES = {
    "adaptive": Recipe(
        Adaptive,
        crop_px=176,
        defect_chance=0.04,
        simulated=[
            Share(cameras.camera, 80, detail=0.45),
            Share(edited(cameras.camera), 4),
            Share(cameras.raw_conversion, 5),
            Share(edited(cameras.raw_conversion), 3),
            Share(grain, 26),
            Share(instruments.photons, 11),
            Share(instruments.counts, 3),
            Share(instruments.night_sky, 3),
            Share(instruments.lamps, 2),
            Share(instruments.tomography, 3),
            Share(plain.gaussian, 64, detail=0.6),
            Share(edited(plain.gaussian), 5),
            Share(plain.shaped_white, 9),
            Share(plain.untouched, 17, detail=0.75),
        ],
        recorded=21,
    ),
    "dncnn": Recipe(
        Dncnn,
        crop_px=80,
        defect_chance=0.01,
        simulated=[
            Share(plain.gaussian, 196, detail=0.6),
            Share(plain.shaped_white, 12),
            Share(cameras.camera, 44),
            Share(cameras.raw_conversion, 6),
            Share(grain, 16),
            Share(instruments.photons, 8),
            Share(instruments.night_sky, 8),
            Share(instruments.lamps, 10),
            Share(instruments.tomography, 4),
        ],
        recorded=16,
    ),
}
