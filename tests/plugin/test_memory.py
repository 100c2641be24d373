"""The plug-in's memory follows the tile, not the image."""

import os
import tempfile
import unittest
from pathlib import Path

from filter_calls import Job, measure_host_peak, write_noisy_picture

MEGABYTE = 1_000_000
if os.environ.get("STILLGRAIN_FULL") == "1":
    SMALL, LARGE, BITS, CAP_BYTES = (6000, 4000), (20000, 12000), 8, 500 * MEGABYTE
    METHODS = ["adaptive", "bm3d", "nlm"]
else:
    # Narrow for small tiles, and in float so that both fill the buffer for reading ahead.
    SMALL, LARGE, BITS, CAP_BYTES = (512, 12288), (512, 24576), 32, 400 * MEGABYTE
    METHODS = ["adaptive"]


class Memory(unittest.TestCase):
    def test_peak(self):
        photo = Path(self.enterContext(tempfile.TemporaryDirectory()), "photo.png")
        write_noisy_picture(photo)
        added_image_bytes = 3 * BITS / 8 * (LARGE[0] * LARGE[1] - SMALL[0] * SMALL[1])
        for method in METHODS:
            with self.subTest(method=method):
                # On the CPU, so that the driver's own memory does not count.
                small, large = (
                    measure_host_peak(Job(photo, *size, method, "cpu", BITS))[1]
                    for size in [SMALL, LARGE]
                )
                print(f"# {method}: {small / MEGABYTE:.0f} MB, then {large / MEGABYTE:.0f} MB")
                self.assertLess(max(small, large), CAP_BYTES)
                self.assertLess(large - small, added_image_bytes / 2)
