"""The tree keeps the shape that docs/architecture.md draws."""

import re
import unittest
from collections import Counter
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
# From the top down. A folder may include itself and those on later lines, but not its neighbours.
LAYERS = [
    ["plugin", "command", "packaging/windows"],
    ["ui/stack"],
    ["ui/batch", "ui/ct", "ui/filter"],
    ["ui/canvas", "ui/controls"],
    ["ui/editor"],
    ["ui"],
    ["ui/preview", "batch", "operation"],
    ["batch/channel"],
    ["batch/picture", "batch/work"],
    ["batch/disk", "batch/formats"],
    ["batch/formats/bytes"],
    ["gimp/stack"],
    ["gimp"],
    ["engine"],
    ["engine/ct", "engine/stack"],
    ["engine/stack/align"],
    ["engine/run"],
    ["engine/files"],
    ["engine/methods/network"],
    ["engine/methods"],
    ["engine/noise"],
    ["engine/noise/sample"],
    ["engine/settings"],
    ["fallback/ct", "fallback/integer", "fallback/network"],
    ["cuda/module"],
    ["cuda/network"],
    ["cuda", "vulkan", "fallback"],
    ["stages"],
    ["base"],
]
DEPTHS = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer}
MOST_FILES = 25
SUFFIXES = {".c", ".h", ".cu", ".cuh"}
NOT_THE_PRODUCT = ("tests", "bench", "build", ".")


def list_sources():
    folders = (path for path in TOP.iterdir() if not path.name.startswith(NOT_THE_PRODUCT))
    files = (file for folder in folders for file in folder.rglob("*") if file.suffix in SUFFIXES)
    return [file.relative_to(TOP) for file in files]


def is_allowed(folder, header):
    included = Path(header).parent.as_posix()
    is_front_end = DEPTHS[folder] < DEPTHS["engine"]
    if is_front_end and included.startswith(("engine/", "cuda", "vulkan", "fallback")):
        return False  # They go through engine/engine.h.
    return included == folder or DEPTHS[included] > DEPTHS[folder]


class Layers(unittest.TestCase):
    def test_every_folder_has_a_layer(self):
        self.assertEqual({file.parent.as_posix() for file in list_sources()}, set(DEPTHS))

    def test_includes_point_down(self):
        faults = [
            f"{file} includes {header}"
            for file in list_sources()
            for header in re.findall(r'#include "(.+/.+?)"', (TOP / file).read_text("utf-8"))
            if not is_allowed(file.parent.as_posix(), header)
        ]
        self.assertEqual(faults, [])

    def test_the_rule_refuses(self):
        self.assertFalse(is_allowed("engine/noise", "engine/run/plan.h"))
        self.assertFalse(is_allowed("cuda", "fallback/vector.h"))
        self.assertFalse(is_allowed("ui", "engine/run/plan.h"))

    def test_folders_stay_small(self):
        counts = Counter(file.parent for file in list_sources())
        self.assertEqual({folder: n for folder, n in counts.items() if n > MOST_FILES}, {})


if __name__ == "__main__":
    unittest.main()
