"""The commands, from their arguments to their files."""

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
from safetensors.torch import load_file

from training import evaluate, train
from training.errors import run_command
from training.images import write_image
from training.loop import STEPS_PER_LESSON
from training.networks.adaptive import SHAPES
from training.recipes import RECIPES
from training.tests.pictures import add_noise, scene
from training.weights import load_network

MODELS = Path(__file__).parents[2] / "models"
SMALL_SHAPE = ((16, 16), (1, 1), (1,))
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

    def check_training(self, network: str, lessons: int, rate: float, *evaluation: object) -> None:
        pairs = self.folder / "pairs"
        pairs.mkdir()
        write_image(pairs / "a_clean.png", scene(64, 5))
        write_image(pairs / "a_noisy.png", add_noise(scene(64, 5), 10))
        # Every kind of noise, in fewer crops and for smaller networks.
        recipe = RECIPES[network]
        fewer = [share._replace(crops=share.crops // 12 + 1) for share in recipe.simulated]
        small = recipe._replace(simulated=fewer, recorded=2)
        self.enterContext(mock.patch.dict(RECIPES, {network: small}))
        self.enterContext(mock.patch.dict(SHAPES, dict.fromkeys(SHAPES, SMALL_SHAPE)))
        # A clock that ticks once a lesson takes the same steps on any machine.
        with mock.patch("training.loop.time") as clock:
            clock.monotonic.side_effect = count()
            options = ("--seconds", lessons, "--crop", 32, "--device", "cpu", "--pairs", pairs)
            report = run(train, network, self.photos, self.output, *options, "--rate", rate)
        self.assertIn(f"{STEPS_PER_LESSON * (lessons + 1)} steps on 4 photos and 1 pairs", report)
        report = run(evaluate, self.output, self.unseen, "--add-noise", 25, "--each", *evaluation)
        before, after = map(float, re.findall(r"([\d.]+) to ([\d.]+) dB", report)[0])
        self.assertGreater(after, before + 0.7)

    def test_adaptive_learns_to_denoise(self) -> None:
        self.check_training("adaptive", 14, 6, "--sigma", 25)

    def test_dncnn_learns_to_denoise(self) -> None:
        self.check_training("dncnn", 6, 1, "--sigma", 25, "--8-bit")
        stored = load_file(self.output)
        head = stored["graph.head.weight"]
        self.assertFalse(head[:, :3].double().sum((2, 3)).any())
        self.assertTrue(
            torch.equal(load_network(self.output).state_dict()["graph.head.weight"], head)
        )
        self.assertEqual(stored["graph.layer3.weight"].dtype, torch.int8)
        self.assertEqual(stored["graph.layer3.weight"].abs().max(), 64)

    def test_sigma_and_its_profile_give_one_result(self) -> None:
        write_image(self.unseen / "scene.png", scene(48, 9)[:, :1])
        (self.folder / "scene.profile").write_text(WHITE_PROFILE)
        reports = [
            run(evaluate, MODELS / "adaptive.safetensors", self.unseen, "--add-noise", 25, *told)
            for told in (("--sigma", 25.5), ("--profiles", self.folder), ("--sigma", 10))
        ]
        self.assertEqual(reports[0], reports[1])
        self.assertNotEqual(reports[0], reports[2])

    def test_bad_input_names_its_cause(self) -> None:
        dncnn = MODELS / "dncnn.safetensors"
        broken = self.folder / "broken.png"
        empty = self.folder / "empty"
        empty.mkdir()
        broken.write_text("not a picture")
        (self.photos / "scene.profile").write_text("not a profile")
        (self.unseen / "scene.profile").write_text(WHITE_PROFILE)
        training = (self.output, "--seconds", 1)
        cases: dict[str, tuple[Any, ...]] = {
            "holds no pictures": (train, "dncnn", empty, *training),
            "scene.png is too small": (train, "adaptive", self.unseen, *training),
            "cannot read .*broken.png": (train, "dncnn", self.folder, *training),
            "folder that exists": (train, "dncnn", self.photos, empty / "a/b", "--seconds", 1),
            "another network": (train, "adaptive", self.photos, *training, "--start-from", dncnn),
            "cannot read the weights": (evaluate, broken, self.unseen),
            "sigma or a profile": (evaluate, dncnn, self.unseen),
            "holds no pairs": (train, "dncnn", self.photos, *training, "--pairs", self.photos),
            "not a noise profile": (evaluate, dncnn, self.unseen, "--profiles", self.photos),
            "for grey pictures": (evaluate, dncnn, self.unseen, "--profiles", self.unseen),
        }
        for message, (command, *arguments) in cases.items():
            with self.subTest(message), self.assertRaisesRegex(SystemExit, message):
                run(command, *arguments)
