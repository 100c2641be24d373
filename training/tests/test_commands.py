"""The three commands, from their arguments to their files."""

import contextlib
import io
import re
import tempfile
import unittest
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import torch
from safetensors.torch import load_file, save_file

from training import evaluate, reference, train
from training.errors import run_command
from training.images import write_image
from training.tests.pictures import scene
from training.weights import load_network

MODELS = Path(__file__).parents[2] / "models"
STEPS = 24
WHITE_PROFILE = """[Stillgrain Noise Profile]
version=1
colors=gray
encoding=non-linear
brightness=0.2;0.8
[Luminance]
deviation=0.1;0.1
spectrum=1;1;1;1;1;1;1
"""


def run(command: ModuleType, *arguments: object) -> str:
    output = io.StringIO()
    with mock.patch("sys.argv", ["", *map(str, arguments)]), contextlib.redirect_stdout(output):
        run_command(command.main)
    return output.getvalue()


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.photos = self.folder / "photos"
        self.unseen = self.folder / "unseen"
        self.output = self.folder / "output.safetensors"
        self.photos.mkdir()
        self.unseen.mkdir()
        for seed in range(4):
            write_image(self.photos / f"{seed}.png", scene(128, seed))
        write_image(self.unseen / "scene.png", scene(96, 9))

    def check_training(self, network: str, *evaluation: object) -> None:
        # A clock that ticks once a step takes the same steps on any machine.
        with mock.patch("training.loop.time") as clock:
            clock.monotonic.side_effect = count()
            options = ("--seconds", STEPS, "--crop", 32, "--device", "cpu")
            report = run(train, network, self.photos, self.output, *options)
        self.assertIn(f"{STEPS} steps on 4 photos", report)
        report = run(evaluate, self.output, self.unseen, "--add-noise", 25, "--each", *evaluation)
        before, after = map(float, re.findall(r"([\d.]+) to ([\d.]+) dB", report)[0])
        self.assertGreater(after, before + 0.7)

    def test_adaptive_learns_to_denoise(self) -> None:
        self.check_training("adaptive")

    def test_dncnn_learns_to_denoise(self) -> None:
        self.check_training("dncnn", "--sigma", 25)
        stored = load_file(self.output)["head.weight"]
        self.assertFalse(stored[:, :3].double().sum((2, 3)).any())
        self.assertTrue(torch.equal(load_network(self.output).state_dict()["head.weight"], stored))

    def test_reference_gives_one_result_for_sigma_and_its_profile(self) -> None:
        pixels, profile = self.folder / "input.safetensors", self.folder / "white.profile"
        save_file({"input": 0.5 + 0.1 * torch.randn(21, 30, 1)}, pixels)
        profile.write_text(WHITE_PROFILE)
        results = []
        for told in (("--sigma", 25.5), ("--profile", profile)):
            run(reference, MODELS / "adaptive.safetensors", pixels, self.output, *told)
            results.append({name: t.clone() for name, t in load_file(self.output).items()})
        torch.testing.assert_close(results[0]["output"], results[1]["output"])
        self.assertEqual(results[0]["output"].shape, (21, 30, 1))
        self.assertEqual(results[0]["packed"].shape, (14, 18, 16))
        self.assertLess(results[0]["output"].std(), 0.03)

    def test_bad_input_names_its_cause(self) -> None:
        dncnn, picture = MODELS / "dncnn.safetensors", self.unseen / "scene.png"
        broken, profile = self.folder / "broken.png", self.folder / "grey.profile"
        empty = self.folder / "empty"
        empty.mkdir()
        broken.write_text("not a picture")
        profile.write_text(WHITE_PROFILE)
        training = (self.output, "--seconds", 1)
        cases: dict[str, tuple[Any, ...]] = {
            "holds no pictures": (train, "dncnn", empty, *training),
            "scene.png is too small": (train, "dncnn", self.unseen, *training),
            "cannot read .*broken.png": (train, "dncnn", self.folder, *training),
            "folder that exists": (train, "dncnn", self.photos, empty / "a/b", "--seconds", 1),
            "another network": (train, "adaptive", self.photos, *training, "--start-from", dncnn),
            "cannot read the weights": (evaluate, broken, self.unseen),
            "sigma or a profile": (evaluate, dncnn, self.unseen),
            "not a noise profile": (reference, dncnn, picture, self.output, "--profile", broken),
            "for grey pictures": (reference, dncnn, picture, self.output, "--profile", profile),
            'needs a tensor "input"': (reference, dncnn, dncnn, self.output),
        }
        for message, (command, *arguments) in cases.items():
            with self.subTest(message), self.assertRaisesRegex(SystemExit, message):
                run(command, *arguments)
