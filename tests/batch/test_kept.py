"""What an output keeps of its input, and that the summary names all that it does not."""

import subprocess
from itertools import product

import numpy as np
from batch.calls import UNCHANGED, BatchTest
from batch.files import (
    CLEAN,
    NOISY,
    WIDE_PROFILE,
    color_profile,
    describe,
    load,
    read_tags,
    save,
    tag,
)
from gi.repository import Gio
from harness import METHODS, Gimp, add_layer, read
from pictures import LEVEL, add_alpha, add_noise, gain_db, scene

GRAY = NOISY.mean(axis=2, keepdims=True)
SIXTEEN = ["-depth", "16"]
TAGS = {
    "EXIF:Make": "Cam",
    "EXIF:DateTimeOriginal": "2019:06:01 14:30:00",
    "EXIF:ImageDescription": "The first dance",
    "EXIF:UserComment": "Second shooter",
    "EXIF:GPSLatitude": 48.5,
    "XMP:Rating": 4,
    "XMP:Subject": "婚礼",
}
ASSIGNMENTS = [f"-{name}={value}" for name, value in TAGS.items()]


def file_of(path):
    return Gio.File.new_for_path(str(path))


class Kept(BatchTest):
    def open_in_gimp(self, path):
        image = Gimp.file_load(Gimp.RunMode.NONINTERACTIVE, file_of(path))
        self.addCleanup(image.delete)
        return image

    def assert_tags(self, path):
        (found,) = read_tags([path])
        self.assertEqual({name: found.get(name) for name in TAGS}, TAGS)
        return found

    def test_a_camera_jpeg(self):
        clean = scene(300, 200)
        clean[:30, :30] = 0.9
        photo = self.photos / "IMG_0001.JPG"
        save(
            add_noise(clean, 15),
            photo,
            "-profile",
            WIDE_PROFILE,
            "-density",
            "300",
            "-units",
            "PixelsPerInch",
        )
        tag([photo], *ASSIGNMENTS, "-Orientation=6", "-IPTC:City=Ulm", "-XPKeywords=bride")
        (before,) = read_tags([photo])
        for method in METHODS:
            with self.subTest(method=method):
                result = self.folder / f"{method}.jpg"
                self.batch([photo], result, method=method)
                self.assert_denoised(photo, result, np.rot90(clean, -1))
                after = self.assert_tags(result)
                for name in before:
                    if name.split(":")[0] in {"EXIF", "XMP", "IPTC"} and "Toolkit" not in name:
                        self.assertEqual(after.get(name), before[name], name)
                self.assertEqual(color_profile(result), color_profile(photo))
                self.assertEqual(describe(result, "%x %y %U"), "300 300 PixelsPerInch")

    def test_metadata_through_each_format_and_back(self):
        photo = save(
            NOISY,
            self.photos / "a.jpg",
            "-profile",
            WIDE_PROFILE,
            "-density",
            "240",
            "-units",
            "PixelsPerInch",
        )
        tag([photo], *ASSIGNMENTS, "-Orientation=6")
        for extension in [".png", ".tif", ".webp", ".avif", ".heic", ".jxl", ".xcf"]:
            with self.subTest(extension=extension):
                there, again, back = (
                    self.folder / name for name in [f"1{extension}", f"2{extension}", "3.png"]
                )
                self.batch([photo], there)
                self.batch([there], again, **UNCHANGED)
                self.batch([again], back, existing="replace", **UNCHANGED)
                self.assertGreater(
                    gain_db(np.rot90(CLEAN, -1), load(photo), load(back)[..., :3]), 4
                )
                self.assert_tags(back)
                if extension != ".jxl":  # which stores a well-known profile by its name
                    self.assertEqual(color_profile(back), color_profile(photo))
                self.assertAlmostEqual(self.open_in_gimp(back).get_resolution()[1], 240, delta=0.5)

    def test_every_orientation(self):
        for orientation, kind in product(range(2, 9), ["jpg", "tif"]):
            tag(
                [save(CLEAN, self.photos / f"{kind}{orientation}.{kind}")],
                f"-Orientation={orientation}",
            )
        self.batch([self.photos], self.clean, format="tiff", **UNCHANGED)
        for photo in sorted(self.photos.iterdir()):
            with self.subTest(name=photo.name):
                result = load(self.clean / f"{photo.stem}.tif")
                np.testing.assert_allclose(result, load(photo), rtol=0, atol=4 * LEVEL)

    def test_lossless_formats_keep_every_sample(self):
        floating = ["-define", "quantum:format=floating-point", "-compress", "zip", "-depth"]
        faint = add_alpha(NOISY)
        faint[:20, :, 3] = 0
        files = {
            "alpha.png": (faint, SIXTEEN),
            "gray.png": (add_alpha(GRAY), []),
            "linear.png": (
                NOISY,
                [*SIXTEEN, "-set", "gamma", "1", "-define", "png:exclude-chunk=sRGB"],
            ),
            "placed.png": (NOISY, ["-repage", "+30+10"]),
            "alpha.tif": (faint, [*SIXTEEN, "-compress", "lzw", "-endian", "msb"]),
            "float.tif": (NOISY, [*floating, "32"]),
            "half.tif": (GRAY, [*floating, "16"]),
            "planes.tif": (faint, [*SIXTEEN, "-interlace", "plane"]),
            "wide.tif": (NOISY, [*SIXTEEN, "-profile", WIDE_PROFILE]),
            "lossless.webp": (add_alpha(NOISY), ["-define", "webp:lossless=true"]),
            "color.ppm": (NOISY, SIXTEEN),
            "gray.pgm": (GRAY, []),
            "plain.bmp": (NOISY, []),
            "alpha.bmp": (add_alpha(NOISY), []),
        }
        for name, (picture, options) in files.items():
            save(picture, self.photos / name, *options)
        self.assertNotIn("\n    /", self.batch([self.photos], self.clean, **UNCHANGED)["summary"])
        for name in files:
            with self.subTest(name=name):
                photo, result = self.photos / name, self.clean / name
                self.assertEqual(describe(result, "%z"), describe(photo, "%z"))
                np.testing.assert_array_equal(load(result), load(photo))

    def test_light_beyond_white(self):
        image = Gimp.Image.new_with_precision(
            120, 80, Gimp.ImageBaseType.RGB, Gimp.Precision.FLOAT_LINEAR
        )
        self.addCleanup(image.delete)
        bright = read(add_layer(image, NOISY * 8))
        source = self.folder / "bright.xcf"
        Gimp.file_save(Gimp.RunMode.NONINTERACTIVE, image, file_of(source))
        for name in ["1.tif", "2.exr", "3.exr", "4.tif"]:
            with self.subTest(name=name):
                self.batch([source], self.folder / name, **UNCHANGED)
                source = self.folder / name
                result = self.open_in_gimp(source)
                self.assertTrue(result.get_effective_color_profile().is_linear())
                np.testing.assert_allclose(read(result.get_layers()[0])[..., :3], bright, rtol=2e-3)

    def test_jpeg_quality(self):
        for quality in [60, 98, 100]:
            save(NOISY, self.photos / f"{quality}.jpg", "-quality", str(quality))
        self.batch([self.photos], self.clean)
        self.batch([self.photos / "98.jpg"], self.clean / "given.jpg", export_quality=70)
        found = {path.stem: describe(path, "%Q") for path in self.clean.iterdir()}
        self.assertEqual(found, {"60": "95", "98": "98", "100": "100", "given": "70"})

    def test_a_jpeg_whose_quality_gimp_cannot_tell(self):
        """One table serves all channels, as where the colors are stored as RGB."""
        photo = save(NOISY, self.photos / "a.jpg", "-quality", "100")
        head, _, rest = photo.read_bytes().partition(b"\xff\xdb\0\x43\1" + b"\1" * 64)
        photo.write_bytes(head + rest.replace(b"\2\x11\1\3\x11\1", b"\2\x11\0\3\x11\0", 1))
        self.batch([photo], self.folder / "a.jpg", **UNCHANGED)
        self.assertEqual(describe(self.folder / "a.jpg", "%Q"), "100")

    def test_quality_100_is_lossless(self):
        photo = save(NOISY[:32, :32], self.photos / "a.png")
        for result in [self.folder / "a.avif", self.folder / "a.heic"]:
            self.batch([photo], result, export_quality=100, **UNCHANGED)
            np.testing.assert_array_equal(load(result), load(photo))

    def test_losses_are_named(self):
        photo = save(add_alpha(NOISY), self.photos / "a.png", *SIXTEEN, "-profile", WIDE_PROFILE)
        tag([photo], *ASSIGNMENTS)
        summary = self.batch([photo], self.folder / "a.jpg")["summary"]
        self.assertRegex(summary, "(?s)only 8 bits of its 16.*no transparency")
        self.assertGreater(load(self.folder / "a.jpg")[:, 0].min(), 0.85)
        summary = self.batch([photo], self.folder / "a.bmp")["summary"]
        self.assertRegex(summary, "(?s)colors became sRGB.*Exif data is not kept.*XMP")
        opaque = save(NOISY, self.photos / "b.webp")
        self.assertNotIn("transparency", self.batch([opaque], self.folder / "b.jpg")["summary"])

    def test_a_format_that_only_gimp_knows(self):
        photo = save(NOISY, self.photos / "a.tga")
        self.assertIn("cannot tell", self.batch([photo], self.folder / "a.png")["summary"])
        self.assertGreater(gain_db(CLEAN, NOISY, load(self.folder / "a.png")), 4)

    def test_truncated_files_that_are_left_to_their_loaders(self):
        photo = save(NOISY, self.folder / "a.png")
        self.photos.mkdir()
        for extension in ["avif", "heic", "jxl", "exr", "xcf"]:
            whole = self.folder / f"a.{extension}"
            self.batch([photo], whole, **UNCHANGED)
            data = whole.read_bytes()
            (self.photos / whole.name).write_bytes(data[: len(data) * 9 // 10])
        self.assertIn(
            "Denoised: 0. Skipped: 0. Ignored: 0. Failed: 5.",
            self.failure([self.photos], self.clean),
        )

    def test_pages(self):
        pages = [CLEAN, CLEAN[::-1, :100], 1 - CLEAN]
        files = [
            save(add_noise(page, 15), self.folder / f"{i}.tif") for i, page in enumerate(pages)
        ]
        small = save(NOISY[:8, :8], self.folder / "small.tif")
        photo, result = self.folder / "pages.tif", self.folder / "result.tif"
        subprocess.run(["magick", files[0], small, *files[1:], photo], check=True)
        tag([photo], "-IFD1:SubfileType=1", "-Make=Cam")

        self.assertIn("Each layer or page", self.batch([photo], result)["summary"])
        self.assertEqual(describe(result, "%w "), "120 8 100 120 ")
        for i, page in enumerate(pages):
            self.assertGreater(gain_db(page, load(files[i]), load(result, page=[0, 2, 3][i])), 4)
        self.assertIn("several layers or pages", self.failure([photo], self.folder / "a.png"))

    def test_layers(self):
        image = Gimp.Image.new(120, 80, Gimp.ImageBaseType.RGB)
        self.addCleanup(image.delete)
        noisy = read(add_layer(image, NOISY))
        add_layer(image, NOISY).set_lock_content(True)
        group = Gimp.GroupLayer.new(image, "group")
        image.insert_layer(group, None, 0)
        add_layer(image, NOISY, group).set_offsets(-5, 9)
        image.select_rectangle(Gimp.ChannelOps.REPLACE, 0, 0, 9, 9)
        source, result = self.folder / "a.xcf", self.folder / "b.xcf"
        Gimp.file_save(Gimp.RunMode.NONINTERACTIVE, image, file_of(source))

        self.assertRegex(self.batch([source], result)["summary"], "(?s)Each layer.*are locked")
        group, locked, lowest = self.open_in_gimp(result).get_layers()
        for layer in [group.get_children()[0], lowest]:
            self.assertGreater(gain_db(CLEAN, noisy, read(layer)), 4)
        np.testing.assert_array_equal(read(locked), noisy)
        self.assertEqual(tuple(Gimp.Selection.bounds(group.get_image()))[2:], (0, 0, 9, 9))
        self.assertEqual(tuple(group.get_offsets())[1:], (-5, 9))
