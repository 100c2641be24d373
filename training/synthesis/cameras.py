"""The noise of cameras and phones."""

import torch
from torch import Tensor

from training.synthesis import raw, scenes
from training.synthesis.dice import Dice, filtered
from training.synthesis.jpeg import by_channel, from_ycbcr, to_ycbcr
from training.synthesis.photos import Pairs
from training.synthesis.shots import Shots, make_shots, tone_response


def _unevenness(luma: Tensor) -> Tensor:
    """A camera's own noise reduction spares edges and leaves specks; lens corrections add drift."""
    dice = Dice(luma)
    detail = filtered(luma, 1 - dice.blur(dice.uniform(1.5, 2.5))).abs()
    edges = torch.tanh(50 * filtered(detail, dice.blur(dice.uniform(1, 2.5))).clamp(min=0))
    field = dice.field(dice.log_uniform(0.5, 30))
    drift = (field * dice.sometimes(0.35, dice.uniform(0, 0.35))).exp()
    return (1 + dice.sometimes(0.75, dice.uniform(0, 1.4)) * edges) * drift


def camera(rgb: Tensor) -> Shots:
    """What cameras and phones write: soft, with fine luma grain and coarse colour blotches."""
    dice = Dice(rgb)
    rgb = scenes.enlarge(scenes.vary_colors(rgb), dice.log_uniform(0.9, 3.2).clamp(min=1))
    sharpen = dice.sometimes(0.6, dice.uniform(0, 0.8)) * (1 - dice.blur(dice.uniform(0.8, 1.5)))
    luma_filter = dice.blur(dice.uniform(0.3, 1)) * (1 + sharpen)
    chroma_filter = torch.lerp(dice.blur(dice.log_uniform(1, 5)), luma_filter, dice.uniform(0, 0.2))
    picture_chroma = torch.lerp(
        dice.blur(dice.uniform(0.8, 2)), chroma_filter, dice.uniform(0.1, 0.7)
    )
    # Noise reduction spares edges, so the picture can be crisper than its noise.
    crisp = dice.sometimes(0.35, dice.uniform(0.3, 1))
    picture_luma = torch.lerp(luma_filter, 1 + sharpen, crisp)
    clean = filtered(to_ycbcr(rgb), by_channel(picture_luma, picture_chroma))

    fine_grain = dice.sometimes(0.2, dice.uniform(0, 0.3))
    luma_boost = 1 + dice.uniform(0, 0.7) * dice.blur(dice.log_uniform(2, 10))
    chroma_boost = 1 + dice.uniform(0, 0.6) * dice.blur(dice.log_uniform(4, 12))
    # Raw converters remove the colour noise by default, and leave the grain.
    chroma_left = dice.sometimes(0.09, dice.log_uniform(0.01, 0.5), dice.log_uniform(0.55, 2.8))
    response = by_channel(
        luma_filter * luma_boost + fine_grain,
        chroma_filter * chroma_boost * chroma_left,
    )
    response = response * dice.ripple()
    white = dice.white()
    # Colour noise has a favoured axis, and is tied to luma noise.
    white = white + dice.uniform(-0.35, 0.35, 3) * white.roll(1, 1)
    level = dice.log_uniform(2, 36) / 255 * dice.uniform(0.8, 1.25, 3)
    noise = from_ycbcr(filtered(white * level * _unevenness(clean[:, :1]), response))

    # The tone curve acts on each channel, so saturated colours are noisy in their own way.
    clean = from_ycbcr(clean)
    smooth = filtered(clean, dice.blur(dice.uniform(0.5, 1.5))).clamp(0, 1)
    by_color = dice.sometimes(0.5, dice.uniform(0, 1))
    brightness = torch.lerp(to_ycbcr(smooth)[:, :1], smooth, by_color)
    noisy = clean + noise * tone_response(brightness, 0.85)
    return make_shots(noisy, clean, grey=0.17, unclipped=0.03, jpeg=0.75)


def raw_conversion(rgb: Tensor) -> Shots:
    rgb = scenes.enlarge(scenes.vary_colors(rgb), Dice(rgb).log_uniform(1, 2.5))
    return make_shots(*raw.develop(rgb), grey=0.2, unclipped=0.35, jpeg=0.5)


def recorded(pairs: Pairs, rgb: Tensor) -> Shots:
    """Real pairs in place of the crops, with another white balance and exposure."""
    dice = Dice(rgb)
    noisy, clean = pairs.crops(len(rgb)).chunk(2, 1)
    # Only downwards, since nothing is known of what was clipped at white.
    factors = dice.sometimes(0.5, dice.uniform(0.75, 1) * dice.uniform(0.85, 1, 3), 1)
    shots = make_shots(noisy * factors, clean * factors, grey=0.25, unclipped=0, jpeg=0.12)
    return shots._replace(is_recorded=dice.coin(1))
