"""The command `stillgrain`: its options, what it prints, and its exit status."""

import json
import os
import pty
import subprocess
import unittest
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_to_bytes

import numpy as np
from batch.files import NOISY, FolderTest, contents, load, save

DATA = os.environ.get("STILLGRAIN_DATA")


class Command(FolderTest):
    def setUp(self):
        super().setUp()
        self.input = save(NOISY, self.folder / "in.png", "-depth", "16")
        self.output = self.folder / "out.png"

    def assert_refused(self, status, message, *arguments, **variables):
        """Expects one line of explanation, and the folder as it was."""
        before = contents(self.folder)
        result = self.run_command(*arguments, **variables)
        self.assertEqual((result.returncode, result.stdout), (status, ""))
        self.assertRegex(result.stderr, rf"\Astillgrain: .*{message}.*\n\Z")
        self.assertEqual(contents(self.folder), before)

    def test_one_file_with_options(self):
        summary = self.denoise("--sigma", "14.5", "in.png", "out.png", "--device=cpu")
        self.assertRegex(
            summary, r"\ADevice: CPU.*\nNoise: +luminance 14.50, color 14.50.*\nTime: "
        )
        self.assert_denoised(self.input, self.output)
        self.assertGreater(len(np.unique(load(self.output))), 1000)
        self.assertEqual(sorted(contents(self.folder)), ["in.png", "out.png"])

    @unittest.skipUnless(DATA, "STILLGRAIN_DATA names no folder of test photos")
    def test_real_photo_with_nothing_set(self):
        noisy = Path(DATA, "cc15", "d800_iso6400_1_noisy.png")
        clean = load(noisy.with_name("d800_iso6400_1_clean.png"))
        self.denoise(noisy, "out.png")
        self.assertLess(np.std(load(self.output) - clean), 0.8 * np.std(load(noisy) - clean))

    def test_names_stay_data_and_the_report_is_json(self):
        name = os.fsdecode(b'-a "b" \\ (quit) ; $HOME %s %20\n\x1f\xe9' + "雪.png".encode())
        photo = save(NOISY, self.folder / name)
        report = json.loads(self.denoise("--report", "-", "--", name, name))
        self.assert_denoised(self.input, photo)
        (entry,) = report.pop("files")
        self.assertEqual(entry["input"], os.fsencode(photo).decode(errors="replace"))
        self.assertEqual(os.fsdecode(unquote_to_bytes(entry["input-uri"])), f"file://{photo}")
        self.assertAlmostEqual(entry["luminance-noise"], 15, delta=2)
        self.assertEqual(
            " ".join(entry),
            "input output input-uri output-uri outcome reason notes "
            "luminance-noise color-noise seconds device warnings",
        )
        self.assertEqual(
            " ".join(report),
            "version error device-name device-note jobs seconds "
            "denoised skipped ignored failed not-tried",
        )

    def test_options_win_over_a_preset_wherever_they_stand(self):
        preset = "[Stillgrain Preset]\nversion=1\nsigma=5\nluminance=0\ncolor=0\n"
        (self.folder / "own.preset").write_text(preset)
        summary = self.denoise("in.png", "out.png", "--sigma=0.00001", "--preset", "own.preset")
        self.assertIn("luminance 0.00,", summary)
        np.testing.assert_array_equal(load(self.output), load(self.input))

    def test_progress_on_a_terminal(self):
        self.add_photos(3)
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        shown = b""
        command = self.command("photos", "clean", "--format", "tif", "--jobs=1")
        with subprocess.Popen(command, cwd=self.folder, stdout=terminal, stderr=terminal) as run:
            os.close(terminal)
            with suppress(OSError):  # which is how a terminal ends
                while data := os.read(reader, 4096):
                    shown += data
        self.assertEqual(run.returncode, 0)
        self.assertRegex(shown, rb"\r[^\n]*File 1 of 3, 0%: 000.jpg")
        self.assertRegex(shown, rb"\r[^\n]*File 3 of 3, [6-9]\d%, \d+ s left: 002.jpg")
        self.assertIn(b"photos/002.jpg -> clean/002.tif\r\n", shown)
        self.assertTrue(shown.endswith(b"Denoised: 3. Skipped: 0. Ignored: 0. Failed: 0.\r\n"))

    def test_questions_need_no_gimp(self):
        self.assertRegex(self.denoise("--version", PATH=""), r"\Astillgrain \d+\.\d+\.\d+\n\Z")
        self.assertRegex(self.denoise("--help", PATH=""), "(?s)--existing.*--method.*bm3d.*--sigma")
        devices = self.run_command("--list-devices", PATH="")
        self.assertEqual(devices.returncode, 0)
        self.assertRegex(devices.stdout, r"\A((cuda|vulkan):\d+\t.+\n)*cpu\tCPU .+\n\Z")

    def test_a_device_is_checked_without_gimp(self):
        report = self.denoise("--check-devices", "--device", "cpu", PATH="")
        self.assertEqual(report.count(": right\n"), 10)
        missing = self.run_command("--check-devices", "--device", "vulkan:99", PATH="")
        self.assertEqual(missing.returncode, 1)
        self.assertRegex(missing.stdout, r"\Avulkan:99\t.*Vulkan")

    def test_bad_options(self):
        for message, *options in [
            ("Choose from: adaptive, bm3d", "--method", "bm4d"),
            ("--metod. Choose from: .*--recursive.*--method", "--metod", "nlm"),
            ("from 0 to 100", "--sigma", "101"),
            ('not "1,5"', "--sigma", "1,5"),
            ("Missing argument", "--device"),
            ("absent.*No such file", "--profile", "absent"),
            ("photo, high-iso", "--preset", "absent"),
            ("Choose from: source, jpeg", "--format", "jepg"),
            ("0..100", "--export-quality", "101"),
            ("skip, replace", "--existing", "overwrite"),
            ("Name the folder", "--existing", "skip"),
            ("0..256", "--jobs", "many"),
            ("not a device", "--device", "cuda:0,,cpu"),
            ("0, 8, 16, 32", "--depth", "12"),
            ("WebP cannot have a depth of 16 .*png, tiff", "--depth=16", "--format=webp"),
            ("cannot hold", "--suffix", "/../a"),
            ("Name a folder", "--suffix", "-clean"),
            ("Usage", ""),
        ]:
            with self.subTest(options=" ".join(options)):
                self.assert_refused(2, message, "in.png", "out.png", *options)

    def test_a_bad_file(self):
        self.input.write_bytes(self.input.read_bytes()[:5000])
        self.assert_refused(1, "in.png: .*truncated", "in.png", "out.png")

    def test_a_bad_request(self):
        self.assert_refused(1, "extension", "in.png", "out.picture")

    def test_a_report_that_cannot_be_written(self):
        self.assert_refused(1, "absent.*No such file", "in.png", "out.png", "--report=absent/a")

    def test_a_report_replaces_only_a_report(self):
        """A pattern after --report makes the first photo the report."""
        (self.folder / "other.json").write_text('{"version": 1}')
        for name in ["in.png", "other.json", "out.png"]:
            self.assert_refused(1, "is no report", "--report", name, "in.png", "out.png")
        report = self.folder / "r.json"
        report.write_text('{"version": 1, "error": "", "files": []}')
        self.run_command("in.png", "out.png", "--report=r.json", STILLGRAIN_GIMP="true")
        self.assertIn("did not start", json.loads(report.read_text())["error"])

    def test_gimp_2_is_passed_over_for_the_flatpak(self):
        programs = {
            "gimp-console": "echo GNU Image Manipulation Program version 2.10.36",
            "flatpak": 'echo "Flatpak: $1 $2"',
        }
        for name, text in programs.items():
            (self.folder / name).write_text(f"#!/bin/sh\n{text}\n")
            (self.folder / name).chmod(0o755)
        errors = self.run_command("in.png", "out.png", PATH=str(self.folder)).stderr
        self.assertIn("Flatpak: run --die-with-parent", errors)
        (self.folder / "gimp-console").write_text("#!/bin/sh\necho Version 3.4.0\n")
        errors = self.run_command("in.png", "out.png", PATH=str(self.folder)).stderr
        self.assertIn("Version 3.4.0", errors)

    def test_a_path_to_gimp_needs_no_quotes(self):
        program = self.folder / "Bob's GIMP \\ 3"
        program.write_text("#!/bin/sh\necho Started\n")
        program.chmod(0o755)
        result = self.run_command("in.png", "out.png", STILLGRAIN_GIMP=str(program))
        self.assertIn("Started", result.stderr)

    def test_babl_searches_less_only_where_no_pixel_is_converted(self):
        gimp = (
            """sh -c 'echo "tables $BABL_LUT, chains $BABL_PATH_LENGTH, error $BABL_TOLERANCE"'"""
        )
        for arguments, variables, expected in [
            (["out.png"], {}, "tables 0, chains 1"),
            (["out.tif"], {}, "tables 0, chains , error 0"),
            (["out.png", "--depth=16"], {}, "tables 0, chains , error 0"),
            (["out.png"], {"BABL_LUT": "1", "BABL_PATH_LENGTH": "4"}, "tables 1, chains 4"),
        ]:
            result = self.run_command("in.png", *arguments, STILLGRAIN_GIMP=gimp, **variables)
            self.assertIn(expected, result.stderr)

    def test_no_gimp(self):
        self.assert_refused(1, "not on the PATH.*STILLGRAIN_GIMP", "in.png", "out.png", PATH="")

    def test_a_gimp_that_does_not_run_the_batch(self):
        result = self.run_command("in.png", "out.png", STILLGRAIN_GIMP="sh -c 'echo Too old'")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stderr, "installed in it.\n +Too old")
