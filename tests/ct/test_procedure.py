"""plug-in-stillgrain-reconstruct, from scripts and through its dialog."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from ct.phantom import assert_is_slice, draw, project
from harness import EXECUTION_ERROR, Gimp, read
from ui.driver import Dialog, DialogTest, screenshot, start_window_manager, wait_for

setUpModule = start_window_manager
FLOAT = Gimp.Precision.FLOAT_LINEAR
SUCCESS = Gimp.PDBStatusType.SUCCESS
PREVIEW = np.s_[12:524, 12:524, 0]


def start(layer, run_mode=Gimp.RunMode.NONINTERACTIVE, **settings):
    procedure = Gimp.get_pdb().lookup_procedure("plug-in-stillgrain-reconstruct")
    config = procedure.create_config()
    config.set_core_object_array("drawables", [layer])
    for name, value in {"run-mode": run_mode, "image": layer.get_image(), **settings}.items():
        config.set_property(name, value)
    return ThreadPoolExecutor().submit(procedure.run, config)


class Procedure(DialogTest):
    def slice_of(self, values):
        self.assertEqual(values.index(0), SUCCESS, Gimp.get_pdb().get_last_error())
        image = values.index(1)
        self.assertEqual(image.get_precision(), FLOAT)
        (layer,) = image.get_layers()
        image.clean_all()
        return read(layer)[..., 0]

    def test_stored_numbers_count_whatever_the_curve(self):
        light = np.exp(-project(center=34.5))[..., None]
        holed = np.dstack([light, np.ones_like(light)])
        holed[10:13, 20:30] = (1, 0)
        for picture, precision in (light, FLOAT), (holed, Gimp.Precision.U16_NON_LINEAR):
            layer = self.new_layer(picture, precision)
            before = read(layer)
            values = start(layer).result()
            assert_is_slice(self.slice_of(values))
            self.assertAlmostEqual(values.index(2), 34.5, delta=0.1)
            np.testing.assert_array_equal(read(layer), before)

    def test_refusals_make_no_image(self):
        gray = project()[..., None]
        for picture, settings, message in [
            (np.dstack([gray] * 3), {}, "must be gray"),
            (gray[:4], {}, "at least 8"),
            (gray, {"center": 99}, "outside the detector"),
        ]:
            layer = self.new_layer(picture, FLOAT)
            count = len(Gimp.get_images())
            values = start(layer, **settings).result()
            self.assertEqual(values.index(0), EXECUTION_ERROR)
            self.assertIn(message, values.index(1))
            self.assertEqual(len(Gimp.get_images()), count)

    def open_dialog(self, layer):
        self.call_in_progress = start(layer, Gimp.RunMode.INTERACTIVE)
        return Dialog()

    def test_the_preview_follows_and_ok_gives_what_a_script_does(self):
        truth = draw(128).repeat(4, 0).repeat(4, 1)
        layer = self.new_layer(project(128, 90)[..., None], FLOAT)
        expected = self.slice_of(start(layer, center=64, luminance=0).result())
        dialog = self.open_dialog(layer)

        def likeness():
            shown = dialog.grab()[PREVIEW]
            return np.corrcoef(shown.flat, truth.flat)[0, 1] if shown.any() else 0

        wait_for("the slice", lambda: likeness() > 0.98)
        screenshot("reconstruct", dialog.window)
        dialog.enter("alt+x", "50")
        wait_for("the wrong axis to show", lambda: 0 < likeness() < 0.95)
        dialog.enter("alt+x", "500")
        wait_for("the error to show", lambda: likeness() == 0)
        screenshot("reconstruct-error", dialog.window)
        dialog.enter("alt+x", "64")
        dialog.enter("alt+u", "0")
        dialog.close("alt+o")
        np.testing.assert_array_equal(self.slice_of(self.call_in_progress.result()), expected)

    def test_cancel_ends_a_long_run(self):
        layer = self.new_layer(project(512, 360)[..., None], FLOAT)
        count = len(Gimp.get_images())
        dialog = self.open_dialog(layer)
        dialog.enter("alt+i", "10000")  # which would outlast the test's patience
        self.assertEqual(self.finish(dialog, "Escape")[0], Gimp.PDBStatusType.CANCEL)
        self.assertEqual(len(Gimp.get_images()), count)
