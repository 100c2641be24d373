"""GIMP with the operation of lost-card.c, whose card is lost in the middle of a redraw."""

from operation.filters import Log, OperationTest, add_filter, canvas
from pictures import add_noise, scene

SETTINGS = {"method": "bm3d", "quality": "fast", "sigma": 15.0}


class LostCard(OperationTest):
    def test_one_message_and_the_whole_picture(self):
        noisy = add_noise(scene(4200, 8), 15)
        layer, log = self.new_layer(noisy), Log()
        add_filter(layer, device="cuda", **SETTINGS)
        self.assert_within_a_level(
            canvas(layer.get_image()), self.denoised(noisy, device="cpu", **SETTINGS)
        )
        self.assertRegex(log.text(), r"(?s)on Stand-in card.*on CPU")
        self.assertEqual(log.text().count("uses the CPU instead"), 1)
