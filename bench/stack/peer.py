"""The usual recipe with OpenCV: ECC finds each frame's homography, and the median joins them."""

import contextlib

import cv2
import numpy as np
from library import Pixels


def find_homography(reference: Pixels, frame: Pixels, halvings: int) -> Pixels:
    """With OpenCV's own defaults. A frame that it gives up on keeps the last guess."""
    matrix: Pixels = np.eye(3, dtype=np.float32)
    if halvings > 0:
        matrix = find_homography(cv2.pyrDown(reference), cv2.pyrDown(frame), halvings - 1)
        matrix *= np.array([[1, 1, 2], [1, 1, 2], [0.5, 0.5, 1]], np.float32)
    with contextlib.suppress(cv2.error):
        matrix = cv2.findTransformECC(reference, frame, matrix.copy(), cv2.MOTION_HOMOGRAPHY)[1]
    return matrix


def merge(frames: Pixels, halvings: int) -> Pixels:
    """Where a frame does not reach, the first one stands in for it."""
    greys = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames]
    size = frames.shape[2], frames.shape[1]
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    aligned = [frames[0]]
    for frame, grey in zip(frames[1:], greys[1:], strict=True):
        matrix = find_homography(greys[0], grey, halvings)
        aligned.append(
            cv2.warpPerspective(
                frame, matrix, size, frames[0].copy(), flags, cv2.BORDER_TRANSPARENT
            )
        )
    return np.asarray(np.median(aligned, axis=0) / 255, np.float32)
