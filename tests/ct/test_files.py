"""stillgrain --reconstruct."""

import json

import numpy as np
import tifffile
from batch.files import NOISY, FolderTest, contents, only_if_full, save
from ct.phantom import assert_is_slice, project


class Files(FolderTest):
    def write(self, name, *pages):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        for page in pages:
            tifffile.imwrite(path, page, append=True, metadata=None)
        return path

    def reconstruct(self, *arguments):
        """Returns the report's files by their inputs' names."""
        result = self.run_command(*arguments, "--reconstruct", "--report", "-", "--jobs", "1")
        files = json.loads(result.stdout)["files"]
        self.assertEqual(result.returncode, any(file["outcome"] == "failed" for file in files))
        return {file["input"].rsplit("/", 1)[1]: file for file in files}

    def assert_refused(self, status, message, *arguments):
        before = contents(self.folder)
        result = self.run_command(*arguments)
        self.assertEqual(result.returncode, status)
        self.assertIn(message, result.stderr)
        self.assertEqual(contents(self.folder), before)

    def test_a_folder_of_every_kind(self):
        self.write(
            "photos/pages.tif", project(), 2 * project(81, 50), np.exp(-project(center=35.5))
        )
        self.write("photos/signed.tif", np.rint(10000 * project()).astype(np.int16))
        self.write("photos/short.tif", project(), project(views=3))
        save(np.exp(-project(center=29))[..., None], self.photos / "light.png", "-depth", "16")
        save(NOISY, self.photos / "color.jpg")
        inputs = contents(self.photos)

        files = self.reconstruct("photos", "clean")
        self.assertEqual(sorted(contents(self.clean)), ["light.tif", "pages.tif", "signed.tif"])
        self.assertIn("must be gray", files["color.jpg"]["reason"])
        self.assertRegex(files["short.tif"]["reason"], "Page 2: .*at least 8")
        self.assertAlmostEqual(files["light.png"]["center"], 29, delta=0.1)
        assert_is_slice(tifffile.imread(self.clean / "light.tif"))
        assert_is_slice(tifffile.imread(self.clean / "signed.tif"), scale=10000 / 65535)
        with tifffile.TiffFile(self.clean / "pages.tif") as tiff:
            for page, side, scale in zip(tiff.pages, (64, 81, 64), (1, 2, 1), strict=True):
                self.assertEqual(page.dtype, np.float32)
                assert_is_slice(page.asarray(), side, scale)

        outputs = contents(self.clean)
        files = self.reconstruct("photos/pages.tif", "photos/light.png", "clean")
        self.assertEqual({file["outcome"] for file in files.values()}, {"skipped"})
        self.assertEqual((contents(self.photos), contents(self.clean)), (inputs, outputs))

    @only_if_full
    def test_settings_and_another_format(self):
        self.write("in.tif", project())
        options = ["--reconstruct", "--center", "32.25", "--luminance", "0"]
        summary = self.denoise("in.tif", "out.exr", *options)
        self.assertRegex(summary, r"Axis: +column 32\.25\n(.*\n)*Reconstructed: 1\.")
        self.denoise("out.exr", "out.tif", "--luminance", "0")
        assert_is_slice(tifffile.imread(self.folder / "out.tif"))

    def test_no_file_is_overwritten(self):
        self.write("photos/in.tif", project())
        self.write("other.tif", project(views=20))
        self.denoise("photos/in.tif", "denoised.tif")
        replace = ["--reconstruct", "--existing", "replace"]
        self.assert_refused(1, "would overwrite it", "photos", "photos", *replace)
        self.assert_refused(1, "would overwrite it", "other.tif", "other.tif", *replace)
        for taken in "other.tif", "denoised.tif":
            self.assert_refused(1, "is not its output", "photos/in.tif", taken, "--reconstruct")

    def test_options_that_do_not_fit(self):
        self.write("in.tif", project())
        for status, message, *arguments in [
            (2, "--arc needs --reconstruct", "out.tif", "--arc", "360"),
            (2, "--sigma does not go with", "out.tif", "--reconstruct", "--sigma", "3"),
            (2, "center must be a number from 0", "out.tif", "--reconstruct", "--center=-4"),
            (2, "needs floating point", "out/", "--reconstruct", "--format", "png"),
            (1, "needs floating point", "out.jpg", "--reconstruct"),
        ]:
            with self.subTest(message):
                self.assert_refused(status, message, "in.tif", *arguments)
