"""One run of the command over a folder as people really have it."""

import json
import os
import struct
import zlib

import numpy as np
from batch.files import (
    CLEAN,
    CMYK_PROFILE,
    NOISY,
    SRGB_PROFILE,
    FolderTest,
    contents,
    describe,
    encode,
    load,
)
from pictures import gain_db

JPEG = encode(NOISY, "jpg", "-quality", "98")
PNG = encode(NOISY, "png")
FLOAT = ["-depth", "32", "-define", "quantum:format=floating-point", "-compress", "zip"]
TILED = ["-define", "tiff:tile-geometry=32x32"]
TO_CMYK = ["-profile", SRGB_PROFILE, "-profile", CMYK_PROFILE]


def with_thumbnail(jpeg):
    """Which has an end marker of its own."""
    segment = b"JFXX\0\x10" + encode(NOISY[:8, :8], "jpg")
    return jpeg[:20] + b"\xff\xe0" + struct.pack(">H", len(segment) + 2) + segment + jpeg[20:]


def animated(png):
    chunk = b"acTL" + struct.pack(">II", 2, 0)
    return png[:33] + struct.pack(">I12sI", 8, chunk, zlib.crc32(chunk)) + png[33:]


def cut(data, share=0.6):
    return data[: int(len(data) * share)]


def overwritten(data):
    return cut(data) + np.random.default_rng(1).bytes(2048) + data[len(cut(data)) + 2048 :]


# The content, what ImageMagick must say of the output's format and depth, and the note on it.
PICTURES = {
    "IMG_0001.JPG": (JPEG, "JPEG 8", ""),
    "IMG_0001.jpeg": (JPEG, "JPEG 8", ""),
    "a \"b\" \\ (quit) ; $HOME 'c' %s %20 [0].jpg": (JPEG, "JPEG 8", ""),
    "-leading dash.jpg": (JPEG, "JPEG 8", ""),
    "婚礼/雪\n景.jpg": (JPEG, "JPEG 8", ""),
    os.fsdecode(b"caf\xe9 in Latin-1.jpg"): (JPEG, "JPEG 8", ""),
    "n" * 251 + ".jpg": (JPEG, "JPEG 8", ""),
    "no extension": (JPEG, "JPEG 8", ""),
    "really a PNG.jpg": (PNG, "JPEG 8", ""),
    "with a clip appended.jpg": (with_thumbnail(JPEG) + b"\0\0\0\x18ftypmp42\xff\1", "JPEG 8", ""),
    "progressive.jpg": (encode(NOISY, "jpg", "-interlace", "JPEG"), "JPEG 8", ""),
    "restarts.jpg": (encode(NOISY, "jpg", "-define", "jpeg:restart-interval=3"), "JPEG 8", ""),
    "gray.jpg": (encode(NOISY.mean(axis=2, keepdims=True), "jpg"), "JPEG 8", ""),
    "cmyk.jpg": (encode(NOISY, "jpg", *TO_CMYK, "-quality", "98"), "JPEG 8", "CMYK became RGB"),
    "cmyk.tif": (encode(NOISY, "tif", *TO_CMYK), "TIFF 8", "CMYK became RGB"),
    "16.png": (encode(NOISY, "png", "-depth", "16"), "PNG 16", ""),
    "palette.png": (encode(NOISY, "png8", "+dither", "-colors", "255"), "PNG 8", "palette became"),
    "interlaced.png": (encode(NOISY, "png", "-interlace", "PNG"), "PNG 8", ""),
    "float.tiff": (encode(NOISY, "tif", *FLOAT), "TIFF 32", ""),
    "big.tif": (encode(NOISY, "tiff64", *TILED), "TIFF64 8", ""),
    "lossy.webp": (encode(NOISY, "webp", "-quality", "98"), "WEBP 8", ""),
    "old.bmp": (encode(NOISY, "bmp3"), "BMP 8", ""),
}
REFUSED = {
    "empty.jpg": (b"", "is empty"),
    "text.png": (b"no picture", "GIMP cannot read it"),
    "cut.jpg": (cut(with_thumbnail(JPEG)), "truncated"),
    "cut and padded.jpg": (cut(JPEG) + bytes(4096), "truncated"),
    "cut progressive.jpg": (cut(PICTURES["progressive.jpg"][0], 0.95), "truncated"),
    "cut.png": (cut(PNG), "truncated"),
    "cut.tif": (cut(encode(NOISY, "tif")), "truncated"),
    "cut.webp": (cut(PICTURES["lossy.webp"][0]), "truncated"),
    "cut.bmp": (cut(PICTURES["old.bmp"][0]), "truncated"),
    "cut.ppm": (cut(encode(NOISY, "ppm")), "truncated"),
    "cut text.ppm": (cut(encode(NOISY, "ppm", "-compress", "none")), "truncated"),
    "ends early.jpg": (cut(JPEG) + b"\xff\xd9", "damaged"),
    "zeros to the end.jpg": (cut(JPEG) + bytes(len(JPEG)) + b"\xff\xd9", "damaged"),
    "overwritten.jpg": (overwritten(JPEG), "(damaged|truncated)"),
    "overwritten.png": (overwritten(PNG), "damaged"),
    "moving.png": (animated(PNG), "animation"),
    "moving.webp": (encode(NOISY, "webp", "(", "+clone", "-negate", ")"), "animation"),
    "12.tif": (encode(NOISY, "tif", "-depth", "12"), "misreads this kind of TIFF"),
    "lab.tif": (encode(NOISY, "tif", "-colorspace", "Lab"), "misreads"),
    "planes.tif": (encode(NOISY, "tif", "-interlace", "plane", *TILED), "misreads"),
    "mixed.tif": (encode(NOISY, "tif", "(", "+clone", "-colorspace", "gray", ")"), "pages differ"),
}
IGNORED = {
    "IMG_0001.xmp": b"<x:xmpmeta/>",
    "IMG_0001.NEF": encode(NOISY, "tif"),
    "notes.txt": b"",
    "README": b"BMW pictures",
    "._IMG_0001.JPG": b"\0\5\26\7",
    ".thumbnails/a.png": PNG,
}


class RealFolder(FolderTest):
    def make_folder(self):
        files = {name: entry[0] for name, entry in (PICTURES | REFUSED).items()} | IGNORED
        for name, data in files.items():
            (self.photos / name).parent.mkdir(parents=True, exist_ok=True)
            (self.photos / name).write_bytes(data)
        (self.photos / "dangling.jpg").symlink_to("absent")
        os.mkfifo(self.photos / "pipe.jpg")

    def check_picture(self, name, entry):
        _, kind, note = PICTURES[name]
        self.assertEqual((entry["outcome"], entry["reason"]), ("denoised", ""))
        self.assertEqual((len(entry["notes"]), entry["warnings"]), (1 if note else 0, []))
        self.assertIn(note, "".join(entry["notes"]))
        self.assertRegex(describe(self.clean / name, "%m %z"), kind.replace(" ", "3? "))
        to_rgb = ["-intent", "relative", "-profile", SRGB_PROFILE] if "cmyk" in name else []
        noisy, result = load(self.photos / name, *to_rgb), load(self.clean / name)
        clean = CLEAN.mean(axis=2, keepdims=True) if "gray" in name else CLEAN
        # ImageMagick gives gray as one channel or as three, by its version.
        self.assertIn(result.shape, [clean.shape, CLEAN.shape])
        self.assertEqual(describe(self.clean / name, "%[colorspace]") == "Gray", "gray" in name)
        self.assertGreater(gain_db(clean, noisy, result), 4)

    def test_each_file_is_denoised_ignored_or_refused(self):
        self.make_folder()
        before = contents(self.photos)
        run = self.run_command("photos", "clean", "--recursive", "--report=r.json", LC_ALL="C")
        report = json.loads((self.folder / "r.json").read_text())
        entries = {entry["input"].split("/photos/")[1]: entry for entry in report["files"]}
        refused = REFUSED | {"dangling.jpg": (b"", "No such file"), "pipe.jpg": (b"", "regular")}

        for name in PICTURES:
            shown = os.fsencode(name).decode(errors="replace")
            with self.subTest(name=ascii(shown[:40])):
                self.check_picture(name, entries[shown])
        for name, (_, cause) in refused.items():
            with self.subTest(name=name):
                self.assertEqual(entries[name]["outcome"], "failed")
                self.assertRegex(run.stderr, f"stillgrain: photos/{name}: .*{cause}")
        with self.subTest(name="the others"):
            for name in IGNORED:
                self.assertEqual(entries[name.split("/")[0]]["outcome"], "ignored")
        with self.subTest(name="the whole"):
            counts = len(PICTURES), len(IGNORED), len(refused)
            self.assertEqual(run.returncode, 1)
            self.assertEqual((report["denoised"], report["ignored"], report["failed"]), counts)
            self.assertIn(
                "Denoised: {}. Skipped: 0. Ignored: {}. Failed: {}.".format(*counts), run.stdout
            )
            self.assertIn("Denoised: CMYK became RGB.\n    photos/cmyk.jpg\n", run.stdout)
            self.assertIn("photos/婚礼/雪?景.jpg -> clean/", run.stdout)
            self.assertEqual(len(run.stderr.splitlines()), len(refused), run.stderr)
            self.assertEqual(set(contents(self.clean)), {*PICTURES, "婚礼"})
            self.assertEqual(contents(self.photos), before)
