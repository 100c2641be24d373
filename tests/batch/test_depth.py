"""The argument `depth`, judged by a decoder that is not GIMP's."""

import numpy as np
from batch.calls import UNCHANGED, BatchTest
from batch.files import (
    IS_FULL,
    NOISY,
    SRGB_PROFILE,
    WIDE_PROFILE,
    color_profile,
    contents,
    describe,
    load,
    only_if_full,
    read_tags,
    save,
    tag,
)
from harness import Gimp
from pictures import add_alpha

from batch import makers

SOURCES = {"8.png": [], "16.png": ["-depth", "16"], "8.tif": [], "16.tif": ["-depth", "16"]}
DEPTHS = {"png": [8, 16], "tif": [8, 16, 32], "ppm": [8, 16], "jxl": [8, 16], "webp": [8]}
USUAL = [("8.png", "png", 16), ("16.tif", "tif", 8), ("8.tif", "tif", 32)]
ALL = [(name, to, depth) for name in SOURCES for to, depths in DEPTHS.items() for depth in depths]


class Depth(BatchTest):
    def test_16_bits_from_a_jpeg_keep_the_shades_between_its_levels(self):
        (photo,) = self.add_photos(1)
        results = {}
        for depth in [8, 16]:
            self.batch([photo], self.folder / f"{depth}.png", depth=depth, method="nlm")
            results[depth] = 255 * load(self.folder / f"{depth}.png")
        self.assertLess(abs(results[16] - results[8]).max(), 1)
        # Rounding errs by 0.29 levels, and a result that was only widened by none.
        self.assertGreater(np.std(results[16] - np.rint(results[16])), 0.25)

    def test_the_picture_stays_the_same(self):
        for name, extension, depth in ALL if IS_FULL else USUAL:
            with self.subTest(source=name, to=extension, depth=depth):
                source = save(NOISY, self.photos / name, *SOURCES[name])
                result = self.folder / f"{name}-{depth}.{extension}"
                summary = self.batch([source], result, depth=depth, **UNCHANGED)["summary"]
                if extension == "jxl":
                    png = makers.convert(result.read_bytes(), "jxl", "png", "djxl {0} {1}")
                    result = result.with_suffix(".jxl.png")
                    result.write_bytes(png)
                self.assertEqual(describe(result, "%z"), str(depth))
                loses_bits = name.startswith("16") and depth == 8
                self.assertEqual("only 8 bits of its 16" in summary, loses_bits)
                most = 0.51 / 255 if loses_bits else 1 / 65535
                self.assertLessEqual(abs(load(result) - load(source)).max(), most)

    def test_through_the_formats_that_only_gimp_reads_here(self):
        source = save(NOISY, self.photos / "a.png")
        for extension, depth in [("exr", 16), ("exr", 32), ("xcf", 32)][: 3 if IS_FULL else 1]:
            with self.subTest(to=extension, depth=depth):
                deep = self.folder / f"{depth}.{extension}"
                back = self.folder / f"{depth}-{extension}.png"
                self.batch([source], deep, depth=depth, **UNCHANGED)
                summary = self.batch([deep], back, depth=8, **UNCHANGED)["summary"]
                self.assertIn(f"only 8 bits of its {depth}", summary)
                np.testing.assert_array_equal(load(back), load(source))

    def test_a_tiff_keeps_its_profile_and_its_exif(self):
        source = save(NOISY, self.photos / "a.tif", "-profile", WIDE_PROFILE)
        tag([source], "-Artist=Ann", "-ISO=6400", "-Orientation=6")
        result = self.folder / "a.tif"
        self.batch([source], result, depth=16, **UNCHANGED)
        (tags,) = read_tags([result])
        self.assertEqual((tags["EXIF:Artist"], tags["EXIF:ISO"]), ("Ann", 6400))
        self.assertEqual(color_profile(result), color_profile(source))
        np.testing.assert_array_equal(load(result), load(source))

    @only_if_full
    def test_other_curves_and_channels_look_the_same(self):
        linear = self.folder / "linear.icc"
        linear.write_bytes(Gimp.ColorProfile.new_rgb_srgb_linear().get_icc_profile())
        kinds = {
            "linear": (NOISY, "-profile", linear),
            "wide": (NOISY, "-profile", WIDE_PROFILE),
            "gray-alpha": (add_alpha(NOISY[..., :1]),),
        }
        changes = [("png", 16, "png", 8), ("png", 8, "png", 16), ("tif", 16, "tif", 8)]
        changes += [("png", 8, "png", 8), ("png", 8, "tif", 32), ("tif", 16, "png", 8)]
        for kind, (picture, *options) in kinds.items():
            for old, old_depth, new, depth in changes:
                with self.subTest(kind=kind, old=old, new=new, depth=depth):
                    source = self.photos / f"{kind}-{old_depth}.{old}"
                    save(0.2 + 0.6 * picture, source, "-depth", str(old_depth), *options)
                    result = self.folder / f"{source.name}-{depth}.{new}"
                    self.batch([source], result, depth=depth, **UNCHANGED)
                    self.assertEqual(describe(result, "%z"), str(depth))
                    view = [] if kind == "gray-alpha" else ["-profile", SRGB_PROFILE]
                    error = abs(load(result, *view) - load(source, *view))
                    self.assertLess(error.max(), 3 / 255)  # sRGB stretches a wider gamut's rounding

    def test_clipping_is_noted(self):
        source = self.folder / "bright.tif"
        samples = np.full(NOISY.shape, 2, "<f4").tobytes()
        header = f"PF\n{NOISY.shape[1]} {NOISY.shape[0]}\n-1.0\n".encode()
        (self.folder / "bright.pfm").write_bytes(header + samples)
        self.batch([self.folder / "bright.pfm"], source, **UNCHANGED)
        summary = self.batch([source], self.folder / "a.tif", depth=16, **UNCHANGED)["summary"]
        self.assertIn("beyond black or white are clipped", summary)

    def test_what_cannot_be_done_changes_nothing(self):
        self.add_photos(1)
        deep = save(NOISY, self.photos / "deep.png", "-depth", "16")
        pages = save(NOISY, self.folder / "pages.tif", "(", "+clone", ")")
        before = contents(self.folder)
        for message, inputs, output, depth in [
            (r"\AJPEG cannot have a depth of 16 bits.*png, tiff", [self.photos], self.clean, 16),
            ("OpenEXR cannot have a depth of 8", [deep], self.folder / "a.exr", 8),
            ("In place it would lose.*only 8 bits", [deep], deep, 8),
            ("several pages", [pages], self.folder / "a.tif", 16),
        ]:
            with self.subTest(message=message):
                self.assertRegex(self.failure(inputs, output, depth=depth, **UNCHANGED), message)
                self.assertEqual(contents(self.folder), before)
