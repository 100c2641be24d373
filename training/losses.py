"""What each network minimises on a batch."""

import torch
from torch import Tensor
from torch.nn import functional

from training.levels import PATCH_PX, Levels
from training.networks.adaptive import Adaptive
from training.networks.dncnn import Dncnn
from training.networks.estimator import Votes
from training.planes import merge_chroma, spread_chroma
from training.profiles import Profile, measure_profile, patch_deviations
from training.synthesis.batches import Batch
from training.synthesis.dice import Dice

INVISIBLE = 0.7 / 255  # a change this small to a clean picture hardly counts
TOLD_SHARE = 0.15  # of crops get a profile in place of the estimate; of uniform noise, half


def _channel_mask(batch: Batch) -> Tensor:
    """[batch, luma or chroma, 1]: a grey picture's chroma has no noise, and is left alone."""
    return torch.cat([torch.ones_like(batch.has_color), batch.has_color], 1)[:, :, 0].float()


def told_profile(batch: Batch) -> Profile:
    """Exact where a user could give `sigma`, and else about as wrong as a measured profile."""
    dice = Dice(batch.noisy)
    levels, spectrum = measure_profile(batch.noisy, batch.noise)
    is_uniform = batch.is_uniform[:, :, 0]
    overall = merge_chroma(batch.noise.square().mean((2, 3))).sqrt()[:, :, None]
    error = torch.where(batch.is_uniform, dice.sometimes(0.25, dice.uniform(0, 0.08)), 0.15)[:, 0]
    deviation = torch.where(is_uniform, overall, levels.deviation)
    deviation = deviation * (error * torch.randn_like(overall)).exp()
    spectrum = torch.where(is_uniform, 1, spectrum) * (error * torch.randn_like(spectrum)).exp()
    spectrum = torch.where(batch.has_color[:, 0], spectrum, spectrum[:, :1])
    return Profile(Levels(levels.brightness, deviation), spectrum)


def _picture_loss(change: Tensor, batch: Batch) -> Tensor:
    """The log of each crop's error is its PSNR, which balances noise levels.

    The floor keeps flat crops, whose error can be tiny, from drowning the others.
    """
    change = change * spread_chroma(_channel_mask(batch))[..., None]
    error = (batch.noisy + change - batch.clean).square().mean((1, 2, 3))
    floor = 0.02 * batch.noise.square().mean((1, 2, 3)) + INVISIBLE**2 * batch.is_clean.flatten()
    return (error + floor + 1e-8).log().mean()


def _level_loss(votes: Votes, levels: Levels, batch: Batch) -> Tensor:
    """Ties the levels to the true deviation, so that `sigma` and the sliders can replace them."""
    truth = patch_deviations(batch.noise)
    floor = 0.1 * truth.mean((1, 2), keepdim=True) + INVISIBLE * batch.is_clean[:, 0] + 1e-5
    is_picture = functional.avg_pool2d(batch.is_picture, PATCH_PX).flatten(2)
    weights = votes.patches.usable[:, None] * is_picture * _channel_mask(batch)

    def distance(deviation: Tensor) -> Tensor:
        return (((deviation + floor) / (truth + floor)).log().abs() * weights).mean()

    return 0.33 * distance(levels.at(votes.patches.brightness)) + 0.07 * distance(votes.deviation)


def dncnn_loss(network: Dncnn, batch: Batch, told: Profile) -> Tensor:
    change = network(network.pack(batch.noisy, told.levels), network.spectrum(told.spectrum))
    return _picture_loss(change, batch)


def adaptive_loss(network: Adaptive, batch: Batch, told: Profile) -> Tensor:
    """All denoisers train with the one estimator, so a noise code serves every quality."""
    dice = Dice(batch.noisy)
    votes: Votes = network.estimator(batch.noisy)
    estimate = votes.pool()
    is_told = torch.where(batch.is_uniform, dice.coin(0.5), dice.coin(TOLD_SHARE))
    is_told = (is_told & ~batch.is_clean)[:, 0, 0]
    deviation = torch.where(is_told[:, None], told.levels.deviation, estimate.levels.deviation)
    brightness = torch.where(is_told, told.levels.brightness, estimate.levels.brightness)
    code = torch.where(is_told, network.spectrum(told.spectrum), estimate.code)
    levels = Levels(brightness, deviation * _channel_mask(batch))
    packed = network.denoiser("balanced").pack(batch.noisy, levels)
    losses = [_picture_loss(unet(packed, code), batch) for unet in network.denoisers.values()]
    return torch.stack(losses).mean() + _level_loss(votes, estimate.levels, batch)
