"""Each file comes out whole, with a note that is true of it, or not at all."""

import io
import json
import random
import re
import struct
import subprocess

import numpy as np
import tifffile
from batch.files import IS_FULL, FolderTest, contents, encode, load, only_if_full, read_tags, save
from pictures import LEVEL, gain_db

from batch import kinds, makers

KEPT, NOTED, REFUSED = kinds.kept(), kinds.noted(), kinds.refused()
UNCHANGED = ["--luminance=0", "--color=0", "--sigma=1", "--method=nlm"]
INFORMING = "(Each layer or page|The other pictures in the file are kept).*"
SEED = 3


def contents_of(entries):
    return {name: data for name, (data, _) in entries.items()}


def extract(path, tag):
    return subprocess.check_output(["exiftool", "-m", "-b", f"-{tag}", path])


class Kinds(FolderTest):
    def run_on(self, files, output, *options):
        """Returns the report's entries by the inputs' names."""
        self.photos.mkdir(exist_ok=True)
        for name, data in files.items():
            (self.photos / name).write_bytes(data)
        run = self.run_command("photos", output, "--report=-", *options)
        entries = json.loads(run.stdout)["files"]
        failures = sum(entry["outcome"] == "failed" for entry in entries)
        self.assertEqual(run.returncode, min(failures, 1), run.stderr)
        self.assertEqual(len(run.stderr.splitlines()), failures, run.stderr)
        return {entry["input"].rpartition("/")[2]: entry for entry in entries}

    def assert_same_tiff(self, name):
        stored = {259, 266, 273, 278, 279, 284, 317, 322, 323, 324, 325}
        with (
            tifffile.TiffFile(io.BytesIO(KEPT[name])) as before,
            tifffile.TiffFile(self.clean / name) as after,
        ):
            if before.pages[0].compression == tifffile.COMPRESSION.LZW:
                np.testing.assert_array_equal(load(self.clean / name), load(self.photos / name))
            else:
                for old, new in zip(
                    [*before.series, *before.pages], [*after.series, *after.pages], strict=True
                ):
                    np.testing.assert_array_equal(new.asarray(), old.asarray(), strict=True)
            for old, new in zip(before.pages, after.pages, strict=True):
                tags = [
                    {tag.code: tag.value for tag in page.tags if tag.code not in stored}
                    for page in [old, new]
                ]
                self.assertEqual(*tags)

    def assert_same_picture(self, name):
        photo, result = self.photos / name, self.clean / name
        if name.endswith(".tif"):
            self.assert_same_tiff(name)
        elif name.endswith(".exr"):
            np.testing.assert_equal(
                makers.read_exr(result.read_bytes()), makers.read_exr(KEPT[name])
            )
        elif name.endswith(".jxl"):
            for path in [photo, result]:
                path.write_bytes(makers.convert(path.read_bytes(), "jxl", "ppm", "djxl {0} {1}"))
            np.testing.assert_array_equal(load(result), load(photo))
        elif name.endswith((".png", ".webp", ".pgm")):
            np.testing.assert_array_equal(load(result), load(photo))
        elif name.endswith(".bmp"):
            np.testing.assert_allclose(load(result), kinds.COLOR, atol=LEVEL)
        else:
            self.assertLess(np.std(load(result) - load(photo)), 3 * LEVEL)

    def check_what_is_carried(self):
        outputs = contents(self.clean)
        carried = {
            "segments.jpg": [makers.jpeg_segment(*segment) for segment in kinds.SEGMENTS],
            "chunks.png": [makers.png_chunk(*chunk) for chunk in kinds.CHUNKS] + [b"and more"],
            "pq.png": [makers.png_chunk(b"cICP", bytes([9, 16, 0, 1]))],
            "alpha.exr": [kinds.OWNER, struct.pack("<2i", -7, 5)],
            "comment.pgm": [b"\n# From the scanner\n"],
            "notes.webp": [kinds.EXIF],
        }
        for name, parts in carried.items():
            with self.subTest(carried=name):
                self.assertEqual([part for part in parts if part not in outputs[name]], [])
        for name in ["phone.jpg", "clip.jpg", "phone.avif"]:
            with self.subTest(clip=name):
                self.assertTrue(outputs[name].endswith(kinds.CLIP))
        for name in ["phone.jpg", "two-pictures.jpg"]:
            with self.subTest(second_picture=name):
                second = extract(self.clean / name, "MPImage2")
                self.assertEqual(second, extract(self.photos / name, "MPImage2"))
                self.assertEqual(second[:2] + second[-2:], b"\xff\xd8\xff\xd9")
        for name in ["phone.avif", "notes.tif"]:
            with self.subTest(notes=name):
                self.assertEqual(extract(self.clean / name, "MakerNotes"), kinds.NOTES)
        with self.subTest(curves="pq.heic, phone.avif"):
            pq, hlg = read_tags([self.clean / "pq.heic", self.clean / "phone.avif"])
            names = ["ColorPrimaries", "TransferCharacteristics", "ChromaFormat", "BitDepthLuma"]
            self.assertEqual([pq[f"QuickTime:{name}"] for name in names], [9, 16, 3, 10])
            self.assertEqual(hlg["QuickTime:TransferCharacteristics"], 18)
        with self.subTest(primaries="p3.jxl"):
            icc = makers.convert(outputs["p3.jxl"], "jxl", "icc", "djxl {0} {0}.ppm --icc_out={1}")
            red = makers.convert(icc, "icc", "txt", "exiftool -s3 -RedMatrixColumn -W {1} {0}")
            self.assertAlmostEqual(float(red.split()[0]), 0.515, delta=0.002)
        with self.subTest(names="none of the user's"):
            for name, data in outputs.items():
                self.assertNotIn(self.folder.name.encode(), data)
                self.assertNotIn(name.encode(), data)

    def test_in_their_own_formats(self):
        entries = self.run_on(KEPT | contents_of(NOTED | REFUSED), "clean", *UNCHANGED)
        self.assertEqual(set(contents(self.clean)), {*KEPT, *NOTED}, entries)
        self.check_what_is_carried()
        for name in KEPT:
            with self.subTest(kept=name):
                self.assertRegex("".join(entries[name]["notes"]), f"^({INFORMING})?$")
                self.assert_same_picture(name)
        for name, (_, note) in NOTED.items():
            with self.subTest(noted=name):
                self.assertRegex(" ".join(entries[name]["notes"]), note)
                self.assertEqual(len(entries[name]["notes"]), 1 + note.count(".*"))
        for name, (_, cause) in REFUSED.items():
            with self.subTest(refused=name):
                self.assertRegex(entries[name]["reason"], cause)

    def test_in_place_nothing_is_lost(self):
        lossy = NOTED if IS_FULL else {name: NOTED[name] for name in ["depth.exr", "cmyk.jpg"]}
        whole = {name: KEPT[name] for name in ["stack.tif", "spare.tif", "phone.jpg"]}
        files = contents_of(lossy) | whole | {"named wrongly.jpg": kinds.PNG_16}
        entries = self.run_on(files, "photos", "--existing=replace", "--method=nlm")
        after = contents(self.photos)
        for name, (data, note) in lossy.items():
            with self.subTest(name=name):
                self.assertRegex(entries[name]["reason"], f"^In place.*{note}")
                self.assertEqual(after[name], data)
        slices = tifffile.imread(self.photos / "stack.tif") / 65535
        gray = kinds.CLEAN[..., 1]
        for clean, noisy, result in zip(
            [gray, 1 - gray, gray[::-1]], kinds.STACK, slices, strict=True
        ):
            self.assertGreater(gain_db(clean, noisy / 65535, result), 3)
        spare = tifffile.imread(self.photos / "spare.tif")
        self.assertGreater(gain_db(kinds.CLEAN, kinds.COLOR, spare[..., :3] / 255), 4)
        np.testing.assert_array_equal(spare[..., 3], kinds.BYTES[..., 0] // 128)
        self.assertEqual(
            after["phone.jpg"][-len(kinds.GAIN_MAP + kinds.CLIP) :], kinds.GAIN_MAP + kinds.CLIP
        )
        self.assertEqual(after["named wrongly.jpg"][:29], kinds.PNG_16[:29])

    def test_in_another_format(self):
        gray = kinds.GRAY[..., None]
        stale = makers.with_tags(kinds.JPEG, "jpg", "-EXIF:Orientation=1 -XMP:Orientation=6")
        green = kinds.CLEAN * [0.1, 0.3, 0.1] + [0.1, 0.6, 0.1]
        own = {
            "stale.jpg": stale,
            "inks.tif": encode(kinds.COLOR, "tif", "-colorspace", "cmyk"),
            "green.jxl": makers.jxl(encode(green, "ppm"), "ppm", "-d 0.1 -x color_space=DisplayP3"),
        }
        cases = {
            "white-is-zero.tif": (1 - gray, "^$"),
            "signed.tif": (gray, "^Signed samples became unsigned.$"),
            "spare.tif": (kinds.COLOR, "^Its extra channels are not kept.$"),
            "premultiplied.tif": (kinds.FAINT, "^$"),
            "private.tif": (np.rot90(kinds.COLOR, -1), "^Metadata that is particular"),
            "phone.jpg": (
                kinds.COLOR,
                "^Its HDR gain map is not kept. Its motion clip is not kept.$",
            ),
            "stale.jpg": (kinds.COLOR, "^$"),
            "pq.heic": (None, "^$"),
            "inks.tif": (kinds.COLOR, "^CMYK became RGB.$"),
            "green.jxl": (green, "^$"),
        }
        files = {name: (KEPT | own)[name] for name in [*cases, "stack.tif", "alpha.exr"]}
        entries = self.run_on(files, "clean", "--format=png", *UNCHANGED)
        for name, (picture, notes) in cases.items():
            with self.subTest(name=name):
                self.assertRegex(" ".join(entries[name]["notes"]), notes)
                result = load(self.clean / re.sub(r"\.\w+$", ".png", name))
                expected = load(self.photos / name) if picture is None else picture
                self.assertLess(
                    np.std(result - expected) + abs(np.mean(result - expected)), 3 * LEVEL
                )
        self.assertIn("several layers or pages", entries["stack.tif"]["reason"])
        self.assertIn("Values beyond black or white are clipped.", entries["alpha.exr"]["notes"])
        linear = (kinds.COLOR * 3).clip(0.01, 1)
        np.testing.assert_allclose(
            load(self.clean / "alpha.png")[..., :3], 1.055 * linear ** (1 / 2.4) - 0.055, atol=0.002
        )
        phone, pq = read_tags([self.clean / "phone.png", self.clean / "pq.png"])
        self.assertEqual([name for name in phone if "MicroVideo" in name], [])
        self.assertEqual((pq["PNG:ColorPrimaries"], pq["PNG:TransferCharacteristics"]), (9, 16))

    def is_reported(self, data):
        command = ["magick", "-", "-format", "%#", "info:"]
        return subprocess.run(command, input=data, capture_output=True).stderr != b""

    def test_flipped_bits_that_a_decoder_reports(self):
        dice, damaged = random.Random(SEED), {}
        for name, data in kinds.compressed().items():
            found = len(damaged)
            for i in range(3000):
                flipped = bytearray(data)
                flipped[dice.randrange(len(data) * 3 // 10, len(data) * 6 // 10)] ^= 1 << i % 8
                if self.is_reported(flipped):
                    damaged[f"{i}-{name}"] = flipped
                if len(damaged) - found == (40 if IS_FULL else 3):
                    break
            self.assertGreater(len(damaged), found, name)
        entries = self.run_on(damaged, "clean")
        self.assertEqual([name for name in damaged if entries[name]["outcome"] != "failed"], [])
        for entry in entries.values():
            self.assertRegex(entry["reason"], "damaged|truncated|JPEG")

    def test_a_compression_that_only_libtiff_follows(self):
        """A black end is also what GIMP makes of damage."""
        picture = kinds.COLOR.copy()
        picture[-4:] = 0
        sound = save(picture, self.photos / "sound.tif", "-compress", "zstd")
        with tifffile.TiffFile(sound) as file:
            start = file.pages[0].dataoffsets[-1]
        data = sound.read_bytes()
        (self.photos / "bad.tif").write_bytes(data[:start] + bytes(4) + data[start + 4 :])
        run = self.run_command("photos", "clean", *UNCHANGED)
        self.assertRegex(run.stderr, "bad.tif: .*damaged")
        self.assertEqual(list(contents(self.clean)), [sound.name])
        np.testing.assert_array_equal(load(self.clean / sound.name), load(sound))

    @only_if_full
    def test_a_picture_past_the_limits_is_never_loaded(self):
        """Its pixels would take a terabyte."""
        (self.folder / "huge.png").write_bytes(REFUSED["huge.png"][0])
        capped = ["prlimit", f"--data={1 << 30}", *self.command("huge.png", "out.png")]
        run = self.run_program(capped)
        self.assertEqual(run.returncode, 1)
        self.assertRegex(run.stderr, r"\Astillgrain: huge.png: .*at most 524288 a side.*\n\Z")
