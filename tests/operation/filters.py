"""Editable filters on layers, and what the operation says about its work. Runs inside GIMP."""

import os
import re
import tempfile
from pathlib import Path

import numpy as np
from gi.repository import Gio
from harness import FilterTest, Gimp, read
from pictures import LEVEL

NAME = "stillgrain:denoise"


def add_filter(layer, operation=NAME, **settings):
    effect = Gimp.DrawableFilter.new(layer, operation, "")
    change(effect, **settings)
    layer.append_filter(effect)
    return effect


def change(effect, **settings):
    for name, value in settings.items():
        effect.get_config().set_property(name.replace("_", "-"), value)
    effect.update()


def settings_of(effect):
    config = effect.get_config()
    return {spec.name: config.get_property(spec.name) for spec in config.list_properties()}


def canvas(image):
    """What the image shows, in its own precision and without alpha."""
    layer = Gimp.Layer.new_from_visible(image, image, "canvas")
    pixels = read(layer)[..., :-1]
    layer.delete()
    return pixels


class Log:
    """What GIMP prints from now on. It needs G_MESSAGES_DEBUG=stillgrain."""

    def __init__(self):
        self.path = Path(os.environ["SG_TEST_LOG"])
        self.start = self.path.stat().st_size

    def text(self):
        return self.path.read_bytes()[self.start :].decode(errors="replace")

    def computed_pixels(self):
        sizes = re.findall(r"Computed (\d+) x (\d+) pixels", self.text())
        return sum(int(width) * int(height) for width, height in sizes)

    def measurements(self):
        return self.text().count("Measuring the noise of")


class OperationTest(FilterTest):
    def assert_within_a_level(self, actual, expected):
        np.testing.assert_allclose(actual, expected, rtol=0, atol=1.001 * LEVEL)

    def load(self, path):
        image = Gimp.file_load(Gimp.RunMode.NONINTERACTIVE, Gio.File.new_for_path(str(path)))
        self.addCleanup(image.delete)
        return image

    def reopen(self, image):
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), "photo.xcf")
        Gimp.file_save(Gimp.RunMode.NONINTERACTIVE, image, Gio.File.new_for_path(str(path)))
        return self.load(path)

    def keep_editable(self, layer, **settings):
        self.denoise(layer, keep_editable=True, **settings)
        return layer.get_filters()[0]
