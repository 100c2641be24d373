"""The simulated noise, and what is measured on it."""

import io
import tempfile
import unittest
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from training.evaluate import psnr
from training.images import to_bytes
from training.profiles import SPECTRUM_FREQUENCIES, measure_profile
from training.synthesis import jpeg, plain
from training.synthesis.batches import MARGIN_PX, Share, make_batch
from training.synthesis.dice import Dice, filtered
from training.synthesis.photos import Photos
from training.tests.pictures import add_noise, scene


class SynthesisTest(unittest.TestCase):
    def test_jpeg_matches_libjpeg(self) -> None:
        grey = to_bytes(add_noise(scene(64, 1)[:, :1], 10))
        file = io.BytesIO()
        Image.fromarray(grey[0, 0].numpy()).save(file, "JPEG", quality=75)
        real = torch.from_numpy(np.array(Image.open(file))) / 255
        ours = jpeg.compress(grey.expand(1, 3, -1, -1) / 255, torch.full((1, 1, 1, 1), 0.5))
        self.assertGreater(psnr(ours[0, 0], real), psnr(grey / 255, real) + 6)

    def test_profile_of_blurred_noise(self) -> None:
        torch.manual_seed(1)
        dice = Dice(torch.empty(1, 3, 512, 512))
        width_px = 0.7
        noise = filtered(0.1 * dice.white(), dice.blur(torch.tensor(width_px)))
        levels, spectrum = measure_profile(0.5 + noise, noise)
        self.assertAlmostEqual(levels.deviation.mean().item(), noise.std().item(), delta=0.001)
        gain = torch.exp(-2 * (torch.pi * width_px * torch.tensor(SPECTRUM_FREQUENCIES)) ** 2)
        expected = (gain * 0.1 / noise.std()).expand(1, 2, -1)
        torch.testing.assert_close(spectrum, expected, atol=0.1, rtol=0.05)

    def test_depth_ends_where_the_mirror_begins(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            pixels = to_bytes(scene(96, 1))[0].permute(1, 2, 0)
            Image.fromarray(pixels.numpy()).save(Path(folder, "scene.png"))
            photos = Photos([Path(folder)], 32 + MARGIN_PX, torch.device("cpu"))
        batch = make_batch(photos, [Share(plain.gaussian, 32)], defect_chance=0)
        self.assertTrue((batch.depth_px[..., 0, :8] == 0).all())
        for depth, noise in (batch.depth_px, batch.noise), (batch.depth_px.mT, batch.noise.mT):
            is_last = (depth[..., :-1] == 0) & (depth[..., 1:] < 0)
            is_inside = depth[..., 1:] >= 0
            is_repeated = (noise[..., :-1] == noise[..., 1:]).all(1, keepdim=True)
            self.assertGreater(is_last.sum(), 100)
            self.assertTrue(is_repeated[is_last].all())
            self.assertLess(is_repeated[is_inside].float().mean(), 0.1)
