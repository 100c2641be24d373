"""At strength 0, each format, depth and kind of alpha that we write gives the picture back, as
decoders see it that are not GIMP's. A plain run takes every seventh of the first test."""

import json
from itertools import product

import numpy as np
import tifffile
from batch.files import IS_FULL, FolderTest, encode, load, only_if_full
from batch.kinds import COLOR, planes
from pictures import LEVEL, add_alpha

from batch import makers

PICTURES = {"gray": COLOR[..., :1], "rgb": COLOR}
PICTURES |= {f"{name}-alpha": add_alpha(picture) for name, picture in PICTURES.items()}
TIFF_TYPES = [
    "uint8",
    "uint16",
    "uint32",
    "int8",
    "int16",
    "int32",
    "float16",
    "float32",
    "float64",
]
# Each format's depths.
DEPTHS = {
    "png": [8, 16],
    "tif": [8, 16],
    "webp": [8],
    "avif": [8, 12],
    "heic": [8, 12],
    "jxl": [8, 16],
    "exr": [8, 16],
    "xcf": [8],
    "bmp": [8],
    "pnm": [8, 16],
    "jpg": [8],
}


def some(cases):
    return cases if IS_FULL else cases[::7]


def as_rgba(picture):
    height, width, channels = picture.shape
    alpha = picture[..., -1] if channels % 2 == 0 else np.ones((height, width))
    return np.dstack(
        [np.broadcast_to(picture[..., : 3 if channels > 2 else 1], (height, width, 3)), alpha]
    )


def decode(path):
    """Straight sRGB, with alpha."""
    if path.suffix == ".exr":
        channels = makers.read_exr(path.read_bytes())
        picture = as_rgba(np.dstack([channels[name] for name in "YRGBA" if name in channels]))
        linear = picture[..., :3] / picture[..., 3:]
        return np.dstack([1.055 * linear ** (1 / 2.4) - 0.055, picture[..., 3]])
    if path.suffix == ".jxl":
        path = path.with_name(f"{path.name}.png")
        path.write_bytes(
            makers.convert(path.with_suffix("").read_bytes(), "jxl", "png", "djxl {0} {1}")
        )
    return as_rgba(load(path))


class RoundTrip(FolderTest):
    def run_unchanged(self, source, destination, *options):
        unchanged = ["--luminance=0", "--color=0", "--sigma=1", "--method=nlm"]
        report = self.denoise(
            source, destination, *unchanged, "--export-quality=100", "--report=-", *options
        )
        self.assertEqual(
            [
                entry["notes"]
                for entry in json.loads(report)["files"]
                if entry["notes"] and not options
            ],
            [],
        )

    def test_tiff_and_openexr_keep_every_bit(self):
        self.photos.mkdir()
        cases = [
            (name, kind, alpha)
            for name, kind in product(PICTURES, TIFF_TYPES)
            for alpha in ([0, 1, 2] if "alpha" in name else [None])
        ]
        for i, (name, kind, alpha) in enumerate(some(cases)):
            samples = makers.quantize(PICTURES[name], np.dtype(kind)).squeeze()
            options = {
                "photometric": 2 if "rgb" in name else 1,
                "compression": [None, "zlib"][i % 2],
            }
            options |= {} if alpha is None else {"extrasamples": [alpha]}
            data = makers.tiff((samples, options), byteorder="<<>"[i % 3])
            (self.photos / f"{name}-{kind}-{alpha}.tif").write_bytes(data)
        for name, kind in some(list(product(PICTURES, ["<f2", "<f4", "<u4"]))):
            names = {1: "Y", 2: "YA", 3: "RGB", 4: "RGBA"}[PICTURES[name].shape[2]]
            channels = planes(makers.quantize(PICTURES[name], np.dtype(kind)), names, kind)
            (self.photos / f"{name}-{kind[1:]}.exr").write_bytes(makers.exr(channels))
        self.run_unchanged("photos", "clean")
        for photo in sorted(self.photos.iterdir()):
            with self.subTest(name=photo.name):
                read = (
                    tifffile.imread
                    if photo.suffix == ".tif"
                    else lambda path: makers.read_exr(path.read_bytes())
                )
                np.testing.assert_equal(read(self.clean / photo.name), read(photo))

    @only_if_full
    def test_into_each_format_and_through_it(self):
        for extension in DEPTHS:
            has_alpha = extension not in {"jpg", "pnm"}
            cases = [
                (name, depth)
                for name, depth in product(PICTURES, DEPTHS[extension])
                if has_alpha or "alpha" not in name
            ]
            sources, first, second = (self.folder / f"{extension}-{step}" for step in range(3))
            sources.mkdir()
            for name, depth in cases:
                picture = np.rint(PICTURES[name] * (2**depth - 1)) / (2**depth - 1)
                data = encode(picture, "png", "-depth", "8" if depth == 8 else "16", "-strip")
                (sources / f"{name}-{depth}.png").write_bytes(data)
            self.run_unchanged(sources, first, "--format", extension)
            self.run_unchanged(first, second)
            for source, folder in product(sorted(sources.iterdir()), [first, second]):
                with self.subTest(name=f"{folder.name}/{source.stem}"):
                    result = decode(folder / f"{source.stem}.{extension}")
                    # ImageMagick shifts 12 bits to 16, where it should scale them.
                    tolerance = (
                        5 * LEVEL
                        if extension == "jpg"
                        else 2**-12
                        if source.stem.endswith("12")
                        else 2**-16 * (extension == "exr")
                    )
                    np.testing.assert_allclose(result, decode(source), rtol=0, atol=tolerance)
