"""What is on the screen is what OK writes."""

import numpy as np
from harness import Gimp, add_layer, read
from pictures import add_alpha, add_noise, scene
from ui.driver import (
    DialogTest,
    as_shown,
    press_in_gimp,
    screenshot,
    start_window_manager,
    uneven_photo,
    wait_for,
)

setUpModule = start_window_manager
LUMINANCE_SLIDER = (1000, -20)
NOISE_MAP_BUTTON = (400, -85)


def halve(picture):
    height, width, _ = picture.shape
    return picture.reshape(height // 2, 2, width // 2, 2, 3).mean(axis=(1, 3))


class Preview(DialogTest):
    def test_from_the_menu_to_undo(self):
        layer = self.new_layer(uneven_photo())
        image, before, original = layer.get_image(), read(layer), as_shown(layer)
        default, changed = self.expect(layer), self.expect(layer, luminance=40, grain=30)
        self.show(image)

        dialog = self.open_from_menu(image)
        dialog.enter("alt+u", "250")
        dialog.close("alt+c")
        self.assertFalse(image.is_dirty())
        np.testing.assert_array_equal(read(layer), before)

        dialog = self.open_from_menu(image)
        x, y = dialog.find_corner(original)
        dialog.wait_until_it_shows(dialog.crop(default, (x, y)))
        dialog.enter("alt+u", "40")
        dialog.enter("alt+g", "30")
        dialog.drag((0, 0), (900, 400))
        dialog.drag((200, 200), (163, 109))
        corner = dialog.find_corner(original)
        self.assertNotEqual(corner, (x, y))
        dialog.wait_until_it_shows(dialog.crop(changed, corner))
        self.check_views(dialog, dialog.crop(original, corner), dialog.crop(changed, corner))
        dialog.close("alt+o")
        wait_for("the result", image.is_dirty)
        np.testing.assert_array_equal(as_shown(layer), changed)

        press_in_gimp(image, "ctrl+z")
        wait_for("one undo to clean the image", lambda: not image.is_dirty())
        np.testing.assert_array_equal(read(layer), before)

        press_in_gimp(image, "ctrl+f")
        wait_for("Repeat", image.is_dirty)
        np.testing.assert_array_equal(as_shown(layer), changed)

    def check_views(self, dialog, original, result):
        def is_divided_at(x):
            patch, margin = dialog.patch(), 16
            return np.array_equal(
                patch[:, : x - margin], original[:, : x - margin]
            ) and np.array_equal(patch[:, x + margin :], result[:, x + margin :])

        def find_divider():
            return int((dialog.patch()[:100] == 255).all(axis=(0, 2)).argmax())

        def correlation():
            return np.corrcoef(dialog.patch().ravel(), (original - result).ravel())[0, 1]

        dialog.press("alt+b")
        divider = wait_for("the divider", find_divider)
        wait_for("before and after", lambda: is_divided_at(divider))
        screenshot("split")
        dialog.drag((divider, 50), (150, 50))
        wait_for("the divider to move", lambda: is_divided_at(150))
        dialog.press("alt+v")
        wait_for("what was removed", lambda: correlation() > 0.95)

    def test_16_bits_with_a_soft_selection_on_a_moved_layer(self):
        image = self.new_image(1100, 700, precision=Gimp.Precision.U16_NON_LINEAR)
        layer = add_layer(image, uneven_photo())
        layer.set_offsets(-30, 40)
        image.select_ellipse(Gimp.ChannelOps.REPLACE, 300, 150, 380, 260)
        Gimp.Selection.feather(image, 60)
        self.check_is_result(layer)

    def test_float_gray(self):
        self.check_is_result(self.new_layer(uneven_photo(1), Gimp.Precision.FLOAT_LINEAR))

    def test_color_profile_and_a_channel_that_is_off(self):
        layer = self.new_layer(uneven_photo(), Gimp.Precision.HALF_NON_LINEAR)
        layer.get_image().set_color_profile(Gimp.ColorProfile.new_rgb_adobe())
        layer.get_image().set_component_active(Gimp.ChannelType.BLUE, False)
        self.check_is_result(layer)

    def check_is_result(self, layer):
        original, result = as_shown(layer), self.expect(layer, grain=12)
        dialog = self.open(layer)
        dialog.enter("alt+g", "12")
        dialog.drag((200, 200), (230, 170))
        corner = dialog.find_corner(original, levels=1)
        self.assertGreater(abs(dialog.crop(result - original, corner)).max(), 20)
        dialog.wait_until_it_shows(dialog.crop(result, corner), levels=1)
        self.finish(dialog)
        np.testing.assert_array_equal(as_shown(layer), result)

    def test_wheel_shows_the_result_scaled_down(self):
        layer = self.new_layer(add_noise(scene(1900, 1200), 20))
        full_size = as_shown(layer)
        original, result = halve(full_size), halve(self.expect(layer, method="bm3d"))
        dialog = self.open(layer)
        dialog.press("alt+m", "Down")
        dialog.click(100, 100, button=5)
        dialog.click(100, 100)
        corner = dialog.find_corner(original, levels=1)
        dialog.wait_until_it_shows(dialog.crop(result, corner), levels=2)
        dialog.drag(LUMINANCE_SLIDER, (100, 100))
        dialog.press("1")  # is no digit for that slider
        dialog.find_corner(full_size)
        self.finish(dialog, "Escape")

    def test_click_chooses_among_four_methods(self):
        layer = self.new_layer(add_alpha(add_noise(scene(120, 100), 20)))
        expected = self.expect(layer, method="nlm")
        dialog = self.open(layer)
        dialog.press("alt+f")
        dialog.click(10, dialog.PATCH_HEIGHT)
        self.finish(dialog)
        np.testing.assert_array_equal(as_shown(layer), expected)

    def test_noise_map(self):
        dialog = self.open(self.new_layer(uneven_photo()))
        dialog.click(*NOISE_MAP_BUTTON)

        def is_blue_then_orange():
            warmth = dialog.grab()[200:400] @ [1, 0, -1]
            return warmth[:, 150:350].max() < -40 and warmth[:, 530:730].min() > 40

        wait_for("the map", is_blue_then_orange)
        screenshot("noise-map")
        self.finish(dialog, "Escape")

    def test_stretch_is_for_the_display_only(self):
        sky = add_noise(scene(1000, 640) / 500, 0.03)
        layer = self.new_layer(sky, Gimp.Precision.FLOAT_LINEAR)
        dialog = self.open(layer)
        wait_for("the dark layer", lambda: 2 < dialog.patch().mean() < 4)
        dialog.press(*["shift+Tab"] * 5, "space")
        wait_for("the stretch", lambda: dialog.patch().mean() > 50)
        screenshot("stretch")
        self.finish(dialog, "alt+o")
        self.assertAlmostEqual(read(layer).mean() / sky.mean(), 1, delta=0.01)
        self.assertLess(np.diff(read(layer), axis=1).std(), np.diff(sky, axis=1).std() / 2)
