"""Calls Stillgrain's engine, through the library that entry.c builds."""

import ctypes
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[Any]  # height x width x channels; floats have white at 1

SAMPLE_TYPES = {"uint8": 0, "uint16": 1, "float32": 4}  # SgSampleType


class Report(ctypes.Structure):
    _fields_ = (
        ("measure_seconds", ctypes.c_double),
        ("denoise_seconds", ctypes.c_double),
        ("kernel_seconds", ctypes.c_double),
        ("luminance_noise", ctypes.c_double),
        ("color_noise", ctypes.c_double),
        ("device_bytes", ctypes.c_size_t),
        ("device_name", ctypes.c_char * 128),
        ("profile", ctypes.c_char * 4096),
        ("error", ctypes.c_char * 512),
    )


class Engine:
    def __init__(self, library: Path, device: str, threads: int = 0) -> None:
        """`threads` above 0 asks for the CPU with that many."""
        self.library = ctypes.CDLL(str(library))
        self.device = device
        self.threads = threads

    def each_instruction_set(self) -> Iterator[int]:
        """Uses each of the processor's in turn, fastest first. Needs `threads`."""
        return takewhile(self.library.sg_bench_choose_instruction_set, count())

    def denoise(
        self, pixels: Pixels, is_linear: bool = False, /, **settings: object
    ) -> tuple[Pixels, Report]:
        pixels = np.ascontiguousarray(pixels)
        height, width, colors = pixels.shape
        result = pixels.copy()  # touched, so that page faults are not timed
        pairs = {"device": self.device, **settings}.items()
        words = [word.encode() for k, v in pairs for word in (k.replace("_", "-"), str(v))]
        report = Report()
        if not self.library.sg_bench_denoise(
            ctypes.c_void_p(pixels.ctypes.data),
            ctypes.c_void_p(result.ctypes.data),
            width,
            height,
            (ctypes.c_int * 4)(SAMPLE_TYPES[pixels.dtype.name], colors, 0, is_linear),
            (ctypes.c_char_p * (len(words) + 1))(*words, None),
            self.threads,
            ctypes.byref(report),
        ):
            raise RuntimeError(report.error.decode())
        return result, report
