"""Inputs that hold more than GIMP loads, or that it would misread. The fuzzer starts from them."""

import struct
import zlib

import numpy as np
from batch.files import CMYK_PROFILE, SRGB_PROFILE, encode
from batch.makers import exr, heif, jxl, quantize, tiff, with_chunk, with_segment
from pictures import add_alpha, add_noise, scene

from batch import makers

CLEAN = scene(48, 40)
COLOR = add_noise(CLEAN, 15)
GRAY = COLOR[..., 1]
RGB = {"photometric": "rgb"}
BYTES, WORDS = quantize(COLOR, np.uint8), quantize(GRAY, np.uint16)
STACK = quantize(np.stack([GRAY, 1 - GRAY, GRAY[::-1]]), np.uint16)
FAINT = add_alpha(COLOR)
PREMULTIPLIED = np.dstack([COLOR * FAINT[..., 3:], FAINT[..., 3]])

JPEG = encode(COLOR, "jpg", "-quality", "98")
PNG, PNG_16 = encode(COLOR, "png", "-strip"), encode(COLOR, "png", "-depth", "16", "-strip")
BMP = encode(COLOR, "bmp3")
CLIP = makers.box(b"ftyp", b"mp42\0\0\0\0") + makers.box(b"mdat", bytes(range(256)))
GAIN_MAP = makers.with_xmp(encode(COLOR[:10, :12], "jpg"), 'hdrgm:Version="1.0"')
NOTES = b"What only the camera's maker can read"
EXIF = makers.exif_with_maker_notes(NOTES)
SEGMENTS = [
    (0xE1, b"Exif\0\0" + EXIF),
    (0xEC, b"Ducky\0\1\0\4\0\0\0\x3c\0\0"),
    (0xED, b"Photoshop 3.0\x008BIM\x04\x0b\0\0\0\0\0\x04page"),
    (0xFE, b"A comment in Latin-1: \xe9"),
]
CHUNKS = [
    (b"tEXt", b"Author\0The photographer"),
    (b"zTXt", b"Copyright\0\0" + zlib.compress(b"All rights reserved")),
    (b"eXIf", EXIF),
    (b"prIV", b"\1\2\3"),
]
OWNER = makers.exr_attribute("owner", "string", b"The studio")
PQ = "--colour_primaries 9 --transfer_characteristic 16 --matrix_coefficients 9"
HLG = "--colour_primaries 9 --transfer_characteristic 18"


def planes(picture, names, sample_type="<f4"):
    return {name: picture[..., i].astype(sample_type) for i, name in enumerate(names)}


def with_all(data, add, parts):
    for part in parts:
        data = add(data, *part)
    return data


def with_frame(jpeg, code, bits):
    at = jpeg.index(b"\xff\xc0\0\x11")
    return jpeg[: at + 1] + bytes([code, 0, 0x11, bits]) + jpeg[at + 5 :]


def kept():
    """These lose nothing in their own format."""
    thumbnail = BYTES[::4, ::4], RGB | {"subfiletype": 3}
    page = RGB | {"subfiletype": 2}
    scale = {"resolution": (1.5, 1.5), "metadata": {"unit": "um"}}
    return {
        "pages.tif": tiff((BYTES, page), thumbnail, (BYTES[::-1], page), thumbnail),
        "stack.tif": tiff((STACK, {"truncate": True, "metadata": {"axes": "ZYX"}}), imagej=True),
        "shaped-stack.tif": tiff((STACK, {"truncate": True, "metadata": {}, "photometric": 1})),
        "micrometres.tif": tiff((WORDS, scale), imagej=True),
        "white-is-zero.tif": tiff((WORDS, {"photometric": "miniswhite", "compression": "zlib"})),
        "signed.tif": tiff((quantize(GRAY, np.int16), {"tile": (16, 16)}), byteorder=">"),
        "spare.tif": tiff((np.dstack([BYTES, BYTES[..., :1] // 128]), RGB | {"extrasamples": [0]})),
        "premultiplied.tif": tiff(
            (quantize(PREMULTIPLIED, np.uint16), RGB | {"extrasamples": [1]})
        ),
        "private.tif": tiff(
            (BYTES, RGB | {"extratags": [(65000, "s", 0, "own"), (274, 3, 1, 6)]}), bigtiff=True
        ),
        "notes.tif": makers.with_exif(encode(COLOR, "tif", "-compress", "lzw"), "tif", EXIF),
        "two-pictures.jpg": makers.with_second_picture(JPEG, encode(COLOR[::-1], "jpg")),
        "phone.jpg": makers.with_second_picture(
            makers.with_xmp(JPEG, f'GCamera:MicroVideo="1" GCamera:MicroVideoOffset="{len(CLIP)}"'),
            GAIN_MAP,
        )
        + CLIP,
        "clip.jpg": JPEG + CLIP,
        "segments.jpg": with_all(JPEG, with_segment, SEGMENTS),
        "no-end.jpg": JPEG[:-2],
        "no-end-progressive.jpg": encode(COLOR, "jpg", "-interlace", "JPEG", "-quality", "98")[:-2],
        "chunks.png": with_all(PNG, with_chunk, CHUNKS) + b"and more",
        "pq.png": with_chunk(PNG_16, b"cICP", bytes([9, 16, 0, 1])),
        "pq.heic": heif(COLOR, "heic", f"-b 10 -q 95 -p chroma=422 {PQ}"),
        "phone.avif": makers.with_exif(heif(COLOR, "avif", f"-b 10 -q 95 {HLG}"), "avif", EXIF)
        + makers.box(b"mpvd", CLIP),
        "notes.webp": makers.with_exif(
            encode(COLOR, "webp", "-define", "webp:lossless=true"), "webp", EXIF
        ),
        "p3.jxl": jxl(encode(COLOR, "ppm"), "ppm", "-d 0 -x color_space=DisplayP3"),
        "alpha.exr": exr(
            planes(PREMULTIPLIED * 3, "RGB") | planes(FAINT[..., 3:], "A"), OWNER, -7, 5
        ),
        "size-field.bmp": BMP[:2] + struct.pack("<I", 2 * len(BMP)) + BMP[6:],
        "comment.pgm": b"P5\n# From the scanner\n48 40\n255\n" + BYTES[..., 0].tobytes(),
    }


def noted():
    """These lose something in their own format. With the note that says what."""
    two = makers.convert(PNG, "png", "heic", "heif-enc -q 95 -o {1} {0} {0}")
    exact = ["-define", "webp:lossless=true", "-define", "webp:exact=true"]
    cmyk = ["-profile", SRGB_PROFILE, "-profile", CMYK_PROFILE, "+profile", "icc"]
    return {
        "depth.exr": (exr(planes(COLOR, "RGB") | planes(COLOR, "Z")), "extra channels"),
        "burst.heic": (two, "more pictures"),
        "cmyk.jpg": (encode(COLOR, "jpg", *cmyk), "CMYK"),
        "hidden.webp": (
            encode(FAINT * (FAINT[..., 3:] > 0.5) + [0.1, 0, 0, 0], "webp", *exact),
            "transparent",
        ),
        "palette.png": (encode(COLOR, "png8"), "palette"),
        "float.jxl": (jxl(makers.pfm(COLOR), "pfm"), "16 bits of its 32.*Floating-point"),
    }


def huge_png(side):
    header = makers.png_chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0))
    return PNG[:8] + header + PNG[33:]


def refused():
    """With the cause."""
    moving = encode(COLOR, "gif", "(", "+clone", "-negate", ")")
    dng = {"extratags": [(50706, 1, 4, (1, 4, 0, 0))]}
    return {
        "64.tif": (tiff((quantize(GRAY, np.int64), {})), "whole numbers of 64 bits"),
        "raw.tif": (tiff((WORDS, dng)), "raw file"),
        "12.jpg": (with_frame(JPEG, 0xC1, 12), "JPEG with 12 bits"),
        "lossless.jpg": (with_frame(JPEG, 0xC3, 8), "lossless"),
        "moving.jxl": (jxl(moving, "gif"), "animation"),
        "moving.avif": (heif(COLOR, "avif") + makers.box(b"moov", b""), "animation"),
        "bright.jxl": (jxl(makers.pfm(COLOR * 4), "pfm"), "beyond black or white"),
        "pq.jxl": (jxl(encode(COLOR, "ppm"), "ppm", "-d 0 -x color_space=Rec2100PQ"), "curve PQ"),
        "red.exr": (exr(planes(COLOR, "RG")), "misreads this kind of OpenEXR"),
        "frames.ppm": (2 * encode(COLOR, "ppm"), "several pictures"),
        "huge.png": (huge_png(600000), "600000 x 600000 pixels.*524288 a side"),
        "large.png": (huge_png(200000), "16000 megapixels"),
        "huge.ppm": (b"P6 600000 9 255 ", "524288 a side"),
        "huge.bmp": (BMP[:18] + struct.pack("<I", 600000) + BMP[22:], "524288 a side"),
        "huge.tif": (tiff((np.zeros((1, 600000), np.uint8), {"compression": "zlib"})), "524288"),
    }


def compressed():
    """Whose damage GIMP only warns of."""
    return {
        "baseline.jpg": JPEG,
        "progressive.jpg": encode(COLOR, "jpg", "-interlace", "JPEG"),
        "restarts.jpg": encode(
            COLOR, "jpg", "-define", "jpeg:restart-interval=2", "-quality", "80"
        ),
        "deflate.tif": encode(COLOR, "tif", "-compress", "zip"),
        "lzw.tif": encode(COLOR, "tif", "-compress", "lzw"),
        "packbits.tif": encode(CLEAN.round(1), "tif", "-compress", "rle"),
        "jpeg.tif": encode(COLOR, "tif", "-compress", "jpeg"),
        "interlaced.png": encode(COLOR, "png", "-interlace", "PNG", "-strip"),
    }
