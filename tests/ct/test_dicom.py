"""Denoising slices in Hounsfield units, from signed TIFF and from DICOM."""

import json

import numpy as np
import tifffile
from batch.files import FolderTest, contents
from ct.dicom import BIG_ENDIAN, IMPLICIT, PATIENT, dicom, rescale
from ct.phantom import hounsfield, means

CLEAN, NOISY = hounsfield()


class Slices(FolderTest):
    def assert_units_survive(self, result):
        self.assertLess(np.std(result - CLEAN), 0.55 * np.std(NOISY - CLEAN))
        np.testing.assert_allclose(means(result), means(NOISY), atol=5)

    def test_a_folder_of_slices(self):
        enhanced = {
            0x00280008: ("IS", b"2"),
            0x52009229: ("SQ", [{0x00289145: ("SQ", [rescale(-2000)])}]),
        }
        good = {
            "signed.dcm": dicom(NOISY, IMPLICIT, bits=13),
            "1.2.3.4": dicom(NOISY + 1400, BIG_ENDIAN, 12, False, rescale(-1400)),
            "IM0001": dicom(2 * NOISY, more=rescale(0, 0.5), preamble=b"II*\0\x08"),
            "bare": dicom(NOISY, IMPLICIT, preamble=None),
            "bare-explicit.dcm": dicom(NOISY, preamble=None),
            "frames.dcm": dicom(np.stack([NOISY + 2000] * 2), more=enhanced),
        }
        bad = {
            "packed.dcm": (dicom(NOISY, "1.2.840.10008.1.2.4.70"), "compressed"),
            "cut.dcm": (dicom(NOISY)[:-100], "truncated"),
            "named.dcm": (dicom(NOISY, more={0x00280301: ("CS", b"YES")}), "identifies"),
            "color.dcm": (dicom(NOISY, more={0x00280004: ("CS", b"RGB")}), "only gray"),
        }
        self.photos.mkdir()
        for name, data in (good | {name: data for name, (data, _) in bad.items()}).items():
            (self.photos / name).write_bytes(data)
        tifffile.imwrite(self.photos / "plain.tif", NOISY.astype(np.int16))

        result = self.run_command("photos", "clean", "--report", "report.json", "--jobs", "1")
        report = (self.folder / "report.json").read_text()
        reasons = {f["input"].rsplit("/", 1)[1]: f["reason"] for f in json.loads(report)["files"]}
        for name, (_, message) in bad.items():
            self.assertIn(message, reasons[name])
        outputs = contents(self.clean)
        names = sorted(f"{name.removesuffix('.dcm')}.tif" for name in [*good, "plain"])
        self.assertEqual(sorted(outputs), names)
        for name in names:
            with self.subTest(name):
                pixels = tifffile.imread(self.clean / name)
                self.assertEqual(pixels.dtype, np.float32 if name == "IM0001.tif" else np.int16)
                self.assertEqual(pixels.size, NOISY.size * (2 if name == "frames.tif" else 1))
                self.assert_units_survive(pixels.reshape(-1, *NOISY.shape)[-1].astype(float))
        said = (result.stdout + result.stderr + report).encode()
        self.assertNotIn(PATIENT, b"".join([said, *outputs.values()]))
        self.assertIn("Skipped: 1.", self.denoise("photos/signed.dcm", "clean"))

    def test_dicom_is_never_written_and_xcf_holds_no_patient(self):
        for name in "in.dcm", "disguised.tif":
            (self.folder / name).write_bytes(dicom(NOISY, preamble=b"II*\0\x08"))
        before = contents(self.folder)
        for paths in (
            ("in.dcm", "out.dcm"),
            ("in.dcm", "in.dcm"),
            ("disguised.tif", "disguised.tif"),
        ):
            self.assertEqual(self.run_command(*paths, "--existing", "replace").returncode, 1)
        self.assertEqual(contents(self.folder), before)
        self.denoise("in.dcm", "out.xcf")
        self.assertNotIn(PATIENT, (self.folder / "out.xcf").read_bytes())
