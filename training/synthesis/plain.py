"""Sharp pictures with plain noise, or with none."""

import torch
from torch import Tensor

from training.synthesis import scenes
from training.synthesis.dice import Dice, filtered, unit_deviation
from training.synthesis.editing import retouch
from training.synthesis.graphics import add_lettering
from training.synthesis.shots import Shots, make_shots, tone_response


def _sharp_scene(rgb: Tensor) -> Tensor:
    dice = Dice(rgb)
    rgb = dice.sometimes(0.5, scenes.vary_colors(rgb), rgb)
    rgb = scenes.enlarge(rgb, dice.sometimes(0.3, dice.log_uniform(0.5, 1.6), 1))
    rgb = dice.sometimes(0.35, retouch(rgb).clamp(0, 1), rgb)
    return scenes.print_as_dots(scenes.add_shapes(scenes.soften_chroma(rgb), 0.08), 0.025)


def gaussian(rgb: Tensor) -> Shots:
    """White noise of one deviation, on sharp pictures."""
    dice = Dice(rgb)
    clean = _sharp_scene(scenes.add_grit(rgb, 0.02))
    is_grey = dice.coin(0.22)
    white = dice.white()
    sigma = dice.sometimes(0.6, dice.uniform(10, 45), dice.log_uniform(2, 75))
    noisy = clean + torch.where(is_grey, white[:, :1], white) * sigma / 255
    shots = make_shots(noisy, clean, grey=is_grey, unclipped=0.6, jpeg=0)
    return shots._replace(is_uniform=dice.coin(1))


def shaped_white(rgb: Tensor) -> Shots:
    """White noise that follows brightness, differs between channels, or is the same in all."""
    dice = Dice(rgb)
    clean = _sharp_scene(rgb)
    response = dice.sometimes(0.5, tone_response(clean.clamp(0, 1), 0.4), 1)
    # Linear and HDR data can have noise in proportion to the signal.
    response = dice.sometimes(0.12, 2 * clean.abs() + 0.02, response)
    unequal = torch.where(dice.uniform(0, 1, 3) < 0.45, dice.log_uniform(0.08, 0.5, 3), 1)
    by_channel = dice.sometimes(0.6, unequal, dice.uniform(0.75, 1.3, 3))
    noise = dice.sometimes(0.3, dice.white(1), dice.white() * by_channel)
    noise = noise * dice.log_uniform(3, 50) / 255
    return make_shots(clean + noise * response, clean, grey=0.15, unclipped=0.3, jpeg=0.15)


def mottled(rgb: Tensor) -> Shots:
    """White noise over coarser noise. Elsewhere coarse noise comes only with soft pictures."""
    dice = Dice(rgb)
    clean = _sharp_scene(scenes.add_shapes(scenes.flatten(rgb, 0.15), 0.2))
    coarse = unit_deviation(filtered(dice.white(), dice.blur(dice.log_uniform(0.6, 2.5))))
    noise = (dice.white() + coarse * dice.log_uniform(0.25, 1.5)) * dice.log_uniform(3, 25) / 255
    return make_shots(clean + noise, clean, grey=0.15, unclipped=0.3, jpeg=0)


def untouched(rgb: Tensor) -> Shots:
    """Pictures that need no denoising, and must come back as they are."""
    clean = _sharp_scene(add_lettering(scenes.add_grit(rgb, 0.22), 0.05))
    shots = make_shots(clean, clean, grey=0.12, unclipped=0.1, jpeg=0.4)
    # Coarse JPEG hides faint noise. Calling it clean would teach the estimator to miss that.
    coarseness = shots.jpeg_coarseness * (shots.jpeg_coarseness < 0.15)
    return shots._replace(jpeg_coarseness=coarseness, is_clean=Dice(rgb).coin(1))
