"""What cannot be denoised gets a message that says what to do, and stays untouched."""

import tempfile
import unittest

from gi.repository import Gio
from harness import FilterTest, Gimp, add_layer
from pictures import add_noise, scene

NOISY = add_noise(scene(64, 48), 20)


class Refusals(FilterTest):
    def setUp(self):
        self.layer = self.new_layer(NOISY)
        self.image = self.layer.get_image()

    def add_group(self, parent=None):
        group = Gimp.GroupLayer.new(self.image, "album" if parent is None else "page")
        self.image.insert_layer(group, parent, 0)
        return group

    def test_no_layer(self):
        self.assert_refused(self.image, [], "Select the layer")

    def test_several_layers(self):
        layers = [self.layer, add_layer(self.image, NOISY)]
        self.assert_refused(self.image, layers, "one at a time")

    def test_indexed_image(self):
        self.image.convert_indexed(
            Gimp.ConvertDitherType.NONE, Gimp.ConvertPaletteType.GENERATE, 64, False, False, ""
        )
        self.assert_refused(self.image, [self.layer], "Image > Mode > RGB")

    def test_group(self):
        group = self.add_group()
        add_layer(self.image, NOISY, group)
        self.assert_refused(self.image, [group], "Select a layer inside it")

    def test_locked_layer(self):
        self.layer.set_lock_content(True)
        self.assert_refused(self.image, [self.layer], '"photo" are locked.*Lock pixels')

    def test_layer_deep_in_a_locked_group(self):
        group = self.add_group()
        layer = add_layer(self.image, NOISY, self.add_group(group))
        group.set_lock_content(True)
        self.assert_refused(self.image, [layer], '"album" are locked')

    def test_mask_of_a_locked_layer(self):
        mask = self.layer.create_mask(Gimp.AddMaskType.COPY)
        self.layer.add_mask(mask)
        self.layer.set_lock_content(True)
        self.assert_refused(self.image, [mask], '"photo" are locked')

    @unittest.skipUnless(hasattr(Gimp, "LinkLayer"), "link layers came with GIMP 3.2")
    def test_link_layer(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        file = Gio.File.new_for_path(f"{folder}/linked.png")
        Gimp.file_save(Gimp.RunMode.NONINTERACTIVE, self.image, file)
        link = Gimp.LinkLayer.new(self.image, file)
        self.image.insert_layer(link, None, 0)
        self.assert_refused(self.image, [link], "linked file.*Rasterize")
        self.assertFalse(link.is_rasterized())
        link.rasterize()
        self.assertGreater(self.denoise(link)["luminance-noise"], 15)

    def test_misspelt_device(self):
        self.assert_refused(self.image, [self.layer], "auto, cpu, cuda", device="gpu")

    def test_named_card_that_is_not_there(self):
        self.assert_refused(self.image, [self.layer], "CUDA|NVIDIA|card", device="cuda:999")
