"""The operation behind GIMP's real canvas and its own filter dialog."""

import time

from harness import Gimp
from operation.filters import Log, OperationTest, canvas, settings_of
from pictures import add_noise, scene
from ui.driver import (
    IS_FULL,
    Dialog,
    activate,
    find_window,
    press_in_gimp,
    screenshot,
    start_window_manager,
    wait_for,
    xdotool,
)

WIDTH, HEIGHT = (6000, 4000) if IS_FULL else (1900, 1300)


def setUpModule():
    start_window_manager()


class Canvas(OperationTest):
    def show(self, picture):
        layer = self.new_layer(picture)
        display = Gimp.Display.new(layer.get_image())
        self.addCleanup(display.delete)
        self.addCleanup(layer.get_image().clean_all)
        return layer

    def test_a_redraw_computes_each_pixel_about_once(self):
        layer, log = self.show(add_noise(scene(WIDTH, HEIGHT), 15)), Log()
        self.keep_editable(layer)
        wait_for("the redraw", lambda: log.computed_pixels() >= WIDTH * HEIGHT)
        # The layer's thumbnail and the histogram follow when GIMP is idle.
        computed = 0
        while computed < (computed := log.computed_pixels()):
            time.sleep(2)
        screenshot("canvas")
        print(f"Computed {computed / (WIDTH * HEIGHT):.3f} times the layer.", flush=True)
        self.assertLessEqual(computed, 1.3 * WIDTH * HEIGHT)
        self.assertEqual(log.measurements(), 0)

    def test_keep_editable_then_undo(self):
        noisy = add_noise(scene(400, 300), 15)
        layer = self.show(noisy)
        image = layer.get_image()
        image.clean_all()
        press_in_gimp(image, "alt+r", "h", "t")
        dialog = Dialog()
        dialog.press("alt+e")
        dialog.close("Return")
        (effect,) = wait_for("the filter", layer.get_filters)
        self.assertIn("[Stillgrain Noise Profile]", settings_of(effect)["profile-data"])
        self.assert_within_a_level(canvas(image), self.denoised(noisy))

        press_in_gimp(image, "ctrl+z")
        wait_for("one undo to clean the image", lambda: not image.is_dirty())
        self.assertEqual(layer.get_filters(), [])

    def test_gimps_own_dialog(self):
        noisy = add_noise(scene(410, 300), 15)
        layer, log = self.show(noisy), Log()
        layer.get_image().clean_all()
        press_in_gimp(layer.get_image(), "slash")
        activate("Search Actions")
        xdotool("type", "stillgrain:denoise")
        time.sleep(1.5)  # nothing tells when the list is filled
        xdotool("key", "Return")
        wait_for("the preview", log.computed_pixels)
        wait_for("the search to close", lambda: not find_window("Search Actions"))
        activate("stillgrain:denoise")
        screenshot("gimps-own-dialog")
        xdotool("key", "alt+o")
        wait_for("the filter", layer.get_image().is_dirty)
        self.assertEqual(len(layer.get_filters()), 1)
        self.assert_within_a_level(canvas(layer.get_image()), self.denoised(noisy))
