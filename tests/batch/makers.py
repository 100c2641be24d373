"""Files of kinds that ImageMagick does not write, and readers for them. None uses GIMP."""

import io
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path

import numpy as np
import tifffile
from batch.files import encode

EXR_TYPES = [np.dtype("<u4"), np.dtype("<f2"), np.dtype("<f4")]


def convert(data, source, result, command):
    """Through a program that wants files. `command` has {0} and {1} for them."""
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, f"in.{source}"), Path(folder, f"out.{result}")
        paths[0].write_bytes(data)
        words = [word.format(*paths) for word in command.split()]
        subprocess.run(words, check=True, capture_output=True)
        return paths[1].read_bytes()


def with_tags(data, kind, assignments):
    return convert(data, kind, kind, f"exiftool -n {assignments} -o {{1}} {{0}}")


def with_exif(data, kind, block):
    """TIFF takes no block, and gets its tags."""
    with tempfile.NamedTemporaryFile(suffix=".exif") as file:
        file.write(block)
        file.flush()
        copy = f"-m -tagsFromFile {file.name} -MakerNotes -ISO=6400"
        return with_tags(data, kind, copy if kind == "tif" else f"-EXIF<={file.name}")


def quantize(picture, sample_type):
    if np.issubdtype(sample_type, np.floating):
        return picture.astype(sample_type)
    limits = np.iinfo(sample_type)
    return (picture.clip(0, 0.999) * (limits.max - limits.min) + limits.min).astype(sample_type)


def tiff(*pages, bigtiff=False, byteorder=None, imagej=False):
    """Each page is its samples and tifffile's options."""
    stream = io.BytesIO()
    with tifffile.TiffWriter(stream, bigtiff=bigtiff, byteorder=byteorder, imagej=imagej) as file:
        for samples, options in pages:
            file.write(samples, **{"metadata": None} | options)
    return stream.getvalue()


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def with_chunk(png, kind, data):
    return png[:33] + png_chunk(kind, data) + png[33:]


def jpeg_segment(code, data):
    return struct.pack(">BBH", 0xFF, code, len(data) + 2) + data


def with_segment(jpeg, code, data):
    """After the JFIF header."""
    return jpeg[:20] + jpeg_segment(code, data) + jpeg[20:]


def with_xmp(jpeg, attributes):
    packet = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description rdf:about="" xmlns:GCamera="http://ns.google.com/photos/1.0/camera/"
         xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" {attributes}/></rdf:RDF></x:xmpmeta>"""
    return with_segment(jpeg, 0xE1, b"http://ns.adobe.com/xap/1.0/\0" + packet.encode())


def with_second_picture(jpeg, second):
    """In the Multi-Picture Format."""

    def index(length):
        entries = struct.pack(
            ">HHI4sHHIIHHII", 0xB000, 7, 4, b"0100", 0xB001, 4, 1, 2, 0xB002, 7, 32, 50
        )
        pictures = struct.pack(">8I", 0x030000, length, 0, 0, 0, len(second), length - 28, 0)
        return b"MPF\0MM\0*\0\0\0\x08\0\x03" + entries + bytes(4) + pictures

    return with_segment(jpeg, 0xE2, index(len(with_segment(jpeg, 0xE2, index(28))))) + second


def exif_with_maker_notes(notes):
    """A TIFF header, a directory with the orientation 1, and Exif's directory."""
    first = struct.pack(">HHHIHHHHIII", 2, 274, 3, 1, 1, 0, 34665, 4, 1, 38, 0)
    return (
        b"MM\0*\0\0\0\x08" + first + struct.pack(">HHHIII", 1, 37500, 7, len(notes), 56, 0) + notes
    )


def box(kind, data):
    return struct.pack(">I", 8 + len(data)) + kind + data


def heif(picture, kind, options=""):
    png = encode(picture, "png", "-depth", "16" if "-b" in options.split() else "8", "-strip")
    return convert(png, "png", kind, f"heif-enc {options} -o {{1}} {{0}}")


def jxl(data, kind, options="-d 0"):
    return convert(data, kind, "jxl", f"cjxl {{0}} {{1}} -e 1 {options}")


def pfm(picture):
    height, width, _ = picture.shape
    return f"PF\n{width} {height}\n-1.0\n".encode() + picture[::-1].astype("<f4").tobytes()


def exr_attribute(name, kind, value):
    return f"{name}\0{kind}\0".encode() + struct.pack("<I", len(value)) + value


def exr(channels, extra=b"", left=0, top=0):
    """Uncompressed, from arrays by their names."""
    names = sorted(channels)
    height, width = channels[names[0]].shape
    types = [struct.pack("<4I", EXR_TYPES.index(channels[name].dtype), 0, 1, 1) for name in names]
    listed = b"".join(name.encode() + b"\0" + kind for name, kind in zip(names, types, strict=True))
    window = struct.pack("<4i", left, top, left + width - 1, top + height - 1)
    attributes = [
        ("channels", "chlist", listed + b"\0"),
        ("compression", "compression", b"\0"),
        ("dataWindow", "box2i", window),
        ("displayWindow", "box2i", window),
        ("lineOrder", "lineOrder", b"\0"),
        ("pixelAspectRatio", "float", struct.pack("<f", 1)),
        ("screenWindowCenter", "v2f", bytes(8)),
        ("screenWindowWidth", "float", struct.pack("<f", 1)),
    ]
    header = b"v/1\x01\x02\0\0\0" + b"".join(exr_attribute(*a) for a in attributes) + extra + b"\0"
    rows = [b"".join(channels[name][y].tobytes() for name in names) for y in range(height)]
    offsets = len(header) + 8 * height + np.arange(height, dtype="<u8") * (8 + len(rows[0]))
    blocks = (struct.pack("<iI", top + y, len(row)) + row for y, row in enumerate(rows))
    return header + offsets.tobytes() + b"".join(blocks)


def read_exr(data):
    """Its channels by name. OpenEXR's own tool unpacks them into one tile."""
    data = convert(data, "exr", "exr", "exrmaketiled -z none -t 1024 1024 {0} {1}")
    left, top, right, bottom = struct.unpack_from(
        "<4i", data.partition(b"dataWindow\0box2i\0")[2], 4
    )
    listed, fields = data.partition(b"channels\0chlist\0")[2][4:], []
    while listed[0]:
        name, _, listed = listed.partition(b"\0")
        fields.append((name.decode(), EXR_TYPES[listed[0]], right - left + 1))
        listed = listed[16:]
    rows = np.frombuffer(data[-np.dtype(fields).itemsize * (bottom - top + 1) :], fields)
    return {name: rows[name] for name, *_ in fields}
