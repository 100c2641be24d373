"""Saves an XCF file of today's release, which every later one must open whole.

Usage: launch.py BUILD console operation.make_fixture

The file has a layer for each case, side by side. Beside it go each filter's settings and PSNR.
"""

import json
import os
from pathlib import Path

import numpy as np
from gi.repository import Gio
from harness import Gimp, add_layer
from operation.filters import OperationTest, canvas, settings_of
from pictures import add_noise, scene

FIXTURES = Path(__file__).with_name("fixtures")
WIDTH, HEIGHT = 128, 96
CASES = {
    "defaults": {},
    "bm3d": {"method": "bm3d", "quality": "best", "luminance": 112.5, "color": 150, "grain": 10},
    "nlm": {"method": "nlm", "quality": "fast"},
    "sigma": {"method": "dncnn", "sigma": 15},
}


def layer_psnr_db(layer):
    _, left, _ = layer.get_offsets()
    shown = canvas(layer.get_image())[:, left : left + WIDTH]
    return -10 * np.log10(np.mean((shown - scene(WIDTH, HEIGHT)) ** 2))


class Fixture(OperationTest):
    def test_make(self):
        project = Path(os.environ["SG_TEST_BUILD"], "meson-info/intro-projectinfo.json")
        path = FIXTURES / f"editable-{json.loads(project.read_text())['version']}.xcf"
        self.assertFalse(path.exists(), "This release has its fixture.")
        image, records = self.new_image(WIDTH * len(CASES), HEIGHT), {}
        for index, (name, settings) in enumerate(CASES.items()):
            layer = add_layer(image, add_noise(scene(WIDTH, HEIGHT), 15))
            layer.set_name(name)
            layer.set_offsets(index * WIDTH, 0)
            stored = settings_of(self.keep_editable(layer, **settings))
            records[name] = {"settings": stored, "psnr_db": round(layer_psnr_db(layer), 2)}
        Gimp.file_save(Gimp.RunMode.NONINTERACTIVE, image, Gio.File.new_for_path(str(path)))
        path.with_suffix(".json").write_text(json.dumps(records, indent=2) + "\n")
