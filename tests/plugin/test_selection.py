"""The selection is honoured on a layer that is offset and partly off the canvas."""

from itertools import product

import numpy as np
from harness import METHODS, U8, FilterTest, Gimp, add_layer, read
from pictures import LEVEL, add_alpha, add_noise, scene

WIDTH, HEIGHT, LEFT, TOP = 200, 150, -30, 40
SIGMA = 20.0


class Selection(FilterTest):
    def offset_layer(self, precision=U8, alpha=False):
        picture = add_noise(scene(WIDTH, HEIGHT), SIGMA)
        image = self.new_image(400, 300, precision=precision)
        layer = add_layer(image, add_alpha(picture) if alpha else picture)
        layer.set_offsets(LEFT, TOP)
        return layer

    def test_feathered_ellipse(self):
        precisions = [U8, Gimp.Precision.FLOAT_LINEAR]
        for precision, alpha, method in product(precisions, [False, True], METHODS):
            with self.subTest(precision=precision.value_nick, alpha=alpha, method=method):
                whole = self.offset_layer(precision, alpha)
                self.denoise(whole, method=method, sigma=SIGMA)

                layer = self.offset_layer(precision, alpha)
                image, before = layer.get_image(), read(layer)
                image.select_ellipse(Gimp.ChannelOps.REPLACE, 60, 90, 170, 140)
                Gimp.Selection.feather(image, 12)
                canvas = read(image.get_selection())[TOP : TOP + HEIGHT, : LEFT + WIDTH, 0]
                selected = np.pad(canvas, ((0, 0), (-LEFT, 0)))
                self.denoise(layer, method=method, sigma=SIGMA)
                after = read(layer)

                outside, inside = selected == 0, selected > 0.9999
                rim = (selected > 0.3) & (selected < 0.7)
                self.assertGreater(min(outside.sum(), inside.sum(), rim.sum()), 300)
                np.testing.assert_array_equal(after[outside], before[outside])
                np.testing.assert_allclose(
                    after[inside], read(whole)[inside], rtol=0, atol=1.001 * LEVEL
                )
                share = np.abs(after - before)[rim].sum() / np.abs(read(whole) - before)[rim].sum()
                self.assertAlmostEqual(share, 0.5, delta=0.15)
                self.assertEqual(tuple(layer.get_offsets())[1:], (LEFT, TOP))
                self.assertEqual(after.shape, before.shape)

    def test_a_miss_changes_nothing(self):
        layer = self.offset_layer()
        image, before = layer.get_image(), read(layer)
        image.select_rectangle(Gimp.ChannelOps.REPLACE, 300, 220, 50, 50)
        image.clean_all()
        for method in METHODS:
            with self.subTest(method=method):
                self.assertEqual(self.denoise(layer, method=method)["device-name"], "")
                np.testing.assert_array_equal(read(layer), before)
                self.assertFalse(image.is_dirty())

    def test_noise_is_measured_on_the_whole_layer(self):
        layer = self.offset_layer()
        layer.get_image().select_rectangle(Gimp.ChannelOps.REPLACE, 10, 50, 5, 5)
        self.assertEqual(
            self.denoise(layer)["luminance-noise"],
            self.denoise(self.offset_layer())["luminance-noise"],
        )

    def test_layer_larger_than_what_is_read_ahead(self):
        """Whole, its last rows come straight from GIMP. Selected, they are all read ahead."""
        picture = add_alpha(add_noise(scene(2048, 1700), SIGMA))
        precision, settings = Gimp.Precision.DOUBLE_NON_LINEAR, {"sigma": SIGMA, "quality": "fast"}
        whole = self.denoised(picture, precision, **settings)
        layer = self.new_layer(picture, precision)
        layer.get_image().select_rectangle(Gimp.ChannelOps.REPLACE, 700, 1300, 500, 400)
        self.denoise(layer, **settings)
        part = np.s_[1300:, 700:1200]
        np.testing.assert_allclose(read(layer)[part], whole[part], rtol=0, atol=0.5 * LEVEL)
