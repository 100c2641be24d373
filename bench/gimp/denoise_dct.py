"""Times GIMP's own Denoise DCT on all cores. Needs GEGL's Python bindings, as GIMP 3 brings."""

import os
import random
import time

import gi

gi.require_version("Gegl", "0.4")
from gi.repository import Gegl  # noqa: E402

WIDTH, HEIGHT = 6000, 4000
FORMAT = "R'G'B' u8"


def run_once(picture: Gegl.Buffer) -> float:
    graph = Gegl.Node()
    source, denoise, sink = map(
        graph.create_child, ["gegl:buffer-source", "gegl:denoise-dct", "gegl:write-buffer"]
    )
    source.set_property("buffer", picture)
    sink.set_property("buffer", Gegl.Buffer.new(FORMAT, 0, 0, WIDTH, HEIGHT))
    source.link(denoise)
    denoise.link(sink)
    start = time.perf_counter()
    sink.process()
    return time.perf_counter() - start


def main() -> None:
    Gegl.init([])
    Gegl.config().set_property("threads", len(os.sched_getaffinity(0)))
    picture = Gegl.Buffer.new(FORMAT, 0, 0, WIDTH, HEIGHT)
    picture.set(picture.get_extent(), FORMAT, random.randbytes(3 * WIDTH * HEIGHT))
    seconds = run_once(picture)
    print(f"Denoise DCT, {WIDTH}x{HEIGHT} RGB: {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    main()
