"""The build refuses a model that the integer kernels would compute wrongly."""

import json
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

EMBED = Path(__file__).resolve().parents[3] / "engine/methods/network/embed_models.py"


def write_model(path, width=16, weight=64, rounded=("first", "second"), tail_addend=None):
    header, values, nodes = {}, b"", []

    def add(name, kind, shape, content):
        nonlocal values
        offsets = [len(values), len(values) + len(content)]
        header[f"graph.{name}"] = {"dtype": kind, "shape": shape, "data_offsets": offsets}
        values += content

    source, inputs = "input", 16
    for name, outputs in ("head", width), ("first", 16), ("second", 16), ("tail", 16):
        shape, count = [outputs, inputs, 3, 3], 9 * inputs * outputs
        if name in rounded:
            add(f"{name}.weight", "I8", shape, struct.pack("b", weight) * count)
            add(f"{name}.weight_step", "F16", [outputs], bytes(2 * outputs))
            add(f"{name}.rounding.step", "F16", [1], struct.pack("<e", 0.03125))
        else:
            add(f"{name}.weight", "F16", shape, bytes(2 * count))
        node = {"name": name, "kind": "3x3", "channels": outputs, "input": source}
        addend = tail_addend if name == "tail" else None
        nodes.append(node | {"addend": addend, "relu": 0, "biased": 0, "is_result": name == "tail"})
        source, inputs = name, outputs
    graphs = json.dumps({"graph": {"cell_px": 1, "nodes": nodes}})
    text = json.dumps(header | {"__metadata__": {"id": "test", "graphs": graphs}}).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + values)


class Rounding(unittest.TestCase):
    def embed(self, **changes):
        """Returns the C code, or the complaint."""
        with tempfile.TemporaryDirectory() as folder:
            model, code = Path(folder, "model.safetensors"), Path(folder, "model.c")
            write_model(model, **changes)
            run = subprocess.run([sys.executable, EMBED, code, model], capture_output=True)
            return run.stderr.decode() if run.returncode else code.read_text()

    def test_the_limits_pass(self):
        for weight in 64, -64:
            self.assertEqual(self.embed(width=256, weight=weight).count(", 0.03125}"), 2)

    def test_refusals(self):
        for changes, complaint in (
            ({"weight": 65}, "graph.first has weights beyond 64"),
            ({"weight": -65}, "graph.first has weights beyond 64"),
            ({"width": 272}, "graph.first has more than 256 inputs"),
            ({"rounded": ["first"]}, "must round all inner nodes"),
            ({"tail_addend": "first"}, "graph.tail must be a 3x3 without biases or addend"),
        ):
            with self.subTest(**changes):
                self.assertIn(complaint, self.embed(**changes))


if __name__ == "__main__":
    unittest.main()
