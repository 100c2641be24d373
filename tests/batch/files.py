"""Test pictures as files, written and read by programs that share no code with GIMP's plug-ins."""

import json
import os
import subprocess
import tempfile
import unittest
from functools import lru_cache
from pathlib import Path

import numpy as np
from pictures import add_noise, gain_db, scene

CLEAN = scene(120, 80)
NOISY = add_noise(CLEAN, 15)
IS_FULL = os.environ.get("STILLGRAIN_FULL") == "1"
only_if_full = unittest.skipUnless(IS_FULL, "only with --full")
WIDE_PROFILE = "/usr/share/color/icc/ghostscript/a98.icc"
CMYK_PROFILE = "/usr/share/color/icc/ghostscript/default_cmyk.icc"
SRGB_PROFILE = "/usr/share/color/icc/ghostscript/srgb.icc"
TUPLE_TYPES = {1: "GRAYSCALE", 2: "GRAYSCALE_ALPHA", 3: "RGB", 4: "RGB_ALPHA"}


@lru_cache
def convert_once(data, *arguments):
    """Most tests write and read the same few photos."""
    return subprocess.check_output(["magick", *arguments], input=data)


def encode(picture, kind, *options):
    """8 bits, unless the options say otherwise."""
    height, width, channels = picture.shape
    header = f"P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH {channels}\nMAXVAL 65535\n"
    header += f"TUPLTYPE {TUPLE_TYPES[channels]}\nENDHDR\n"
    samples = np.rint(picture.clip(0, 1) * 65535).astype(">u2")
    depth = [] if "-depth" in options else ["-depth", "8"]
    return convert_once(header.encode() + samples.tobytes(), "pam:-", *depth, *options, f"{kind}:-")


def save(picture, path, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(picture, path.suffix[1:].lower(), *options))
    return path


def load(path, *options, page=0):
    """As a viewer shows it, with the channels that it has."""
    arguments = ["-quiet", f"-[{page}]", "-auto-orient", *options, "-depth", "16", "pam:-"]
    data = convert_once(path.read_bytes(), *arguments)
    header, _, samples = data.partition(b"ENDHDR\n")
    fields = dict(line.split(b" ", 1) for line in header.splitlines() if b" " in line)
    shape = [int(fields[name]) for name in [b"HEIGHT", b"WIDTH", b"DEPTH"]]
    return np.frombuffer(samples, ">u2").reshape(shape) / 65535


def describe(path, pattern):
    """Fills in ImageMagick's percent escapes, once for each page."""
    command = ["magick", "-quiet", "-", "-format", pattern, "info:"]
    return subprocess.check_output(command, input=path.read_bytes()).decode()


def color_profile(path):
    return subprocess.run(["exiftool", "-b", "-ICC_Profile", path], capture_output=True).stdout


def tag(paths, *assignments):
    subprocess.run(
        ["exiftool", "-q", "-n", "-overwrite_original", *assignments, *paths], check=True
    )


def read_tags(paths):
    return json.loads(subprocess.check_output(["exiftool", "-json", "-n", "-G0", *paths]))


def contents(folder):
    """Every file and folder below it, the hidden ones too."""
    return {
        str(path.relative_to(folder)): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


class FolderTest(unittest.TestCase):
    """Has an empty folder with the paths `photos` and `clean` in it."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.photos, self.clean = self.folder / "photos", self.folder / "clean"

    def add_photos(self, count, picture=CLEAN):
        """Each with noise of its own, so that no output can pass for another."""
        return [
            save(add_noise(picture, 15, seed), self.photos / f"{seed:03}.jpg", "-quality", "98")
            for seed in range(count)
        ]

    def assert_denoised(self, noisy, result, clean=CLEAN):
        self.assertGreater(gain_db(clean, load(noisy), load(result)), 4)

    def command(self, *arguments):
        return [os.environ["SG_TEST_COMMAND"], *arguments]

    def run_program(self, command, **variables):
        return subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | variables,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )

    def run_command(self, *arguments, **variables):
        return self.run_program(self.command(*arguments), **variables)

    def denoise(self, *arguments, **variables):
        """Expects success and no word on the standard error. Returns the standard output."""
        result = self.run_command(*arguments, **variables)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def run_script(self, program, **variables):
        batch = ["--batch-interpreter=plug-in-script-fu-eval", "--batch", program, "--quit"]
        return self.run_program(["gimp-console", "-idf", *batch], **variables)
