"""Calls Stillgrain's merging, through the library that entry.c builds."""

import ctypes

import numpy as np
from library import SAMPLE_TYPES, Engine, Pixels

FATES = ("reference", "merged", "unrelated", "shaken", "copy")  # SgFate
MOST_FRAMES = 64


class FrameReport(ctypes.Structure):
    _fields_ = (
        ("fate", ctypes.c_int),
        ("original", ctypes.c_int),
        ("shift_x", ctypes.c_double),
        ("shift_y", ctypes.c_double),
        ("turn_degrees", ctypes.c_double),
        ("used", ctypes.c_double),
    )


class StackReport(ctypes.Structure):
    _fields_ = (
        ("reference", ctypes.c_int),
        ("frames", FrameReport * MOST_FRAMES),
        ("merge_seconds", ctypes.c_double),
        ("denoise_seconds", ctypes.c_double),
        ("kernel_seconds", ctypes.c_double),
        ("error", ctypes.c_char * 512),
    )


def merge(
    engine: Engine, frames: Pixels, reference: int = 1, is_linear: bool = False, **settings: object
) -> tuple[Pixels, StackReport]:
    """`frames` is count x height x width x channels."""
    frames = np.ascontiguousarray(frames)
    count, height, width, channels = frames.shape
    has_alpha = channels % 2 == 0
    result = frames[0].copy()
    pairs = {"device": engine.device, **settings}.items()
    words = [word.encode() for name, value in pairs for word in (name, str(value))]
    report = StackReport()
    if not engine.library.sg_bench_stack(
        ctypes.c_void_p(frames.ctypes.data),
        count,
        ctypes.c_void_p(result.ctypes.data),
        width,
        height,
        (ctypes.c_int * 4)(
            SAMPLE_TYPES[frames.dtype.name], channels - has_alpha, has_alpha, is_linear
        ),
        reference,
        (ctypes.c_char_p * (len(words) + 1))(*words, None),
        ctypes.byref(report),
    ):
        raise RuntimeError(report.error.decode())
    return result, report
