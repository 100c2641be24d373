"""The operation under the `gegl` command."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from pictures import LEVEL, add_noise, gain_db, scene

WIDTH, HEIGHT = 1100, 600


class Gegl(unittest.TestCase):
    def test_measures_once_and_denoises(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        clean = scene(WIDTH, HEIGHT)
        noisy = np.rint(add_noise(clean, 15).clip(0, 1) / LEVEL).astype(np.uint8)
        raw = ["-size", f"{WIDTH}x{HEIGHT}", "-depth", "8"]
        subprocess.run(
            ["convert", *raw, "rgb:-", folder / "photo.png"], input=noisy.tobytes(), check=True
        )
        said = subprocess.check_output(
            [
                *["gegl", folder / "photo.png", "-o", folder / "clean.png"],
                *["--", "stillgrain:denoise", "quality=fast", "color=120"],
            ],
            env=os.environ | {"GEGL_CHUNK_SIZE": "16384"},
            text=True,
        )
        result = subprocess.check_output(["convert", folder / "clean.png", *raw, "rgb:-"])
        result = np.frombuffer(result, np.uint8).reshape(clean.shape) * LEVEL
        self.assertGreater(gain_db(clean, noisy * LEVEL, result), 10)
        self.assertEqual(said.count("Measuring the noise of"), 1)
        self.assertIn(f"Measuring the noise of {WIDTH} x {HEIGHT}", said)
