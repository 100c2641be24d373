"""`new-layer` from a script."""

import numpy as np
from harness import FilterTest, Gimp, add_layer, read
from operation.filters import add_filter, canvas
from pictures import add_noise, scene

NOISY = add_noise(scene(96, 64), 12)


class NewLayer(FilterTest):
    def test_is_a_denoised_copy_just_above_its_source(self):
        image = self.new_image(128, 96, precision=Gimp.Precision.U16_NON_LINEAR)
        group = Gimp.GroupLayer.new(image, "group")
        image.insert_layer(group, None, 0)
        source, top = add_layer(image, NOISY, group), add_layer(image, NOISY[:8, :8], group)
        source.set_offsets(-10, 20)
        source.add_mask(source.create_mask(Gimp.AddMaskType.COPY))
        add_filter(source, "gegl:invert-gamma")
        image.select_ellipse(Gimp.ChannelOps.REPLACE, 10, 30, 50, 40)
        twin = image.duplicate()
        self.addCleanup(twin.delete)
        changed = twin.get_layers()[0].get_children()[1]
        self.denoise(changed)
        before, selection = read(source), read(image.get_selection())

        self.denoise(source, new_layer=True)
        first, result, last = group.get_children()
        self.assertEqual([first, last], [top, source])
        self.assertEqual(image.get_selected_layers(), [result])
        self.assertEqual(result.get_name(), "photo denoised")
        np.testing.assert_array_equal(read(source), before)
        np.testing.assert_array_equal(read(image.get_selection()), selection)
        np.testing.assert_array_equal(read(result), read(changed))
        source.set_visible(False)
        np.testing.assert_array_equal(canvas(image), canvas(twin))

    def test_a_failure_adds_nothing(self):
        layer = self.new_layer(NOISY)
        image, mask = layer.get_image(), layer.create_mask(Gimp.AddMaskType.COPY)
        layer.add_mask(mask)
        self.assert_refused(image, [mask], "mask or a channel", new_layer=True)
        self.assert_refused(image, [layer], "cannot be used", new_layer=True, profile_data="x")
        self.assert_refused(image, [layer], "new-layer", new_layer=True, keep_editable=True)
        self.assertEqual(image.get_layers(), [layer])
