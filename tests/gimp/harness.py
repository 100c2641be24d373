"""Pictures into and out of GIMP's drawables, and calls of the filter. Runs inside GIMP."""

import unittest

import gi
import numpy as np

gi.require_version("Babl", "0.1")
gi.require_version("Gegl", "0.4")
gi.require_version("Gimp", "3.0")
from gi.repository import Babl, Gegl, Gimp  # noqa: E402

Gegl.init(None)

FILTER = "plug-in-stillgrain"
METHODS = ("adaptive", "bm3d", "nlm", "dncnn")
U8 = Gimp.Precision.U8_NON_LINEAR
EXECUTION_ERROR = Gimp.PDBStatusType.EXECUTION_ERROR
SAMPLE_TYPES = {
    "u8": np.uint8,
    "u16": np.uint16,
    "u32": np.uint32,
    "half": np.float16,
    "float": np.float32,
    "double": np.float64,
}
LAYER_TYPES = {
    1: Gimp.ImageType.GRAY_IMAGE,
    2: Gimp.ImageType.GRAYA_IMAGE,
    3: Gimp.ImageType.RGB_IMAGE,
    4: Gimp.ImageType.RGBA_IMAGE,
}


def procedure(name=FILTER):
    return Gimp.get_pdb().lookup_procedure(name)


def run_script_fu(script):
    evaluate = Gimp.get_pdb().lookup_procedure("plug-in-script-fu-eval")
    config = evaluate.create_config()
    config.set_property("run-mode", Gimp.RunMode.NONINTERACTIVE)
    config.set_property("script", script)
    return evaluate.run(config).index(0)


def format_name(drawable):
    return Babl.get_name(drawable.get_format())


def _sample_type(drawable):
    if drawable.is_indexed():
        return np.uint8
    return SAMPLE_TYPES[Babl.format_get_encoding(drawable.get_format()).split()[-1]]


def _white(sample_type):
    return np.iinfo(sample_type).max if np.issubdtype(sample_type, np.integer) else 1


def read(drawable):
    """The stored samples with no conversion but a scale, so equal values mean equal bits."""
    buffer, sample_type = drawable.get_buffer(), _sample_type(drawable)
    data = buffer.get(buffer.get_extent(), 1.0, format_name(drawable), Gegl.AbyssPolicy.NONE)
    samples = np.frombuffer(data, sample_type).astype(np.float64) / _white(sample_type)
    return samples.reshape(drawable.get_height(), drawable.get_width(), -1)


def write(drawable, picture):
    buffer, sample_type = drawable.get_buffer(), _sample_type(drawable)
    if np.issubdtype(sample_type, np.integer):
        picture = np.rint(picture.clip(0, 1) * _white(sample_type))
    buffer.set(buffer.get_extent(), format_name(drawable), picture.astype(sample_type).tobytes())
    buffer.flush()


def add_layer(image, picture, parent=None):
    height, width, channels = picture.shape
    layer = Gimp.Layer.new(
        image, "photo", width, height, LAYER_TYPES[channels], 100, Gimp.LayerMode.NORMAL
    )
    image.insert_layer(layer, parent, 0)
    write(layer, picture)
    return layer


class FilterTest(unittest.TestCase):
    procedure_name = FILTER  # that call() and assert_refused() run

    def new_image(self, width, height, colors=3, precision=U8):
        base = Gimp.ImageBaseType.RGB if colors == 3 else Gimp.ImageBaseType.GRAY
        image = Gimp.Image.new_with_precision(width, height, base, precision)
        self.addCleanup(lambda: image.is_valid() and image.delete())
        return image

    def new_layer(self, picture, precision=U8):
        """The only layer of a new image."""
        height, width, channels = picture.shape
        return add_layer(
            self.new_image(width, height, 3 if channels > 2 else 1, precision), picture
        )

    def call(self, image, drawables, settings, name=None):
        called = procedure(name or self.procedure_name)
        config = called.create_config()
        config.set_property("run-mode", Gimp.RunMode.NONINTERACTIVE)
        config.set_property("image", image)
        config.set_core_object_array("drawables", drawables)
        for key, value in settings.items():
            config.set_property(key.replace("_", "-"), value)
        values = called.run(config)
        return [values.index(i) for i in range(values.length())]

    def succeed(self, name, drawables, settings):
        """Expects success, and returns the return values by name."""
        status, *values = self.call(drawables[0].get_image(), drawables, settings, name)
        self.assertEqual(status, Gimp.PDBStatusType.SUCCESS, Gimp.get_pdb().get_last_error())
        names = [value.name for value in procedure(name).get_return_values()]
        return dict(zip(names, values, strict=True))

    def denoise(self, drawable, **settings):
        return self.succeed(FILTER, [drawable], settings)

    def denoised(self, picture, precision=U8, **settings):
        layer = self.new_layer(picture, precision)
        self.denoise(layer, **settings)
        return read(layer)

    def assert_refused(self, image, drawables, message, expected=EXECUTION_ERROR, **settings):
        """Expects an error that matches `message`, no changed pixel and no undo step."""
        before = [read(drawable) for drawable in drawables]
        image.clean_all()
        status, error, *_ = self.call(image, drawables, settings)
        self.assertEqual(status, expected)
        self.assertRegex(error, message)
        self.assertFalse(image.is_dirty())
        for drawable, pixels in zip(drawables, before, strict=True):
            np.testing.assert_array_equal(read(drawable), pixels)
