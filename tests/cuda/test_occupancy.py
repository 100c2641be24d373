"""Every compiled kernel fits the cards that users own. Usage: test_occupancy.py KERNELS.LOG"""

import re
import sys
import unittest
from pathlib import Path
from typing import NamedTuple

LOG = Path(sys.argv.pop(1))
KB = 1024
# SG_MAX_SHARED_BYTES. test-launch.c and the stand-in driver hold each launch to it.
LAUNCH_SHARED_BYTES = 48 * KB
REGISTERS_PER_QUARTER = 512  # of a multiprocessor, for each lane
# One block that is this large hides its own waits.
ENOUGH_THREADS = 512


class Card(NamedTuple):
    shared_bytes: int
    reserved_bytes: int  # by the driver, for each block
    threads: int
    blocks: int  # that must fit
    spilled_bytes: int = 0


# By the code that they run.
CARDS = {
    "sm_60": Card(96 * KB, 0, 2048, 2, 32),  # GTX 10, where BM3D's filter lacks five registers
    "sm_75": Card(64 * KB, 0, 1024, 1),  # GTX 16 and RTX 20
    "sm_80": Card(100 * KB, KB, 1536, 2),  # RTX 30 and 40
    "sm_86": Card(100 * KB, KB, 1536, 2),
    "sm_89": Card(100 * KB, KB, 1536, 2),
    "sm_120": Card(100 * KB, KB, 1536, 2),  # RTX 50
}


class Kernel(NamedTuple):
    name: str
    code: str
    threads: int
    registers: int
    declared_bytes: int
    is_given_bytes: bool  # by its launch
    spilled_bytes: int


def find_number(pattern, text):
    found = re.search(pattern, text)
    return int(found[1]) if found else 0


def read_kernels():
    sources = {}
    # An earlier configuration may have left its own.
    kept = LOG.with_suffix(".fatbin.p").glob("*.ptx")
    for path in sorted(kept, key=lambda path: path.stat().st_mtime):
        ptx = path.read_text()
        code = re.search(r"\.target (\w+)", ptx)[1]
        given = re.findall(r"\.extern \.shared .* (\w+)\[\]", ptx)
        for entry in ptx.split(".entry ")[1:]:
            is_given = any(re.search(rf"\b{name}\b", entry) for name in given)
            sources[entry.partition("(")[0], code] = (
                find_number(r"\.maxntid (\d+)", entry),
                is_given,
            )
    for report in LOG.read_text().split("Compiling entry function ")[1:]:
        name, code = re.match(r"'(\w+)' for '(\w+)'", report).groups()
        threads, is_given = sources[name, code]
        registers, declared, spilled = (
            find_number(rf"(\d+) {words}", report)
            for words in ("registers", "bytes smem", "bytes spill stores")
        )
        yield Kernel(name, code, threads, registers, declared, is_given, spilled)


def count_blocks(kernel, card):
    shared_bytes = LAUNCH_SHARED_BYTES if kernel.is_given_bytes else kernel.declared_bytes
    warps = 4 * (REGISTERS_PER_QUARTER // (-(-kernel.registers // 8) * 8))
    return min(
        min(32 * warps, card.threads) // kernel.threads,
        card.shared_bytes // max(shared_bytes + card.reserved_bytes, 1),
    )


def find_fault(kernel):
    card = CARDS.get(kernel.code)
    if not kernel.threads or not kernel.registers:
        return "does not tell its threads and registers"
    if kernel.declared_bytes and kernel.is_given_bytes:
        return "has shared memory both declared and from its launch, so no limit holds the sum"
    if card and kernel.spilled_bytes > card.spilled_bytes:
        return f"spills {kernel.spilled_bytes} bytes"
    if card and count_blocks(kernel, card) < (
        1 if kernel.threads >= ENOUGH_THREADS else card.blocks
    ):
        return f"fits a multiprocessor {count_blocks(kernel, card)} times"
    return None


class Occupancy(unittest.TestCase):
    def test_kernels_fit(self):
        kernels = list(read_kernels())
        self.assertIn("sg_filter_wiener_8", [k.name for k in kernels if k.is_given_bytes])
        faults = [f"{k.name} for {k.code} {fault}" for k in kernels if (fault := find_fault(k))]
        self.assertEqual(faults, [])

    def test_products_overlap(self):
        """The compiler only remarks on it when it makes Hopper wait for each."""
        self.assertEqual(re.findall(r".*instructions are serialized.*", LOG.read_text()), [])

    def test_the_rule_refuses(self):
        sound = Kernel("sg_any", "sm_120", 256, 128, 48 * KB, False, 0)
        self.assertIsNone(find_fault(sound))
        for change in (
            {"registers": 129},
            {"declared_bytes": 50 * KB},
            {"is_given_bytes": True},
            {"spilled_bytes": 4},
        ):
            self.assertIsNotNone(find_fault(sound._replace(**change)), change)


if __name__ == "__main__":
    unittest.main()
