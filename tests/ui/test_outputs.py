"""Where the result goes, and opening the dialog again on an editable filter."""

import unittest

import numpy as np
from harness import Gimp, read
from operation.filters import OperationTest, add_filter, canvas, settings_of
from pictures import add_noise, scene
from ui.driver import (
    IS_FULL,
    LUMINANCE_NOISE,
    DialogTest,
    as_shown,
    press_in_gimp,
    screenshot,
    start_window_manager,
    wait_for,
)

setUpModule = start_window_manager
NOISY = add_noise(scene(200, 150), 12)


def undo(image):
    press_in_gimp(image, "ctrl+z")
    wait_for("one undo to clean the image", lambda: not image.is_dirty())


class Outputs(DialogTest, OperationTest):
    def test_finishing_into_a_new_layer(self):
        layer = self.new_layer(NOISY)
        image, before = layer.get_image(), read(layer)
        expected = self.expect(layer, sharpen=50, shadows=20, highlights=150, coarse=60)
        self.show(image)
        dialog = self.open(layer)
        dialog.enter("alt+s", "50")
        dialog.press("Tab", "Tab")
        for number in "20", "150", "60":
            dialog.press("Tab", "ctrl+a")
            dialog.type(number)
        dialog.press("Tab", "alt+l")
        screenshot("new-layer")
        self.finish(dialog, "alt+o")
        result, source = image.get_layers()
        np.testing.assert_array_equal(as_shown(result), expected)
        np.testing.assert_array_equal(read(source), before)
        undo(image)
        self.assertEqual(image.get_layers(), [layer])

    def test_the_filter_is_edited_with_its_noise(self):
        layer = self.new_layer(NOISY)
        image = layer.get_image()
        other = self.keep_editable(self.new_layer(add_noise(scene(200, 150), 6)))
        stored = {
            "method": "nlm",
            "profile_data": settings_of(other)["profile-data"].split("\n", 1)[1],
        }
        self.keep_editable(layer, grain=20, **stored)
        before = canvas(image)
        image.select_rectangle(Gimp.ChannelOps.REPLACE, 20, 20, 150, 100)
        selection = read(image.get_selection())
        self.show(image)
        dialog = self.open(layer)
        dialog.enter("alt+u", "60")
        screenshot("edit")
        self.assertAlmostEqual(self.finish(dialog, "alt+o")[LUMINANCE_NOISE], 6, delta=0.7)
        self.assertEqual(len(layer.get_filters()), 1)
        np.testing.assert_array_equal(read(image.get_selection()), selection)
        expected = self.denoised(NOISY, grain=20, luminance=60, **stored)
        self.assert_within_a_level(canvas(image), expected)
        undo(image)
        self.assertEqual(len(layer.get_filters()), 1)
        np.testing.assert_array_equal(canvas(image), before)
        with self.subTest("noise that names no picture, as in a file of 0.1.0, stays behind"):
            self.assertAlmostEqual(self.repeat(self.new_layer(NOISY)), 12, delta=1.5)

    def test_an_edited_filter_keeps_its_selection_place_and_opacity(self):
        def make(**settings):
            layer = self.new_layer(NOISY)
            layer.get_image().select_ellipse(Gimp.ChannelOps.REPLACE, 20, 20, 150, 100)
            effect = self.keep_editable(layer, **settings)
            effect.set_opacity(0.7)
            effect.update()
            Gimp.Selection.none(layer.get_image())
            add_filter(layer, "gegl:invert-gamma")
            layer.get_image().clean_all()
            return layer

        layer = make()
        # GIMP cannot undo this change, so even Repeat must ask.
        filters, dialog = layer.get_filters(), self.open(layer, Gimp.RunMode.WITH_LAST_VALS)
        dialog.enter("alt+g", "40")
        screenshot("edit-in-place")
        self.finish(dialog, "alt+o")
        self.assertEqual(layer.get_filters(), filters)
        self.assertTrue(layer.get_image().is_dirty())
        self.assert_within_a_level(canvas(layer.get_image()), canvas(make(grain=40).get_image()))

    @unittest.skipUnless(IS_FULL, "only with STILLGRAIN_FULL=1")
    def test_repeat_after_editing_measures_the_next_photo(self):
        layer = self.new_layer(add_noise(scene(200, 150), 25, seed=2))
        self.keep_editable(layer)
        dialog = self.open(layer)
        dialog.enter("alt+g", "10")
        self.finish(dialog, "alt+o")
        following = self.new_layer(NOISY)
        for _ in range(2):
            self.repeat(following)
            self.assertEqual(len(following.get_filters()), 1)
            self.assert_within_a_level(
                canvas(following.get_image()), self.denoised(NOISY, grain=10)
            )
