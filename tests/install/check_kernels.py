"""Checks that each program given holds CUDA 12's kernels, for every generation of cards.

Usage: check_kernels.py PROGRAM...
"""

import struct
import sys
from pathlib import Path

FATBIN = struct.pack("<IHH", 0xBA55ED50, 1, 16)  # its mark, version and header's size
PTX, MACHINE_CODE = 1, 2
PTX_OF_CUDA_12 = 8  # Debian's driver, 550, runs nothing from a later CUDA
GENERATIONS = {60, 70, 75, 80, 90, 100, 120}


def list_entries(program):
    data = Path(program).read_bytes()
    place = data.index(FATBIN) + 16
    end = place + struct.unpack_from("<Q", data, place - 8)[0]
    while place < end:
        kind, header_size, size, version, card = struct.unpack_from("<H2xIQ10xHI", data, place)
        yield kind, version, card
        place += header_size + size


if __name__ == "__main__":
    for program in sys.argv[1:]:
        entries = list(list_entries(program))
        assert {card for kind, _, card in entries if kind == MACHINE_CODE} == GENERATIONS, entries
        assert [version for kind, version, _ in entries if kind == PTX] == [PTX_OF_CUDA_12], entries
