"""What the engine may rely on, checked on the weights in models/."""

import unittest
from pathlib import Path

import torch
from torch import Tensor

from training.evaluate import psnr
from training.inference import denoise, estimate_noise
from training.networks.adaptive import Adaptive
from training.networks.rounding import Mode, set_mode
from training.planes import to_opponent
from training.profiles import white_profile
from training.synthesis.dice import Dice, filtered
from training.tests.pictures import add_noise, scene
from training.weights import load_network

MODELS = Path(__file__).parents[2] / "models"
HALOS_PX = {"fast": 48, "balanced": 72, "best": 112, "dncnn": 22}


class ModelTest(unittest.TestCase):
    def setUp(self) -> None:
        self.adaptive = load_network(MODELS / "adaptive.safetensors")
        self.dncnn = load_network(MODELS / "dncnn.safetensors")
        self.clean = scene(128, 1)
        self.noisy = add_noise(self.clean, 20)

    def told(self, name: str, image: Tensor, sigma: float) -> Tensor:
        network = self.dncnn if name == "dncnn" else self.adaptive
        return denoise(network, image, white_profile(sigma, image.shape[1]), name)

    def blind(self, image: Tensor) -> Tensor:
        return denoise(self.adaptive, image, None, "balanced")

    def test_colour_and_grey_improve(self) -> None:
        for name in HALOS_PX:
            for colors in (1, 3):
                with self.subTest(name, colors=colors):
                    output = self.told(name, self.noisy[:, :colors], 20)
                    self.assertGreater(psnr(output, self.clean[:, :colors]), 33)

    @torch.no_grad()
    def test_estimator_finds_the_level_of_each_place(self) -> None:
        sigma = torch.where(torch.arange(256) < 128, 8, 20)
        noisy = scene(256, 1) + sigma / 255 * torch.randn(1, 3, 256, 256)
        assert isinstance(self.adaptive, Adaptive)
        levels, gains, _ = estimate_noise(self.adaptive.estimator, to_opponent(noisy))
        assert gains is not None
        middle = levels.at(torch.tensor([[0.5]]))[0] * 255
        found = middle * gains.at(torch.tensor([128]), torch.tensor([40, 216]))[0, 0]
        for quiet, loud in found.tolist():
            self.assertAlmostEqual(loud, 20, delta=2)
            # The gains lean to the louder part, since noise that stays shows more.
            self.assertTrue(7 < quiet < 11.5, quiet)

    @torch.no_grad()
    def test_only_white_noise_goes_to_the_twins(self) -> None:
        assert isinstance(self.adaptive, Adaptive)
        white = self.noisy - self.clean
        smeared = 2 * filtered(white, Dice(white).blur(torch.tensor(0.8)))
        for noise in (white, smeared):
            code = estimate_noise(self.adaptive.estimator, to_opponent(self.clean + noise)).code
            self.assertEqual(self.adaptive.whiteness(code).item() > 0, noise is white)

    def test_8_bits_lose_little(self) -> None:
        for name in HALOS_PX:
            with self.subTest(name):
                figures = []
                for mode in (Mode.ALL, Mode.EXACT):
                    set_mode(self.dncnn if name == "dncnn" else self.adaptive, mode)
                    figures.append(psnr(self.told(name, self.noisy, 20), self.clean))
                self.assertNotEqual(*figures)
                self.assertGreater(figures[0], figures[1] - 0.5)

    def test_results_scale_with_the_picture(self) -> None:
        for scale in (1e-3, 1e5):
            self.assertGreater(
                psnr(self.blind(self.noisy * scale) / scale, self.blind(self.noisy)), 59
            )
            scaled = self.told("dncnn", self.noisy * scale, 20 * scale) / scale
            self.assertGreater(psnr(scaled, self.told("dncnn", self.noisy, 20)), 59)

    def test_a_tile_with_its_halo_equals_the_whole(self) -> None:
        image = add_noise(scene(256, 2), 20)
        start, end = 120, 136
        for name, halo in HALOS_PX.items():
            with self.subTest(name):
                around = slice(start - halo, end + halo)
                tile = self.told(name, image[:, :, around, around], 20)[
                    :, :, halo:-halo, halo:-halo
                ]
                whole = self.told(name, image, 20)[:, :, start:end, start:end]
                torch.testing.assert_close(tile, whole, atol=1e-5, rtol=0)

    def test_neutral_pictures_stay_neutral(self) -> None:
        output = self.blind(self.noisy[:, :1].expand(1, 3, -1, -1))
        self.assertEqual(output.diff(dim=1).abs().max(), 0)
        self.assertGreater(psnr(output[:, :1], self.clean[:, :1]), 33)

    def test_pictures_without_noise_are_left_alone(self) -> None:
        self.assertGreater(psnr(self.blind(self.clean), self.clean), 50)
        for flat in (torch.zeros(1, 3, 40, 40), torch.full((1, 1, 16, 16), 0.3)):
            self.assertTrue(torch.equal(self.blind(flat), flat))
