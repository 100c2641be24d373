"""The dialog of Merge Frames."""

import numpy as np
from harness import Gimp, read
from pictures import burst
from plugin.test_stack import StackTest
from ui.driver import (
    Dialog,
    DialogTest,
    as_shown,
    press_in_gimp,
    screenshot,
    start_window_manager,
    wait_for,
    xdotool,
)

setUpModule = start_window_manager
BALL = np.s_[270:350, 400:480]
FRAMES_USED_BUTTON = (432, -82)


class StackDialog(DialogTest, StackTest):
    def expect_merged(self, image, **settings):
        copy = image.duplicate()
        self.addCleanup(copy.delete)
        values = self.merge(copy.get_layers(), **settings)
        return values["reference"], as_shown(values["layer"])

    def test_it_shows_what_ok_gives_for_the_chosen_reference(self):
        frames = burst(900, 620, 3)
        for index, frame in enumerate(frames):
            frame[BALL] = 0.1 + 0.4 * index
        image, layers = self.new_stack(frames)
        layers[2].set_name("<b>3 & more")
        settings = {"method": "bm3d"}
        sharpest, expected = self.expect_merged(image, **settings)
        other = 1 if sharpest > 1 else 2
        _, changed = self.expect_merged(image, reference=other, grain=40.0, **settings)
        originals = [as_shown(layer) for layer in layers]
        self.show(image)

        dialog = self.open(layers[0])
        dialog.press("alt+m", "Down")
        dialog.click(300, 100)
        corner = dialog.find_corner(originals[sharpest - 1])
        dialog.wait_until_it_shows(dialog.crop(expected, corner))
        screenshot("stack")
        dialog.enter("alt+g", "40")
        dialog.press("alt+e", "Home", *["Down"] * (other - 1), "space")
        corner = wait_for("the other reference", lambda: dialog.find_shown(changed))
        dialog.click(300, 100)
        self.assertEqual(dialog.find_corner(originals[other - 1]), corner)

        def is_only_the_ball_orange():
            red, _, blue = np.moveaxis(dialog.patch(), 2, 0)
            return 0.005 < np.mean(red - blue > 120) < 0.1

        dialog.click(*FRAMES_USED_BUTTON)
        wait_for("the map", is_only_the_ball_orange)
        screenshot("stack-frames-used")
        status, result, reference, *_ = self.finish(dialog, "alt+o")
        self.assertEqual((status, reference), (Gimp.PDBStatusType.SUCCESS, other))
        np.testing.assert_array_equal(as_shown(result), changed)
        press_in_gimp(image, "ctrl+z")
        wait_for("one undo to clean the image", lambda: not image.is_dirty())
        self.assertEqual(image.get_layers(), layers)

    def test_the_menu_opens_it_and_cancel_changes_nothing(self):
        image, layers = self.new_stack()
        before = read(layers[0])
        self.show(image)
        press_in_gimp(image, "alt+r", "h", "f")
        dialog = Dialog()
        self.assertIn("Merge Frames", xdotool("getwindowname", dialog.window))
        dialog.close("Escape")
        self.assertFalse(image.is_dirty())
        np.testing.assert_array_equal(read(image.get_layers()[0]), before)
