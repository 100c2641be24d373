"""The procedure's public face: its arguments reach the engine, and it reports what it did."""

import tempfile
from pathlib import Path

import numpy as np
from gi.repository import Gio
from harness import FilterTest, Gimp, procedure, read, run_script_fu
from pictures import add_noise, gain_db, scene

CLEAN = scene(256, 192)
NOISY = add_noise(CLEAN, 12)
FLOAT = Gimp.Precision.FLOAT_NON_LINEAR


def white_profile(sigma):
    header = "version=1\ncolors=rgb\nencoding=non-linear\nbrightness=0\n"
    channel = f"typical={sigma / 255}\ndeviation={sigma / 255}\nspectrum=1;1;1;1;1;1;1\n"
    channels = (f"[{name}]\n{channel}" for name in ["Luminance", "Red-Blue", "Magenta-Green"])
    return f"[Stillgrain Noise Profile]\n{header}" + "".join(channels)


def luminance_of(picture):
    return picture.mean(axis=2, keepdims=True)


def color_of(picture):
    return picture - luminance_of(picture)


class Arguments(FilterTest):
    def profile_file(self, text):
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), 'ISO 6400 "café".profile')
        path.write_text(text)
        return Gio.File.new_for_path(str(path))

    def assert_noise(self, values, sigma, delta=0.01):
        self.assertAlmostEqual(values["luminance-noise"], sigma, delta=delta)
        self.assertAlmostEqual(values["color-noise"], sigma, delta=delta)

    def test_public_names_keep_their_places(self):
        arguments = "run-mode image drawables method luminance color grain sigma quality device"
        later = "sharpen shadows highlights coarse new-layer"
        self.assertEqual(
            [argument.name for argument in procedure().get_arguments()],
            [*arguments.split(), "profile", "profile-data", "keep-editable", *later.split()],
        )
        self.assertEqual(
            [value.name for value in procedure().get_return_values()],
            ["device-name", "device-note", "luminance-noise", "color-noise", "seconds"],
        )
        self.assertEqual(procedure().get_menu_paths(), ["<Image>/Filters/Enhance"])

    def test_the_released_arguments_by_position(self):
        layer, twin = self.new_layer(NOISY), self.new_layer(NOISY)
        status = run_script_fu(
            f"(plug-in-stillgrain RUN-NONINTERACTIVE {layer.get_image().get_id()} "
            f'(vector {layer.get_id()}) "nlm" 80 120 10 7.5 "fast" "cpu" "" "" FALSE)'
        )
        self.assertEqual(status, Gimp.PDBStatusType.SUCCESS, Gimp.get_pdb().get_last_error())
        self.denoise(
            twin, method="nlm", luminance=80, color=120, grain=10, sigma=7.5, quality="fast"
        )
        np.testing.assert_array_equal(read(layer), read(twin))

    def test_defaults(self):
        stated = self.denoised(
            NOISY, method="adaptive", luminance=100, color=100, grain=0, sigma=0, quality="balanced"
        )
        np.testing.assert_array_equal(self.denoised(NOISY), stated)

    def test_report(self):
        values = self.denoise(self.new_layer(NOISY), device="cpu")
        self.assertRegex(values["device-name"], r"^CPU \(")
        self.assertFalse(values["device-note"])
        self.assert_noise(values, 12, delta=1.5)
        self.assertGreater(values["seconds"], 0)

    def test_auto_says_why_it_took_the_cpu(self):
        values = self.denoise(self.new_layer(NOISY[:16, :16]))
        self.assertIn("small", values["device-note"])

    def test_each_choice_has_an_effect(self):
        results = {
            self.denoised(NOISY, method=method, quality=quality).tobytes()
            for method in ["adaptive", "bm3d", "nlm"]
            for quality in ["fast", "balanced", "best"]
        }
        self.assertEqual(len(results), 9)

    def test_zero_strength_leaves_its_part(self):
        for setting, kept, cleaned in [
            ("luminance", luminance_of, color_of),
            ("color", color_of, luminance_of),
        ]:
            with self.subTest(setting=setting):
                result = self.denoised(NOISY, FLOAT, **{setting: 0})
                np.testing.assert_allclose(kept(result), kept(NOISY), rtol=0, atol=1e-5)
                self.assertGreater(gain_db(cleaned(CLEAN), cleaned(NOISY), cleaned(result)), 4)

    def test_grain_puts_noise_back(self):
        smooth, grainy = (self.denoised(NOISY, grain=grain) for grain in [0, 60])
        self.assertGreater(gain_db(*map(luminance_of, [CLEAN, grainy, smooth])), 3)

    def test_sigma_is_taken_as_given(self):
        self.assert_noise(self.denoise(self.new_layer(NOISY), sigma=7.5), 7.5)

    def test_profile_file(self):
        profile = self.profile_file(white_profile(9))
        self.assert_noise(self.denoise(self.new_layer(NOISY), profile=profile), 9)

    def test_profile_text_wins_over_the_file(self):
        profile = self.profile_file(white_profile(9))
        values = self.denoise(self.new_layer(NOISY), profile=profile, profile_data=white_profile(5))
        self.assert_noise(values, 5)

    def test_bad_profiles_are_refused(self):
        good = self.profile_file(white_profile(9))
        cases = {
            "damaged": ("café", {"profile": self.profile_file(white_profile(9)[:120])}),
            "not local": ("not a local file", {"profile": Gio.File.new_for_uri("trash:///a")}),
            "with sigma": ("Set sigma to 0", {"profile": good, "sigma": 5}),
        }
        for case, (message, settings) in cases.items():
            with self.subTest(case=case):
                layer = self.new_layer(NOISY)
                self.assert_refused(layer.get_image(), [layer], message, **settings)

    def test_gimp_itself_refuses_a_missing_profile(self):
        layer = self.new_layer(NOISY)
        self.assert_refused(
            layer.get_image(),
            [layer],
            "argument 'profile'",
            Gimp.PDBStatusType.CALLING_ERROR,
            profile=self.profile_file("").get_parent().get_child("absent"),
        )

    def test_profile_of_another_encoding_is_refused(self):
        layer = self.new_layer(NOISY, Gimp.Precision.FLOAT_LINEAR)
        self.assert_refused(
            layer.get_image(), [layer], "this layer is linear", profile_data=white_profile(9)
        )

    def test_a_linear_color_profile_counts_as_linear(self):
        layer = self.new_layer(NOISY, Gimp.Precision.U16_NON_LINEAR)
        layer.get_image().set_color_profile(Gimp.ColorProfile.new_rgb_srgb_linear())
        self.assert_refused(
            layer.get_image(), [layer], "this layer is linear", profile_data=white_profile(9)
        )
