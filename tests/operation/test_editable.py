"""The operation on layers in GIMP, and "Keep editable" from a script."""

import json

import numpy as np
from harness import METHODS, U8, Gimp, read
from operation.filters import Log, OperationTest, add_filter, canvas, change, settings_of
from operation.make_fixture import FIXTURES, layer_psnr_db
from pictures import add_alpha, add_noise, gain_db, scene

# Processors round differently.
PSNR_SLACK_DB = 0.05
CLEAN = scene(160, 96)
NOISY = add_noise(CLEAN, 15)
# Over the edge of a block.
WIDE = add_noise(scene(560, 40), 15)


class SamePixels(OperationTest):
    def assert_like_plug_in(self, picture, precision=U8, **settings):
        layer, other = self.new_layer(picture, precision), self.new_layer(picture, precision)
        before = read(layer)
        self.keep_editable(layer, **settings)
        self.denoise(other, **settings)
        np.testing.assert_array_equal(read(layer), before)
        self.assert_within_a_level(canvas(layer.get_image()), canvas(other.get_image()))

    def test_methods(self):
        for method in METHODS:
            with self.subTest(method=method):
                self.assert_like_plug_in(WIDE, method=method, luminance=80, color=120, grain=10)

    def test_formats(self):
        for name, picture, precision in [
            ("gray", NOISY[..., :1], Gimp.Precision.U16_NON_LINEAR),
            ("alpha", add_alpha(NOISY), U8),
            ("linear", NOISY, Gimp.Precision.FLOAT_LINEAR),
        ]:
            with self.subTest(name):
                self.assert_like_plug_in(picture, precision, quality="fast")

    def test_sigma_on_top_of_another_filter(self):
        layer = self.new_layer(NOISY)
        add_filter(layer, "gegl:exposure")
        self.keep_editable(layer, sigma=15)
        self.assert_within_a_level(canvas(layer.get_image()), self.denoised(NOISY, sigma=15))

    def test_selection(self):
        for precision in U8, Gimp.Precision.FLOAT_NON_LINEAR:
            with self.subTest(precision=precision):
                layer, other = (self.new_layer(NOISY, precision) for _ in range(2))
                image = layer.get_image()
                for one in image, other.get_image():
                    one.select_rectangle(Gimp.ChannelOps.REPLACE, 37, 21, 70, 55)
                self.keep_editable(layer, method="bm3d")
                self.denoise(other, method="bm3d")
                self.assertEqual(Gimp.Selection.bounds(image)[2:], (37, 21, 107, 76))
                self.assert_within_a_level(canvas(image), canvas(other.get_image()))
                self.assert_within_a_level(canvas(self.reopen(image)), canvas(other.get_image()))

    def test_stored_noise_serves_only_its_picture(self):
        """GIMP's own dialog hands a filter's properties on to the next photo."""
        layer = self.new_layer(NOISY)
        text = settings_of(self.keep_editable(layer))["profile-data"]
        following = self.new_layer(add_noise(CLEAN, 4, seed=2))
        add_filter(following, profile_data=text)
        self.assert_within_a_level(
            canvas(following.get_image()), self.denoised(add_noise(CLEAN, 4, seed=2))
        )

        log = Log()
        layer.get_image().crop(140, 70, 7, 13)
        self.assertGreater(
            gain_db(*(p[13:83, 7:147] for p in [CLEAN, NOISY]), canvas(layer.get_image())), 4
        )
        self.assertEqual(log.measurements(), 0)

    def test_by_itself_it_measures_once(self):
        layer, log = self.new_layer(WIDE), Log()
        add_filter(layer)
        self.assert_within_a_level(canvas(layer.get_image()), self.denoised(WIDE))
        self.assertEqual(log.measurements(), 1)


class Editing(OperationTest):
    def test_stores_the_profile_and_no_device(self):
        layer, log = self.new_layer(NOISY), Log()
        stored = settings_of(self.keep_editable(layer, method="nlm", grain=12.5, device="cpu"))
        self.assertIn("[Stillgrain Noise Profile]", stored.pop("profile-data"))
        self.assertEqual(
            [stored[name] for name in ["method", "grain", "device", "profile"]],
            ["nlm", 12.5, "auto", ""],
        )
        self.assertGreater(gain_db(CLEAN, NOISY, canvas(layer.get_image())), 4)
        self.assertEqual(log.measurements(), 0)

    def test_changed_settings(self):
        layer = self.new_layer(NOISY)
        effect = self.keep_editable(layer)
        canvas(layer.get_image())
        for settings in [{"method": "bm3d"}, {"method": "bm3d", "sigma": 4.0}]:
            change(effect, **settings)
            self.assert_within_a_level(canvas(layer.get_image()), self.denoised(NOISY, **settings))

    def test_measures_what_a_filter_below_gives(self):
        layer = self.new_layer(NOISY)
        add_filter(layer, "gegl:invert-gamma")
        self.assertEqual(settings_of(self.keep_editable(layer))["profile-data"], "")
        self.assertGreater(gain_db(CLEAN, NOISY, 1 - canvas(layer.get_image())), 4)

    def test_converted_image(self):
        layer = self.new_layer(NOISY, Gimp.Precision.FLOAT_NON_LINEAR)
        image = layer.get_image()
        self.keep_editable(layer)
        before, log = canvas(image), Log()
        image.convert_precision(Gimp.Precision.FLOAT_LINEAR)
        shown = canvas(image)
        self.assert_within_a_level(1.055 * shown ** (1 / 2.4) - 0.055, before)
        self.assertEqual(log.measurements(), 0)

        image.convert_grayscale()
        self.assertLess(
            np.diff(canvas(image), axis=1).std(), np.diff(read(layer), axis=1).std() / 2
        )

    def test_selection_and_offset(self):
        layer = self.new_layer(NOISY)
        image, before = layer.get_image(), read(layer)
        layer.set_offsets(-20, 0)
        image.select_rectangle(Gimp.ChannelOps.REPLACE, 30, 20, 70, 60)
        self.keep_editable(layer)
        shown, inside = canvas(image)[:, :-20], np.s_[20:80, 30:100]
        self.assertGreater(gain_db(CLEAN[:, 20:][inside], NOISY[:, 20:][inside], shown[inside]), 4)
        shown[inside] = before[:, 20:][inside]
        np.testing.assert_array_equal(shown, before[:, 20:])

    def test_a_mask_is_refused(self):
        layer = self.new_layer(NOISY)
        mask = layer.create_mask(Gimp.AddMaskType.COPY)
        layer.add_mask(mask)
        self.assert_refused(layer.get_image(), [mask], "only on layers", keep_editable=True)


class Files(OperationTest):
    def test_saved_and_opened(self):
        layer = self.new_layer(NOISY)
        stored = settings_of(self.keep_editable(layer, method="bm3d", luminance=80))
        log, image = Log(), self.reopen(layer.get_image())
        self.assertEqual(settings_of(image.get_layers()[0].get_filters()[0]), stored)
        np.testing.assert_array_equal(canvas(image), canvas(layer.get_image()))
        self.assertEqual(log.measurements(), 0)

    def test_files_of_earlier_releases(self):
        """make_fixture.py made them. A file stays for good, with the record of its day."""
        paths = sorted(FIXTURES.glob("*.xcf"))
        self.assertTrue(paths)
        for path in paths:
            log, image = Log(), self.load(path)
            records = json.loads(path.with_suffix(".json").read_text())
            self.assertCountEqual([layer.get_name() for layer in image.get_layers()], records)
            for layer in image.get_layers():
                with self.subTest(file=path.name, layer=layer.get_name()):
                    record, (effect,) = records[layer.get_name()], layer.get_filters()
                    settings = settings_of(effect)
                    self.assertEqual(settings, settings | record["settings"])
                    self.assertGreater(layer_psnr_db(layer), record["psnr_db"] - PSNR_SLACK_DB)
            self.assertEqual(log.measurements(), 0)
