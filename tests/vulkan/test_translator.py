"""The stage checks prove what is translated. Here, what cannot be must stop the build."""

import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "vulkan/translator"))

from tokens import TranslationError
from translate import Translator

HEADER = """typedef struct {{ int x, y; }} SgCommand;
SG_INLINE float sg_try(uint8_t *memory, const float *values, int n)
{{
    float own[4] = {{0}};
    {}
    return own[0];
}}
"""


def translate(statement):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "try.h").write_text(HEADER.format(statement))
        return Translator(Path(folder), "try.h").translate_for("sg_try")


class Translation(unittest.TestCase):
    def test_refusals_name_the_line(self):
        for statement in [
            "do n--; while (n > 0);",
            "SgCommand command = {.y = 1};",
            "n = values == values + 1;",
            "own[0] = *values++ + 1;",
            "own[0] = (float)(own[1] / 3.0);",
            "own[0] = erff(own[1]);",
            "values = own;",
            "long count = n;",
        ]:
            with self.subTest(statement), self.assertRaisesRegex(TranslationError, r"\Atry.h:5: "):
                translate(statement)

    def test_a_pointer_into_an_array_keeps_its_place(self):
        glsl = translate("float *place = own + n; n = 0; *place = 1;")
        self.assertRegex(glsl, r"(?s)int place_index = .*n_.*n_ = 0.*own_\[place_index\] =")


if __name__ == "__main__":
    unittest.main()
