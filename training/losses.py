"""What each network minimises on a batch."""

from functools import partial
from operator import itemgetter

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils._pytree import tree_map

from training.levels import PATCH_PX, Gains, Grid, Levels
from training.networks.adaptive import TWINNED, Adaptive
from training.networks.denoiser import Noise
from training.networks.dncnn import Dncnn
from training.networks.estimator import Result
from training.planes import merge_chroma, spread_chroma, to_rgb
from training.profiles import Profile, measure_profile, patch_deviations
from training.streams import side_by_side
from training.synthesis.batches import Batch
from training.synthesis.dice import Dice

INVISIBLE = 0.5 / 255  # a change this small to a clean picture hardly counts
TOLD_SHARE = 0.17  # of crops get a profile in place of the estimate; of uniform noise, half
MEAN_WEIGHT = 14  # a shift of the whole crop is a wrong measurement, however small its square
TEACHER_SHARE = 0.8
MAX_CHANNEL_WEIGHT = 12
CLEAN_WEIGHT = 0.6  # with more, the estimator takes grain without colour for texture
TEACHER_WHITE_WEIGHT = 5  # it has room to spare, and white noise is where that pays
# The estimator errs more on real pictures than on simulated ones, so denoisers learn to bear that.
LEVEL_JITTER = 0.06
GAIN_JITTER = 0.08
CODE_JITTER = 0.05
# Real noise is about this much above its estimate, against the mean of many shots. A denoiser that
# is told that much less in training makes up for it.
SHORTFALL = 1.1
CAMERA_SHORTFALL = 1.2
UNDERSTATED_SHARE = 0.1
ENOUGH_SHARE = 0.8  # of the true `sigma`; from here on all noise is to go
WHITE_CORRELATION = 0.2  # between neighbours; noise with less counts as white
TWIN_SHARE = 0.41  # of the crops, about as many as the recipe gives white noise
TWIN_OVERLAP = 0.35  # lets each see some of the other's noise, so that a wrong choice costs little
FLOOR = 0.02  # of the noise's power
OVERSTATED_FLOOR = 0.006  # what is asked there is that nothing stays
RIM_PX = 4
RIM_WEIGHT = 3  # few pixels lie there, and the error is largest
TEACHER_RIM_WEIGHT = 8  # it sees farther, so it loses more there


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


def _channel_weights(batch: Batch) -> Tensor:
    """Of R, G and B. Unweighted, a quiet one would be spoilt for the sake of the loud ones."""
    powers = to_rgb(batch.noise).square().mean((2, 3), keepdim=True)
    ratios = powers.mean(1, keepdim=True) / (2 * powers + 1e-12)
    return ratios.clamp(1, MAX_CHANNEL_WEIGHT).sqrt()


def _picture_losses(changes: list[Tensor], batch: Batch, rim_weights: tuple[float, ...]) -> Tensor:
    """The log of each crop's error is its PSNR, which balances noise levels.

    The result is by change and crop. The floor keeps flat crops, whose error can be tiny, from
    drowning the others. The last change is the largest network's, which the others partly learn
    from, since it is a steadier target.
    """
    mask = spread_chroma(_channel_mask(batch))[..., None]
    errors = to_rgb((torch.stack(changes) * mask + (batch.noisy - batch.clean)).flatten(0, 1))
    errors = torch.unflatten(errors, 0, (len(changes), -1)) * _channel_weights(batch)
    shifts = errors.mean((3, 4)).square().mean(2) * ~batch.is_recorded.flatten()
    places = torch.stack([torch.where(batch.depth_px < RIM_PX, w, 1.0) for w in rim_weights])
    places = places * (batch.depth_px >= 0)
    squares = (errors.square() * places).mean((2, 3, 4))
    teacher = errors[-1].detach()
    taught = (((errors[:-1] - teacher).square() + teacher.square()) * places[:-1]).mean((2, 3, 4))
    squares = torch.cat([torch.lerp(squares[:-1], taught, TEACHER_SHARE), squares[-1:]])
    floor = torch.where(batch.strength.flatten() > 1, OVERSTATED_FLOOR, FLOOR)
    floor = floor * batch.noise.square().mean((1, 2, 3)) + INVISIBLE**2 * batch.is_clean.flatten()
    return (squares + MEAN_WEIGHT * shifts + floor + 1e-8).log()


def _level_loss(rounds: list[Result], usable: Tensor, batch: Batch) -> Tensor:
    """Ties the levels to the true deviation, so that `sigma` and the sliders can replace them."""
    truth = patch_deviations(batch.noise)
    floor = 0.1 * truth.mean((1, 2), keepdim=True) + INVISIBLE * batch.is_clean[:, 0] + 1e-5
    is_picture = functional.avg_pool2d(batch.is_picture, PATCH_PX).flatten(2)
    weights = usable[:, None] * is_picture * _channel_mask(batch)
    weights = torch.where(batch.is_clean[:, 0], CLEAN_WEIGHT * weights, weights)

    def distance(deviation: Tensor) -> Tensor:
        return ((deviation + floor) / (truth + floor)).log().abs() * weights

    def loss(result: Result) -> Tensor:
        curve = distance(result.curve) * ~batch.is_uneven[:, 0]
        placed = distance(result.curve * result.gain)
        return (placed + 0.3 * curve + 0.2 * distance(result.votes)).mean()

    return 0.15 * loss(rounds[0]) + 0.6 * loss(rounds[-1])


def _misstated(levels: Levels, batch: Batch) -> Levels:
    is_exact = batch.is_uniform | batch.is_clean | batch.is_recorded | batch.is_float
    shortfall = torch.where(is_exact, 1, SHORTFALL)
    factor = batch.strength / torch.where(batch.is_developed, CAMERA_SHORTFALL, shortfall)
    return Levels(levels.brightness, levels.deviation * factor[:, 0])


def dncnn_loss(network: Dncnn, batch: Batch, told: Profile) -> Tensor:
    noise = Noise(_misstated(told.levels, batch), None, network.spectrum(told.spectrum))
    change = network(network.pack(batch.noisy, noise), noise.code)
    return _picture_losses([change], batch, (1,)).mean()


def _choose_told(batch: Batch) -> Tensor:
    dice = Dice(batch.noisy)
    is_told = torch.where(batch.is_uniform, dice.coin(0.55), dice.coin(TOLD_SHARE))
    return is_told & ~batch.is_clean & ~batch.is_uneven


def _understate(batch: Batch, is_told: Tensor) -> Batch:
    """Some crops get too low a `sigma`, and keep noise. Or a denoiser would go by what it sees."""
    dice = Dice(batch.noisy)
    is_chosen = dice.coin(UNDERSTATED_SHARE) & is_told & batch.is_uniform & (batch.strength == 1)
    share = dice.uniform(0.25, ENOUGH_SHARE)
    left = is_chosen * (1 - (share / ENOUGH_SHARE).square())
    strength = torch.where(is_chosen, share, batch.strength)
    return batch._replace(clean=batch.clean + left * batch.noise, strength=strength)


def _choose_noise(measured: Noise, told: Noise, is_told: Tensor, batch: Batch) -> Noise:
    jitter = (~batch.is_uniform)[:, 0] * torch.randn_like(measured.levels.deviation[:, :1, :1])
    deviation = measured.levels.deviation * (LEVEL_JITTER * jitter).exp()
    code = measured.code + CODE_JITTER * torch.randn_like(measured.code)
    levels = Levels(
        torch.where(is_told[:, 0, 0], told.levels.brightness, measured.levels.brightness),
        torch.where(is_told[:, 0], told.levels.deviation * _channel_mask(batch), deviation),
    )
    assert measured.gains
    wobble = ~batch.is_uniform * torch.randn_like(measured.gains.values)
    gains = Gains(torch.where(is_told, 1, measured.gains.values) * (GAIN_JITTER * wobble).exp())
    return Noise(_misstated(levels, batch), gains, torch.where(is_told[:, 0, 0], told.code, code))


def _whiteness_loss(whiteness: Tensor, batch: Batch) -> Tensor:
    noise = batch.noise
    neighbours = noise[:, :, 1:, 1:] * (noise[:, :, :-1, 1:] + noise[:, :, 1:, :-1]) / 2
    is_white = neighbours.mean((1, 2, 3)) < WHITE_CORRELATION * noise.square().mean((1, 2, 3))
    weights = (~batch.is_clean).flatten().float()
    return functional.binary_cross_entropy_with_logits(whiteness, is_white.float(), weights)


def _denoise_at_each_quality(network: Adaptive, noisy: Tensor, noise: Noise) -> list[Tensor]:
    """The last crops, whose noise is the whitest, go to the twins."""
    packed = network.denoiser("balanced").pack(noisy, noise)
    border = round(len(noisy) * (1 - TWIN_SHARE))

    def denoise(quality: str, crops: slice, is_white: bool) -> Tensor:
        denoiser = network.denoiser(quality, is_white)
        change: Tensor = denoiser(*tree_map(itemgetter(crops), (packed, noise.code)))
        return change

    halves = ((slice(border), False), (slice(border, None), True))
    jobs = [partial(denoise, quality, *half) for quality in TWINNED for half in halves]
    jobs.append(partial(denoise, "best", slice(None), False))
    *twinned, best = side_by_side(jobs, shared=[*packed, noise.code])
    return [*map(torch.cat, zip(twinned[::2], twinned[1::2], strict=True)), best]


def adaptive_loss(network: Adaptive, batch: Batch, told: Profile) -> Tensor:
    """All denoisers train with the one estimator, so a noise code serves every quality."""
    side = batch.noisy.shape[2] // PATCH_PX
    grid = Grid(side, side, torch.arange(side * side, device=batch.noisy.device))
    described = network.estimator.describe(batch.noisy)
    rounds = network.estimator.pool(described, grid, _channel_mask(batch))
    given = Noise(told.levels, None, network.spectrum(told.spectrum))
    is_told = _choose_told(batch)
    batch = _understate(batch, is_told)
    noise = _choose_noise(rounds[-1].noise, given, is_told, batch)
    whiteness = network.whiteness(noise.code.detach()).flatten()
    measuring = _level_loss(rounds, described.patches.usable, batch)
    measuring = measuring + _whiteness_loss(whiteness, batch)

    order = (whiteness.sigmoid() + TWIN_OVERLAP * torch.randn_like(whiteness)).argsort()
    batch, noise = tree_map(lambda part: part.index_select(0, order), (batch, noise))
    changes = _denoise_at_each_quality(network, batch.noisy, noise)
    losses = _picture_losses(changes, batch, (RIM_WEIGHT, RIM_WEIGHT, TEACHER_RIM_WEIGHT))
    white = (TEACHER_WHITE_WEIGHT - 1) * (losses[-1] * batch.is_uniform.flatten()).mean()
    pictures: Tensor = losses.mean() + white / len(losses)
    return pictures + measuring
