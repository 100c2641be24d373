"""Both procedures as Script-Fu calls them, with no display."""

import subprocess

import numpy as np
from batch.files import NOISY, FolderTest, load, save

METHODS = ["adaptive", "bm3d", "nlm", "dncnn"]
FOR_EACH_METHOD = "(for-each (lambda (method) {}) '(" + " ".join(f'"{m}"' for m in METHODS) + "))"
WITH_HALVES = """
(let* ((image (car (gimp-file-load RUN-NONINTERACTIVE "in.png")))
       (values (plug-in-stillgrain #:run-mode RUN-NONINTERACTIVE #:image image
                                   #:drawables (car (gimp-image-get-layers image))
                                   #:method method #:sigma 0.5 #:luminance 299.5 #:grain 0.5)))
  (if (> (abs (- (caddr values) 0.5)) 0.0001) (error "The noise level is not 0.5:" values))
  (gimp-file-save RUN-NONINTERACTIVE image (string-append (getenv "NAME") "-" method ".ppm")))
"""


class ScriptFu(FolderTest):
    def german(self):
        name = "de_DE.UTF-8"
        subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", self.folder / name], check=True)
        variables = {"LOCPATH": str(self.folder), "LC_ALL": name}
        self.assertEqual(self.run_program(["locale", "decimal_point"], **variables).stdout, ",\n")
        return variables

    def test_a_decimal_comma_changes_nothing(self):
        photo = save(NOISY / 20, self.folder / "in.png", "-depth", "16")
        german = self.german()
        for name, variables in {"C": {"LC_ALL": "C"}, "de": german}.items():
            gimp = self.run_script(FOR_EACH_METHOD.format(WITH_HALVES), NAME=name, **variables)
            self.assertEqual(gimp.returncode, 0, gimp.stderr)
        for method in METHODS:
            with self.subTest(method=method):
                result = load(self.folder / f"C-{method}.ppm")
                self.assertFalse(np.array_equal(result, load(photo)))
                np.testing.assert_array_equal(load(self.folder / f"de-{method}.ppm"), result)
        with self.subTest(method="through the command"):
            settings = ["--sigma=0.5", "--luminance=299.5", "--grain=0.5", "--report=-"]
            report = self.denoise("in.png", "out.png", *settings, **german)
            self.assertRegex(report, r'"luminance-noise" ?: 0\.(5|4999)')
            expected = load(self.folder / "C-adaptive.ppm")
            np.testing.assert_array_equal(load(self.folder / "out.png"), expected)

    def test_three_pictures_and_a_truncated_one(self):
        photos = self.add_photos(3)
        (self.photos / "001 cut.jpg").write_bytes(photos[0].read_bytes()[:3000])
        call = """(plug-in-stillgrain-batch #:run-mode RUN-NONINTERACTIVE #:inputs '("photos")
                                            #:output method #:method method)"""
        # Each call fails. All but the last are caught, so that one GIMP serves them all.
        program = FOR_EACH_METHOD.format(
            f'(if (string=? method "{METHODS[-1]}") {call} (catch #f {call}))'
        )
        gimp = self.run_script(program, DISPLAY="")
        self.assertNotEqual(gimp.returncode, 0)
        self.assertRegex(gimp.stderr, "Failed: .*truncated.*\n +photos/001 cut.jpg\nDenoised: 3")
        for method in METHODS:
            with self.subTest(method=method):
                self.assertEqual(len(list((self.folder / method).iterdir())), 3)
                for photo in photos:
                    self.assert_denoised(photo, self.folder / method / photo.name)

    def test_bad_arguments_fail_and_the_released_ones_go_by_position(self):
        (photo,) = self.add_photos(1)
        call = """(plug-in-stillgrain-batch #:run-mode RUN-NONINTERACTIVE #:inputs '("photos")
                                            #:output "clean" {})"""
        gimp = self.run_script(
            """(plug-in-stillgrain-batch RUN-NONINTERACTIVE '("photos") FALSE "old" "png" 0 "skip"
                                         "nlm" 100 100 0 0 "fast" "cpu" "" "")"""
            + f"(catch #f {call.format('#:luminance 301')})"
            + call.format('#:method "bm4d"')
        )
        self.assertNotEqual(gimp.returncode, 0)
        self.assertRegex(gimp.stderr, '"bm4d" is not a value of method')
        self.assertFalse(self.clean.exists())
        self.assert_denoised(photo, self.folder / "old/000.png")
