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
            Share(cameras.camera, 96, detail=0.45),
            Share(edited(cameras.camera), 3),
            Share(cameras.raw_conversion, 4),
            Share(edited(cameras.raw_conversion), 2),
            Share(grain, 21),
            Share(instruments.photons, 12),
            Share(instruments.counts, 4),
            Share(instruments.night_sky, 3),
            Share(instruments.lamps, 2),
            Share(instruments.tomography, 3),
            Share(plain.gaussian, 64, detail=0.6),
            Share(edited(plain.gaussian), 4),
            Share(plain.shaped_white, 8),
            Share(plain.untouched, 12, detail=0.75),
        ],
        recorded=18,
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
