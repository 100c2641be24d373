"""Remakes the manual's picture: tests/gimp/launch.py BUILD window ct.manual_picture"""

import subprocess
import time

import numpy as np
from ct import phantom, test_procedure
from ui.manual_pictures import DOCS, JPEG, PREVIEW_SECONDS

from ui import driver

setUpModule = driver.start_window_manager
PHOTONS = 20_000
VESSELS = [(-0.35 + 0.13 * np.cos(k), 0.1 + 0.13 * np.sin(k), 0.004 * k, 0.8) for k in range(1, 7)]
LESIONS = [(0.08 * k - 0.1, 0.45, 0.012 + 0.005 * k, 0.12) for k in range(6)]


class Picture(driver.DialogTest):
    def test_dialog(self):
        exact = 0.6 * phantom.project(512, 360, 263.5, [*phantom.DISCS, *VESSELS, *LESIONS])
        light = np.random.default_rng(1).poisson(PHOTONS * np.exp(-exact)) / PHOTONS
        layer = self.new_layer(light[..., None], test_procedure.FLOAT)
        self.call_in_progress = test_procedure.start(layer, driver.Gimp.RunMode.INTERACTIVE)
        dialog = driver.Dialog()
        time.sleep(PREVIEW_SECONDS)
        subprocess.run(["import", "-window", dialog.window, *JPEG, DOCS / "ct.jpg"], check=True)
        self.finish(dialog, "Escape")
