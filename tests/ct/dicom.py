"""Makes DICOM files."""

import struct

import numpy as np

PATIENT = b"Doe^Jane"
IMPLICIT, EXPLICIT, BIG_ENDIAN = "1.2.840.10008.1.2", "1.2.840.10008.1.2.1", "1.2.840.10008.1.2.2"


def encode(syntax, elements):
    """`elements` map a tag to its kind and value. A list is a sequence, of no stated length."""
    order, data = ">" if syntax == BIG_ENDIAN else "<", b""
    for tag, (kind, value) in sorted(elements.items()):
        length = None
        if kind == "SQ":
            start, end, last = (
                struct.pack(order + "HHi", 0xFFFE, *mark)
                for mark in ((0xE000, -1), (0xE00D, 0), (0xE0DD, 0))
            )
            value = b"".join(start + encode(syntax, item) + end for item in value) + last
            length = 0xFFFFFFFF
        elif kind in ("US", "OW"):
            value = np.asarray(value).astype(int).astype(order + "u2").tobytes()
        else:
            value += b" " * (len(value) % 2)
        data += struct.pack(order + "HH", tag >> 16, tag & 0xFFFF)
        is_long = kind in ("SQ", "OW")
        data += b"" if syntax == IMPLICIT else kind.encode() + b"\0\0" * is_long
        size = "I" if is_long or syntax == IMPLICIT else "H"
        data += struct.pack(order + size, length or len(value)) + value
    return data


def dicom(stored, syntax=EXPLICIT, bits=16, is_signed=True, more=None, preamble=b""):
    icon = {0x00280010: ("US", 2), 0x00281052: ("DS", b"7"), 0x7FE00010: ("OW", [1, 2, 3, 4])}
    elements = {
        0x00080008: ("CS", b"ORIGINAL"),
        0x00080020: ("DA", b"20200101"),
        0x00080050: ("SH", b""),
        0x00080060: ("CS", b"CT"),
        0x00100010: ("PN", PATIENT),
        0x00280002: ("US", 1),
        0x00280004: ("CS", b"MONOCHROME2"),
        0x00280010: ("US", stored.shape[-2]),
        0x00280011: ("US", stored.shape[-1]),
        0x00280100: ("US", 16),
        0x00280101: ("US", bits),
        0x00280102: ("US", bits - 1),
        0x00280103: ("US", is_signed),
        0x00880200: ("SQ", [icon]),
        0x7FE00010: ("OW", stored.astype(int) % 2**bits),
    }
    meta = encode(EXPLICIT, {0x00020010: ("UI", syntax.encode())})
    head = b"" if preamble is None else preamble.ljust(128, b"\0") + b"DICM" + meta
    return head + encode(syntax, elements | (more or {}))


def rescale(intercept, slope=1):
    return {0x00281052: ("DS", b"%g" % intercept), 0x00281053: ("DS", b"%g" % slope)}
