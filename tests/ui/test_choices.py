"""Where the noise profile comes from, and presets."""

import shutil
import time
import unittest
from pathlib import Path

import numpy as np
from harness import Gimp
from pictures import add_noise, scene
from ui.driver import (
    IS_FULL,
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
SAVED_SETTINGS = Path(__file__).with_name("saved-settings-0.1.0.default")


def choose_file(dialog, action, path):
    """Advanced must be open."""
    title = f"{action} Noise Profile"
    dialog.press("alt+n", *["Tab"] * {"Load": 1, "Export": 2}[action], "space")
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

    def test_marked_area_stays_with_its_photo_unless_a_preset_takes_it(self):
        self.addCleanup(shutil.rmtree, PRESETS, ignore_errors=True)
        layer = self.new_layer(uneven_photo())
        original, automatic = as_shown(layer), self.expect(layer)
        dialog = self.open(layer)
        dialog.drag((0, 0), (900, 400))
        automatic = dialog.crop(automatic, dialog.find_corner(original))
        dialog.wait_until_it_shows(automatic)
        dialog.press("alt+k")
        dialog.drag((20, 20), (40, 40))  # too small, so marking goes on
        time.sleep(POPOVER_SECONDS)
        dialog.drag((20, 20), (100, 220))
        wait_for("another result", lambda: (dialog.patch() != automatic)[100:, 240:].any())
        wait_for("the box", lambda: (dialog.patch()[30:210, 100] == 255).all())
        screenshot("marked")
        self.assertAlmostEqual(self.finish(dialog, "alt+o")[LUMINANCE_NOISE], 5, delta=0.7)

        with self.subTest("another photo"):
            following = self.small_layer()
            expected = self.expect(following)
            self.repeat(following)
            np.testing.assert_array_equal(as_shown(following), expected)

        with self.subTest("the same photo, and a preset"):
            dialog = self.open(self.new_layer(uneven_photo()))
            wait_for("the preview", lambda: np.diff(dialog.patch()[:, :300], axis=1).std() < 5)
            dialog.save_preset("ISO 6400")
            self.assertAlmostEqual(self.finish(dialog, "alt+o")[LUMINANCE_NOISE], 5, delta=0.7)
            self.assertAlmostEqual(self.repeat(self.small_layer()), 5, delta=0.7)

        with self.subTest("remembered, but for another kind of layer"):
            dialog = self.open(self.small_layer(colors=1))
            screenshot("remembered-profile")
            self.assertAlmostEqual(self.finish(dialog)[LUMINANCE_NOISE], 12, delta=1.5)

    @unittest.skipUnless(IS_FULL, "only with STILLGRAIN_FULL=1")
    def test_measured_noise_serves_a_series(self):
        self.addCleanup(shutil.rmtree, PRESETS, ignore_errors=True)
        path = Path.home() / 'ISO 6400 "night".profile'
        dialog = self.open(self.small_layer(sigma=5))
        dialog.press("alt+a")
        choose_file(dialog, "Export", path)
        wait_for("the file", path.exists)
        dialog.save_preset("Night", flips_noise=True)
        self.finish(dialog, "alt+o")
        self.assertAlmostEqual(self.repeat(self.small_layer()), 5, delta=0.7)

        self.setUp()
        dialog = self.open(self.small_layer())
        dialog.press("alt+a")
        choose_file(dialog, "Load", path)
        self.finish(dialog, "alt+o")
        self.assertAlmostEqual(self.repeat(self.small_layer()), 5, delta=0.7)

    def test_what_save_settings_stored_is_among_the_presets(self):
        folder = Path(Gimp.directory(), "plug-in-settings")
        folder.mkdir()
        shutil.copy(SAVED_SETTINGS, folder / "GimpProcedureConfigRun-plug-in-stillgrain.default")
        layer = self.small_layer()
        expected = self.expect(layer, method="nlm", grain=12.5, sigma=7)
        dialog = self.open(layer)
        dialog.press("alt+p", *["Down"] * 5)
        self.finish(dialog, "alt+o")
        np.testing.assert_array_equal(as_shown(layer), expected)

    @unittest.skipUnless(IS_FULL, "only with STILLGRAIN_FULL=1")
    def test_a_remark_tells_of_no_even_area(self):
        def find_plot(layer):
            """The remark moves it down."""
            dialog = self.open(layer)
            orange_rows = wait_for(
                "the plot",
                lambda: np.flatnonzero(
                    (dialog.grab()[:, 900:] @ [1, 0, -1] > 150).any(axis=1)
                ).tolist(),
            )
            screenshot("no-even-area")
            self.finish(dialog, "Escape")
            return orange_rows[-1]

        dice = np.random.default_rng(1)
        gravel, (y, x) = np.full((192, 256), 0.3), np.mgrid[:192, :256]
        for left, top, radius, gray in dice.uniform(
            [0, 0, 1.5, 0.35], [256, 192, 4, 0.65], (8000, 4)
        ):
            near = np.s_[max(int(top) - 4, 0) : int(top) + 5, max(int(left) - 4, 0) : int(left) + 5]
            is_stone = np.hypot(x[near] - left, y[near] - top) < radius
            gravel[near] = np.where(is_stone, gray - 0.08 * (x[near] - left) / radius, gravel[near])
        plain = find_plot(self.small_layer())
        self.assertGreater(find_plot(self.new_layer(gravel[..., None] * [1.1, 1, 0.8])), plain + 10)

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
