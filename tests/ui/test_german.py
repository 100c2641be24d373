"""Under a decimal comma, 0.5 stays 0.5. A second GIMP, in the C locale, is the other side."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
from gi.repository import Gio
from harness import U8, Gimp, read, run_script_fu
from pictures import add_noise, scene
from ui.driver import (
    LUMINANCE_NOISE,
    PRESETS,
    DialogTest,
    screenshot,
    start_window_manager,
)

setUpModule = start_window_manager
STORED_PRESET = Path(__file__).parents[1] / "engine/files/version-1.preset"
FORMATS = [(3, U8), (3, Gimp.Precision.U16_NON_LINEAR), (1, Gimp.Precision.FLOAT_LINEAR)]
REPEAT_ON_FILES = """
(for-each
  (lambda (name)
    (let ((image (car (gimp-file-load RUN-NONINTERACTIVE name))))
      (plug-in-stillgrain #:run-mode RUN-WITH-LAST-VALS #:image image
                          #:drawables (car (gimp-image-get-layers image)))
      (gimp-file-save RUN-NONINTERACTIVE image name)))
  (list {}))
"""


def xcf(index):
    return Gio.File.new_for_path(str(Path.home() / f"{index}.xcf"))


def repeat_in_c_locale(files):
    script = REPEAT_ON_FILES.format(" ".join(f'"{file.get_path()}"' for file in files))
    batch = ["--batch-interpreter=plug-in-script-fu-eval", "--batch", script, "--quit"]
    environment = {**os.environ, "LC_ALL": "C", "LANGUAGE": "C"}
    subprocess.run(["gimp-console", "-i", "-d", "-f", *batch], env=environment, check=True)


class German(DialogTest):
    def faint_noise(self, colors, precision):
        layer = self.new_layer(add_noise(scene(96, 64, colors), 0.8), precision)
        if precision == Gimp.Precision.U16_NON_LINEAR:
            layer.get_image().select_ellipse(Gimp.ChannelOps.REPLACE, 10, 10, 70, 40)
        return layer

    def test_settings_saved_here_serve_in_the_c_locale(self):
        self.addCleanup(shutil.rmtree, PRESETS, ignore_errors=True)
        dialog = self.open(self.faint_noise(3, U8))
        dialog.press("alt+w")  # Er_weitert: it takes the German catalogue to get here
        dialog.enter("alt+r", "0,5")
        dialog.save_preset("Fein", "alt+v")
        screenshot("german")
        self.assertAlmostEqual(self.finish(dialog, "alt+o")[LUMINANCE_NOISE], 0.5, places=6)
        self.assertIn("\nsigma=0.5\n", (PRESETS / "Fein.preset").read_text())
        self.assertAlmostEqual(self.repeat(self.faint_noise(3, U8)), 0.5, places=6)

        layers = [self.faint_noise(*format) for format in FORMATS]
        for index, layer in enumerate(layers):
            Gimp.file_save(Gimp.RunMode.NONINTERACTIVE, layer.get_image(), xcf(index), None)
        repeat_in_c_locale(map(xcf, range(len(layers))))
        for index, layer in enumerate(layers):
            with self.subTest(format=FORMATS[index]):
                before = read(layer)
                status = run_script_fu(
                    "(plug-in-stillgrain #:run-mode RUN-NONINTERACTIVE #:sigma 0.5 "
                    f"#:image {layer.get_image().get_id()} #:drawables (vector {layer.get_id()}))"
                )
                self.assertEqual(status, Gimp.PDBStatusType.SUCCESS)
                other = Gimp.file_load(Gimp.RunMode.NONINTERACTIVE, xcf(index))
                self.addCleanup(other.delete)
                self.assertTrue((read(layer) != before).any())
                np.testing.assert_array_equal(read(layer), read(other.get_layers()[0]))

    def test_preset_saved_in_the_c_locale_serves_here(self):
        PRESETS.mkdir(parents=True, exist_ok=True)
        self.addCleanup(shutil.rmtree, PRESETS)
        shutil.copy(STORED_PRESET, PRESETS)
        profile = STORED_PRESET.read_text().split("\n\n", 1)[1]
        layer, twin = self.faint_noise(*FORMATS[2]), self.faint_noise(*FORMATS[2])
        self.denoise(
            twin, method="bm3d", luminance=87.5, grain=0.5, quality="best", profile_data=profile
        )
        dialog = self.open(layer)
        dialog.press("alt+v", *["Down"] * 5)
        self.finish(dialog, "alt+o")
        np.testing.assert_array_equal(read(layer), read(twin))
