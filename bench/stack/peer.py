"""The usual recipe with OpenCV: ECC finds each frame's homography, and the median joins them."""

import contextlib
from typing import NamedTuple

import cv2
import numpy as np
from library import Pixels


class Recipe(NamedTuple):
    """The defaults are OpenCV's own."""

    halvings: int = 0
    most_steps: int = 50
    least_gain: float = 1e-3


def find_homography(reference: Pixels, frame: Pixels, recipe: Recipe) -> Pixels:
    """A frame that it gives up on keeps the last guess."""
    matrix: Pixels = np.eye(3, dtype=np.float32)
    end = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, recipe.most_steps, recipe.least_gain
    if recipe.halvings > 0:
        coarser = recipe._replace(halvings=recipe.halvings - 1)
        matrix = find_homography(cv2.pyrDown(reference), cv2.pyrDown(frame), coarser)
        matrix *= np.array([[1, 1, 2], [1, 1, 2], [0.5, 0.5, 1]], np.float32)
    with contextlib.suppress(cv2.error):
        matrix = cv2.findTransformECC(reference, frame, matrix.copy(), cv2.MOTION_HOMOGRAPHY, end)[
            1
        ]
    return matrix


def merge(frames: Pixels, recipe: Recipe) -> Pixels:
    """Where a frame does not reach, the first one stands in for it."""
    greys = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames]
    size = frames.shape[2], frames.shape[1]
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    aligned = [frames[0]]
    for frame, grey in zip(frames[1:], greys[1:], strict=True):
        matrix = find_homography(greys[0], grey, recipe)
        aligned.append(
            cv2.warpPerspective(
                frame, matrix, size, frames[0].copy(), flags, cv2.BORDER_TRANSPARENT
            )
        )
    return np.asarray(np.median(aligned, axis=0) / 255, np.float32)
