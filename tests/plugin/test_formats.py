"""Every kind of drawable is denoised in its own format."""

import os
from itertools import product

import numpy as np
from harness import METHODS, SAMPLE_TYPES, U8, FilterTest, Gimp, format_name, read, write
from pictures import LEVEL, add_alpha, add_noise, gain_db, scene

# Crosses GIMP's 128 px tiles both ways, and fills neither the last row nor the last column.
WIDTH, HEIGHT = 150, 131
PRECISIONS = [
    f"{sample}_{curve}".upper()
    for sample, curve in product(SAMPLE_TYPES, ["linear", "non_linear", "perceptual"])
]

LAYOUTS = list(product([3, 1], [False, True]))  # colors and alpha


def list_layer_cases():
    """Every combination in a full run, and otherwise every pair of two of the three."""
    if os.environ.get("STILLGRAIN_FULL") == "1":
        return product(PRECISIONS, LAYOUTS, METHODS)
    return [
        (precision, layout, METHODS[(row + column) % len(METHODS)])
        for row, precision in enumerate(PRECISIONS)
        for column, layout in enumerate(LAYOUTS)
    ]


class Formats(FilterTest):
    def check_denoises(self, drawable, clean, **settings):
        colors = clean.shape[2]
        before, name = read(drawable), format_name(drawable)
        self.denoise(drawable, **settings)
        after = read(drawable)
        self.assertEqual(format_name(drawable), name)
        self.assertGreater(gain_db(clean, before[..., :colors], after[..., :colors]), 4)
        np.testing.assert_array_equal(after[..., colors:], before[..., colors:])

    def test_layers(self):
        for precision, (colors, alpha), method in list_layer_cases():
            with self.subTest(precision=precision, colors=colors, alpha=alpha, method=method):
                clean = scene(WIDTH, HEIGHT, colors)
                noisy = add_noise(clean, 25)
                layer = self.new_layer(
                    add_alpha(noisy) if alpha else noisy, getattr(Gimp.Precision, precision)
                )
                self.check_denoises(layer, clean, method=method)

    def test_masks_and_channels(self):
        precisions = ["U8_NON_LINEAR", "U8_LINEAR", "U16_NON_LINEAR", "FLOAT_LINEAR"]
        for kind, precision, method in product(["mask", "channel"], precisions, METHODS):
            with self.subTest(kind=kind, precision=precision, method=method):
                colored = add_noise(scene(WIDTH, HEIGHT), 25)
                layer = self.new_layer(colored, getattr(Gimp.Precision, precision))
                image, layer_before = layer.get_image(), read(layer)
                if kind == "mask":
                    drawable = layer.create_mask(Gimp.AddMaskType.WHITE)
                    layer.add_mask(drawable)
                else:
                    color = Gimp.context_get_foreground()
                    drawable = Gimp.Channel.new(image, "channel", WIDTH, HEIGHT, 50, color)
                    image.insert_channel(drawable, None, 0)
                clean = scene(WIDTH, HEIGHT, 1)
                write(drawable, add_noise(clean, 25))
                self.check_denoises(drawable, clean, method=method)
                np.testing.assert_array_equal(read(layer), layer_before)

    def test_deep_layers_keep_their_depth(self):
        noisy = add_noise(scene(WIDTH, HEIGHT, 1), 2)
        for precision in ["U16_NON_LINEAR", "U32_NON_LINEAR", "FLOAT_NON_LINEAR"]:
            with self.subTest(precision=precision):
                result = self.denoised(noisy, getattr(Gimp.Precision, precision))
                self.assertGreater(len(np.unique(result)), 1000)

    def test_values_beyond_white_are_kept(self):
        clean = 10 * scene(WIDTH, HEIGHT)
        layer = self.new_layer(add_noise(clean, 25), Gimp.Precision.FLOAT_LINEAR)
        self.check_denoises(layer, clean)

    def test_gray_stored_as_rgb_stays_neutral(self):
        clean = scene(WIDTH, HEIGHT, 1)
        noisy = add_noise(clean, 25).repeat(3, axis=2)
        precisions = [U8, Gimp.Precision.U16_NON_LINEAR, Gimp.Precision.FLOAT_NON_LINEAR]
        for precision, method in product(precisions, METHODS):
            with self.subTest(precision=precision.value_nick, method=method):
                result = self.denoised(noisy, precision, method=method)
                self.assertGreater(gain_db(clean, noisy, result), 4)
                self.assertLessEqual(np.ptp(result, axis=2).max(), 0.5 * LEVEL)

    def test_color_under_transparency_has_no_influence(self):
        y, x = np.mgrid[:160, :160]
        alpha = np.rint(((70 - np.hypot(x - 80, y - 80)) / 10).clip(0, 1) * 255) / 255
        is_visible = alpha > 0
        disc = add_noise(np.full((160, 160, 3), 0.5), 15)
        for method in METHODS:
            with self.subTest(method=method):
                results = []
                for hidden in [(0, 1, 0), (1, 0, 1)]:
                    picture = np.dstack([np.where(is_visible[..., None], disc, hidden), alpha])
                    result = self.denoised(picture, method=method)
                    np.testing.assert_array_equal(result[..., 3], alpha)
                    results.append(result[is_visible][:, :3])
                np.testing.assert_allclose(*results, rtol=0, atol=1.001 * LEVEL)
                self.assertGreater(gain_db(0.5, disc[is_visible], results[0]), 4)

    def test_tiny_layers(self):
        for (width, height), method in product([(1, 1), (1, 300), (300, 1), (7, 7)], METHODS):
            with self.subTest(width=width, height=height, method=method):
                noisy = add_noise(np.full((height, width, 3), 0.5), 10)
                result = self.denoised(noisy, method=method)
                self.assertLessEqual(np.abs(result - 0.5).max(), np.abs(noisy - 0.5).max() + LEVEL)
