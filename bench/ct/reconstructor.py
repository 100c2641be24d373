"""Calls Stillgrain's reconstruction, through the library that entry.c builds."""

import ctypes
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Report(ctypes.Structure):
    _fields_ = (
        ("is_transmission", ctypes.c_int),
        ("center", ctypes.c_double),
        ("leveled_columns", ctypes.c_int),
        ("iterations", ctypes.c_int),
        ("subsets", ctypes.c_int),
        ("device_bytes", ctypes.c_size_t),
        ("text", ctypes.c_char * 512),
    )


class Engine:
    def __init__(self, library: Path, device: str, threads: int = 0) -> None:
        self.path = library
        self.library = ctypes.CDLL(str(library))
        self.library.sg_bench_open.restype = ctypes.c_void_p
        self.device = ctypes.c_void_p(self.library.sg_bench_open(device.encode(), threads))
        self.report = Report()  # of the last call
        if not self.device:
            raise RuntimeError(f"{device} is not a device.")

    def reconstruct(self, sinogram: Array, **settings: object) -> Array:
        sinogram = np.ascontiguousarray(sinogram, np.float32)
        views, width = sinogram.shape
        result = np.empty((width, width), np.float32)
        words = [str(word).encode() for pair in settings.items() for word in pair]
        if not self.library.sg_bench_reconstruct(
            self.device,
            ctypes.c_void_p(sinogram.ctypes.data),
            width,
            views,
            (ctypes.c_char_p * (len(words) + 1))(*words, None),
            ctypes.c_void_p(result.ctypes.data),
            ctypes.byref(self.report),
        ):
            raise RuntimeError(self.report.text.decode())
        return result
