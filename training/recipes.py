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
            Share(cameras.camera, 85),
            Share(edited(cameras.camera), 4),
            Share(cameras.raw_conversion, 4),
            Share(edited(cameras.raw_conversion), 2),
            Share(grain, 20),
            Share(partial(grain, widest_px=0.65), 8),  # so that the twins know odd noise too
            Share(instruments.photons, 20),
            Share(instruments.counts, 6),
            Share(instruments.night_sky, 3),
            Share(instruments.lamps, 2),
            Share(instruments.tomography, 3),
            Share(plain.gaussian, 57, detail=0.6),
            Share(edited(plain.gaussian), 4),
            Share(plain.shaped_white, 8),
            Share(plain.mottled, 2),
            Share(plain.untouched, 12, detail=0.75),
        ],
        recorded=16,
    ),
    "dncnn": Recipe(
        Dncnn,
        crop_px=112,
        defect_chance=0.006,
        simulated=[
            Share(plain.gaussian, 162, detail=0.5),
            Share(plain.shaped_white, 6),
            Share(plain.mottled, 12),
            Share(cameras.camera, 32),
            Share(cameras.raw_conversion, 3),
            Share(grain, 8),
            Share(instruments.photons, 20),
            Share(instruments.night_sky, 3),
            Share(instruments.lamps, 3),
            Share(instruments.tomography, 1),
        ],
        recorded=6,
    ),
}
