"""The command that denoises a file, which scripts/run calls."""

import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from pictures import add_noise, gain_db, scene

CLEAN = scene(120, 80)
NOISY = add_noise(CLEAN, 15)
DATA = os.environ.get("STILLGRAIN_DATA")
WIDE_PROFILE = "/usr/share/color/icc/ghostscript/a98.icc"


def save(picture, path, *options):
    height, width, _ = picture.shape
    samples = np.rint(picture.clip(0, 1) * 65535).astype(">u2")
    ppm = f"P6 {width} {height} 65535\n".encode() + samples.tobytes()
    command = ["magick", "ppm:-", *options, f"{path.suffix[1:]}:-"]
    path.write_bytes(subprocess.check_output(command, input=ppm))


def load(path):
    """As a viewer shows it."""
    command = ["magick", "-quiet", "-", "-auto-orient", "-strip", "-depth", "16", "ppm:-"]
    _, size, _, samples = subprocess.check_output(command, input=path.read_bytes()).split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(samples, ">u2").reshape(height, width, 3) / 65535


def add_exif(jpeg):
    """Adds the camera's make, and orientation 6, which it writes when it is held upright."""
    make, orientation = (0x010F, 2, 4, b"Cam\0"), (0x0112, 3, 1, b"\0\6")
    entries = b"".join(struct.pack(">HHI4s", *entry) for entry in [make, orientation])
    exif = b"Exif\0\0MM" + struct.pack(">HIH", 42, 8, 2) + entries + bytes(4)
    data = jpeg.read_bytes()
    jpeg.write_bytes(data[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + data[2:])


def camera_make(path):
    command = ["magick", "-quiet", path, "-format", "%[exif:Make]%[tiff:make]", "info:"]
    return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)


def color_profile(path):
    return subprocess.check_output(["magick", "-quiet", path, "icc:-"])


class Command(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.input, self.output = self.folder / "in.png", self.folder / "out.png"
        save(NOISY, self.input)

    def run_command(self, *arguments):
        command = [os.environ["SG_TEST_COMMAND"], *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)

    def denoise(self, *arguments):
        result = self.run_command(*arguments)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def assert_refused(self, status, message, *arguments):
        """Expects one line of explanation, and the folder as it was."""
        self.output.write_text("an earlier result")
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        result = self.run_command(*arguments)
        self.assertEqual(result.returncode, status)
        self.assertRegex(result.stderr, rf"\Astillgrain: .*{message}.*\n\Z")
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_sixteen_bits_with_options(self):
        report = self.denoise("in.png", "out.png", "--sigma", "14.5", "--device=cpu")
        self.assertRegex(report, r"Device: CPU.*\nNoise: +luminance 14.50, color 14.50.*\nTime: ")
        result = load(self.output)
        self.assertGreater(gain_db(CLEAN, NOISY, result), 4)
        self.assertGreater(len(np.unique(result)), 1000)
        self.assertEqual(sorted(self.folder.iterdir()), [self.input, self.output])

    @unittest.skipUnless(DATA, "STILLGRAIN_DATA names no folder of test photos")
    def test_real_photo_with_nothing_set(self):
        noisy = Path(DATA, "cc15", "d800_iso6400_1_noisy.png")
        clean = noisy.with_name("d800_iso6400_1_clean.png")
        self.denoise(noisy, "out.png")
        self.assertGreater(gain_db(load(clean), load(noisy), load(self.output)), 2)

    def test_file_names_stay_text(self):
        name = "a \"b\" \\ (quit) ; $HOME 'é' %s %20\n雪.png"
        photo = self.input.rename(self.folder / name)
        self.denoise(name, name)
        self.assertGreater(gain_db(CLEAN, NOISY, load(photo)), 4)

    def test_orientation_exif_and_color_profile_are_kept(self):
        photo = self.folder / "IMG_0001.JPG"
        save(NOISY, photo, "-quality", "98", "-profile", WIDE_PROFILE)
        add_exif(photo)
        for name in ["clean.JPG", "clean.png", "clean.tif", "clean.webp"]:
            with self.subTest(name=name):
                result = self.folder / name
                self.denoise(photo, result)
                self.assertGreater(gain_db(np.rot90(CLEAN, -1), load(photo), load(result)), 4)
                self.assertEqual(camera_make(result), "Cam")
                self.assertEqual(color_profile(result), color_profile(photo))

    def test_formats_that_only_gimp_reads_here(self):
        for name in ["clean.xcf", "clean.exr"]:
            with self.subTest(name=name):
                self.denoise("in.png", name)
                self.assertRegex(self.denoise(name, "out.png"), r"luminance [0-2]\.")

    def test_bad_options(self):
        for message, *options in [
            ("Choose from: adaptive, bm3d", "--method", "bm4d"),
            ("from 0 to 100", "--sigma", "101"),
            ('not "1,5"', "--sigma", "1,5"),
            ("no setting", "--strength", "5"),
            ("needs a value", "--device"),
            ("is no option", "third.png"),
            ("absent.*No such file", "--profile", "absent"),
        ]:
            with self.subTest(options=" ".join(options)):
                self.assert_refused(2, message, "in.png", "out.png", *options)

    def test_missing_input(self):
        self.assert_refused(1, "No such file", "absent.png", "out.png")

    def test_missing_output_folder(self):
        self.assert_refused(1, "absent.*No such file", "in.png", "absent/out.png")

    def test_input_that_is_no_picture(self):
        self.input.write_text("no picture")
        self.assert_refused(1, "in.png: .*read", "in.png", "out.png")

    def test_truncated_input(self):
        for name in ["cut.png", "cut.jpg"]:
            with self.subTest(name=name):
                photo = self.folder / name
                save(NOISY, photo)
                photo.write_bytes(photo.read_bytes()[: photo.stat().st_size // 2])
                self.assert_refused(1, name, name, "out.png")

    def test_unknown_output_format(self):
        self.assert_refused(1, "extension", "in.png", "out.picture")

    def test_several_pages(self):
        save(NOISY, self.folder / "pages.tiff", "-duplicate", "1")
        self.assert_refused(1, "several layers or pages", "pages.tiff", "out.png")

    def test_refusal_of_the_plug_in(self):
        save(NOISY, self.input, "-colors", "16", "-define", "png:format=png8")
        self.assert_refused(1, "indexed", "in.png", "out.png")
