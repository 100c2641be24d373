"""Simulates hand-held bursts of a clean photo, with a subject that crosses it."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from library import Pixels
from scipy import fft

FRAMES = 8
MOST_SHIFT = 0.03  # of each side
MOST_TURN_DEGREES = 1.0
FINENESS = 4  # of the grid that frames are taken from
SUBJECT_SHARE = 0.2  # of the shorter side
SUBJECT_PACE = 0.2  # of its width, from frame to frame
PATH_MARGIN_PX = 4

Noise = Callable[[Pixels, np.random.Generator], Pixels]


@dataclass(frozen=True)
class Burst:
    frames: Pixels  # 8 bits; the first is the reference
    truth: Pixels  # the first without noise
    ideal: Pixels  # the mean of as many frames in which nothing moves
    path: Pixels  # whether the subject passes here
    still: Pixels  # whether all frames show this place, and none the subject


def to_bytes(pixels: Pixels) -> Pixels:
    return np.asarray(np.clip(pixels * 255 + 0.5, 0, 255).astype(np.uint8))


def add_white_noise(clean: Pixels, random: np.random.Generator) -> Pixels:
    return to_bytes(clean + np.float32(20 / 255) * random.standard_normal(clean.shape, np.float32))


def add_camera_noise(clean: Pixels, random: np.random.Generator) -> Pixels:
    """Shot and read noise on a Bayer sensor, demosaiced, white-balanced and given a curve."""
    gains = np.array([2.0, 1.0, 1.6], np.float32)
    light = np.clip(clean, 0, 1) ** 2.2
    y, x = np.indices(clean.shape[:2]) % 2
    sites = np.stack([(y == 0) & (x == 0), y != x, (y == 1) & (x == 1)], axis=2)
    deviation = np.sqrt(3e-3 * light / gains + 1e-5)
    raw = sites * deviation * random.standard_normal(clean.shape[:2], np.float32)[..., None]
    tent = np.array([0.5, 1, 0.5], np.float32)
    noise = cv2.sepFilter2D(raw.astype(np.float32), -1, tent, tent) * gains * [1, 0.5, 1]
    noise[..., 1] = np.where(sites[..., 1], raw[..., 1], 2 * noise[..., 1])
    return to_bytes(np.maximum(light + noise, 0) ** (1 / 2.2))


NOISES: dict[str, Noise] = {"white": add_white_noise, "camera": add_camera_noise}


def refine(picture: Pixels) -> Pixels:
    """Interpolates with cosines, which keeps all detail. A lesser kernel would blur every frame but
    the first, and hide what merging loses."""
    height, width = picture.shape[:2]
    spectrum = fft.dctn(picture, axes=(0, 1), norm="ortho")
    fine = fft.idctn(spectrum, s=(FINENESS * height, FINENESS * width), axes=(0, 1), norm="ortho")
    return np.asarray(FINENESS * fine, np.float32)


def photograph(fine: Pixels, to_scene: Pixels, size: tuple[int, int]) -> Pixels:
    """`to_scene` takes a frame's pixel to the scene's."""
    matrix = FINENESS * to_scene[:2]
    matrix[:, 2] += (FINENESS - 1) / 2
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return np.atleast_3d(
        cv2.warpAffine(fine, matrix, size, flags=flags, borderMode=cv2.BORDER_REFLECT)
    )


def shake(size: tuple[int, int], random: np.random.Generator) -> Pixels:
    turn = random.uniform(-MOST_TURN_DEGREES, MOST_TURN_DEGREES)
    matrix = np.vstack([cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), turn, 1), [0, 0, 1]])
    matrix[:2, 2] += random.uniform(-MOST_SHIFT, MOST_SHIFT, 2) * size
    return matrix


def apply(matrix: Pixels, size: tuple[int, int]) -> tuple[Pixels, Pixels]:
    y, x = np.indices(size[::-1], np.float32)
    a, b, c, d, e, f = map(float, matrix[:2].flat)
    return a * x + b * y + c, d * x + e * y + f


def simulate(clean: Pixels, subject: Pixels, noise: Noise, seed: int) -> Burst:
    """The subject is a disc from the middle of another picture. Both are floats."""
    random = np.random.default_rng(seed)
    size = (clean.shape[1], clean.shape[0])
    radius = SUBJECT_SHARE * min(size) / 2
    heading = random.uniform(0, 2 * np.pi)
    step = 2 * radius * SUBJECT_PACE * np.array([np.cos(heading), np.sin(heading)])
    start = np.round(np.array(size) / 2 - step * FRAMES / 2)
    top, left = (side // 2 - 64 for side in subject.shape[:2])
    fine, fine_subject = refine(clean), refine(subject[top : top + 128, left : left + 128])
    path, seen = np.zeros(size[::-1], bool), np.ones(size[::-1], bool)
    frames = []

    for index in range(FRAMES):
        to_scene = shake(size, random) if index else np.eye(3)
        place = np.eye(3)
        place[:2, 2] = -(start + index * step)
        cover = np.clip(radius + 0.5 - np.hypot(*apply(place @ to_scene, size)), 0, 1)[..., None]
        path |= np.hypot(*apply(place, size)) < radius + PATH_MARGIN_PX
        place[:2, 2] += 64
        disc = photograph(fine_subject, place @ to_scene, size)
        frames.append(cover * disc + (1 - cover) * photograph(fine, to_scene, size))
        x, y = apply(np.linalg.inv(to_scene), size)
        seen &= (x >= 0) & (x <= size[0] - 1) & (y >= 0) & (y <= size[1] - 1)

    truth = np.clip(frames[0], 0, 1)
    noisy = np.stack([noise(frame, random) for frame in frames])
    stills = [noisy[0], *(noise(frames[0], random) for _ in range(FRAMES - 1))]
    ideal = np.asarray(np.mean(stills, axis=0) / 255, np.float32)
    return Burst(noisy, truth, ideal, path, seen & ~path)
