"""plug-in-stillgrain-stack from a script."""

import numpy as np
from harness import U8, FilterTest, Gimp, add_layer, read, run_script_fu
from pictures import add_alpha, add_noise, burst, gain_db, landscape

SIZE = (144, 112)
CLEAN = landscape(*SIZE)
FRAMES = burst(*SIZE, 4)


class StackTest(FilterTest):
    procedure_name = "plug-in-stillgrain-stack"

    def new_stack(self, frames=FRAMES, precision=U8):
        """The layers, named 1, 2 and so on from the top."""
        height, width, channels = frames[0].shape
        image = self.new_image(width, height, 3 if channels > 2 else 1, precision)
        layers = [add_layer(image, frame) for frame in frames[::-1]][::-1]
        for number, layer in enumerate(layers, 1):
            layer.set_name(str(number))
        return image, layers

    def merge(self, layers, **settings):
        return self.succeed(self.procedure_name, layers, settings)


class Stack(StackTest):
    def test_adds_one_layer_above_the_frames(self):
        image, layers = self.new_stack()
        title = add_layer(image, CLEAN[:9, :9])
        layers[0].set_offsets(5, -3)
        image.select_rectangle(Gimp.ChannelOps.REPLACE, 10, 10, 20, 20)
        before = [read(layer) for layer in layers]
        values = self.merge(layers, reference=1)
        result = values["layer"]
        self.assertEqual(image.get_layers(), [title, result, *layers])
        self.assertEqual((values["reference"], values["left-out"]), (1, ""))
        self.assertEqual((result.get_name(), result.get_offsets()[1:]), ("1 merged", (5, -3)))
        self.assertGreater(gain_db(CLEAN, self.denoised(FRAMES[0]), read(result)), 2.5)
        np.testing.assert_array_equal([read(layer) for layer in layers], before)

    def test_one_layer_stands_for_all_visible_ones(self):
        image, layers = self.new_stack()
        expected = read(self.merge(layers[:3], reference=2)["layer"])
        group = Gimp.GroupLayer.new(image, "group")
        image.insert_layer(group, None, 3)
        image.reorder_item(layers[2], group, 0)
        layers[3].set_visible(False)
        np.testing.assert_array_equal(read(self.merge(layers[3:], reference=2)["layer"]), expected)
        chosen = [*layers[:2], group]
        np.testing.assert_array_equal(read(self.merge(chosen, reference=2)["layer"]), expected)

    def test_the_reference_counts_in_the_given_order(self):
        _, layers = self.new_stack()
        result = self.merge(layers[::-1], reference=1)["layer"]
        self.assertEqual(result.get_name(), "4 merged")
        self.assertGreater(gain_db(landscape(*SIZE, (3.9, -2.1)), FRAMES[3], read(result)), 10)

    def test_precisions_keep_the_reference_alpha(self):
        kinds = [("U16_NON_LINEAR", 1), ("HALF_LINEAR", 3), ("U8_LINEAR", 3), ("DOUBLE_LINEAR", 1)]
        for name, colors in kinds:
            with self.subTest(name):
                frames = [
                    add_alpha(FRAMES[0][..., :colors]),
                    *(f[..., :colors] for f in FRAMES[1:]),
                ]
                _, layers = self.new_stack(frames, getattr(Gimp.Precision, name))
                result = read(self.merge(layers, reference=1, quality="fast")["layer"])
                np.testing.assert_array_equal(result[..., -1], read(layers[0])[..., -1])
                gain = gain_db(CLEAN[..., :colors], frames[0][..., :-1], result[..., :-1])
                self.assertGreater(gain, 9)

    def test_frames_that_are_left_out_are_named(self):
        other = add_noise(landscape(*SIZE, seed=5), 12)
        _, layers = self.new_stack([*FRAMES[:3], other, FRAMES[1]])
        lines = self.merge(layers, reference=1)["left-out"].splitlines()
        self.assertEqual(len(lines), 2)
        self.assertRegex(lines[0], '"4" is left out.*cannot be aligned')
        self.assertRegex(lines[1], '"5" is left out.*copy of "2"')

    def test_script_fu(self):
        image, layers = self.new_stack()
        expected = read(self.merge(layers, method="bm3d", grain=30.0)["layer"])
        script = f"""(plug-in-stillgrain-stack #:run-mode RUN-NONINTERACTIVE
            #:image {image.get_id()} #:drawables (vector {layers[0].get_id()})
            #:method "bm3d" #:grain 30)"""
        self.assertEqual(run_script_fu(script), Gimp.PDBStatusType.SUCCESS)
        self.assertEqual(len(image.get_layers()), 6)
        np.testing.assert_array_equal(read(image.get_layers()[1]), expected)

    def test_refusals(self):
        image, layers = self.new_stack(FRAMES[:2])
        mask = layers[0].create_mask(Gimp.AddMaskType.COPY)
        layers[0].add_mask(mask)
        self.assert_refused(image, layers, "frame 3 of 2", reference=3)
        self.assert_refused(image, [mask, layers[1]], "no masks or channels")
        self.assert_refused(image, layers, "cannot be used", profile_data="x")
        self.assert_refused(image, layers, "not a device", device="x")
        small = add_layer(image, CLEAN[:9, :8])
        self.assert_refused(image, [layers[0], small], '"photo" has 8 x 9 pixels, and "1" has 144')
        for layer in small, layers[1]:
            layer.set_visible(False)
        self.assert_refused(image, layers[:1], "at least two frames")
        self.assertEqual(len(image.get_layers()), 3)
        image.convert_indexed(0, Gimp.ConvertPaletteType.MONO, 2, False, False, "")
        self.assert_refused(image, layers, "indexed")
        image, layers = self.new_stack([CLEAN[:4, :4]] * 65)
        self.assert_refused(image, layers[:1], "from 2 to 64 frames.*not 65")
