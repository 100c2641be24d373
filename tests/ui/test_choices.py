"""Where the noise profile comes from, and presets."""

import time
from pathlib import Path

import numpy as np
from pictures import add_noise, scene
from ui.driver import (
    LUMINANCE_NOISE,
    POPOVER_SECONDS,
    PRESETS,
    TITLE,
    DialogTest,
    activate,
    as_shown,
    find_window,
    screenshot,
    start_window_manager,
    uneven_photo,
    wait_for,
)

setUpModule = start_window_manager


def choose_file(dialog, action, path):
    title = f"{action} Noise Profile"
    dialog.press("alt+g", *["Tab"] * {"Load": 3, "Save": 4}[action], "space")
    activate(title)
    dialog.press("ctrl+l", "ctrl+a")
    time.sleep(POPOVER_SECONDS)
    dialog.type(str(path))
    time.sleep(POPOVER_SECONDS)  # for the chooser to look at the name
    dialog.press("Return")
    wait_for("the file chooser to close", lambda: not find_window(title))
    activate(TITLE)


class Choices(DialogTest):
    def small_layer(self, colors=3, sigma=12):
        return self.new_layer(add_noise(scene(200, 150, colors), sigma))

    def test_marked_area_is_saved_and_serves_a_series(self):
        path = Path.home() / 'ISO 6400 "night".profile'
        layer = self.new_layer(uneven_photo())
        original, automatic = as_shown(layer), self.expect(layer)
        dialog = self.open(layer)
        dialog.drag((0, 0), (900, 400))
        automatic = dialog.crop(automatic, dialog.find_corner(original))
        dialog.wait_until_it_shows(automatic)
        dialog.press("alt+k")
        dialog.drag((20, 20), (220, 220))
        wait_for("another result", lambda: (dialog.patch() != automatic)[:, 240:].any())
        choose_file(dialog, "Save", path)
        wait_for("the file", path.exists)
        self.assertAlmostEqual(self.finish(dialog, "alt+o")[LUMINANCE_NOISE], 5, delta=0.7)

        self.setUp()
        dialog = self.open(self.small_layer())
        choose_file(dialog, "Load", path)
        self.assertAlmostEqual(self.finish(dialog, "alt+o")[LUMINANCE_NOISE], 5, delta=0.7)

        with self.subTest("remembered, but for another kind of layer"):
            dialog = self.open(self.small_layer(colors=1))
            screenshot("remembered-profile")
            self.assertAlmostEqual(self.finish(dialog)[LUMINANCE_NOISE], 12, delta=1.5)

    def test_damaged_profile_changes_nothing(self):
        path = Path.home() / "newer.profile"
        path.write_text("[Stillgrain Noise Profile]\nversion=2\n")
        dialog = self.open(self.small_layer())
        dialog.press("alt+a")
        dialog.enter("alt+n", "7")
        choose_file(dialog, "Load", path)
        screenshot("damaged-profile")
        self.assertAlmostEqual(self.finish(dialog, "alt+o")[LUMINANCE_NOISE], 7, delta=0.01)

    def test_presets(self):
        layer = self.small_layer()
        expected = self.expect(layer, luminance=130, color=130, grain=5, quality="best")
        dialog = self.open(layer)
        dialog.press("alt+p", "Down")
        dialog.enter("alt+g", "5")
        dialog.save_preset("Tri-X & more")
        self.finish(dialog, "alt+c")
        self.assertIn("color=130\ngrain=5\n", (PRESETS / "Tri-X & more.preset").read_text())

        dialog = self.open(layer)
        dialog.press("alt+p", *["Down"] * 5, "Tab", "Tab", "space")
        time.sleep(POPOVER_SECONDS)
        dialog.press("space")
        self.finish(dialog, "alt+o")
        np.testing.assert_array_equal(as_shown(layer), expected)
        self.assertEqual(list(PRESETS.iterdir()), [])

    def test_reset_to_factory_defaults(self):
        layer = self.small_layer()
        expected = self.expect(layer)
        dialog = self.open(layer)
        dialog.press("alt+p", "Down", "alt+a")
        dialog.enter("alt+n", "30")
        dialog.press("alt+r")
        time.sleep(POPOVER_SECONDS)
        dialog.press("Tab", "space")
        time.sleep(POPOVER_SECONDS)
        self.finish(dialog, "alt+o")
        np.testing.assert_array_equal(as_shown(layer), expected)
