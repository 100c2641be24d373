"""Runs the examples of the README and the manual as they stand there."""

import re

from batch.files import contents, only_if_full
from command.examples import ExampleTest, example_with, find_examples, use_two_cards

OPENINGS = {
    "scheme": """(define image (car (gimp-file-load RUN-NONINTERACTIVE "photo.png")))
                 (define layer (vector-ref (car (gimp-image-get-layers image)) 0))
                 (gimp-image-clean-all image)\n""",
    "python": "image = Gimp.file_load(1, Gio.File.new_for_path('photo.png'))\n"
    "layer = image.get_layers()[0]\nimage.clean_all()\n",
}
# So that a change to the image counts as an effect.
CLOSINGS = {
    "scheme": """(if (= (car (gimp-image-is-dirty image)) TRUE)
                     (gimp-file-save RUN-NONINTERACTIVE image "changed.xcf"))""",
    "python": "if image.is_dirty(): open('changed.xcf', 'w').close()",
}
INTERPRETERS = {"scheme": "plug-in-script-fu-eval", "python": "python-fu-eval"}
setUpModule = use_two_cards


class Manual(ExampleTest):
    def run_example(self, example):
        language = example.language
        if language == "sh":
            command = ["bash", "-e", "-o", "pipefail", "-c", example.text]
        else:
            program = OPENINGS[language] + example.text + CLOSINGS[language]
            batch = ["--batch-interpreter", INTERPRETERS[language], "--batch", program]
            command = ["gimp-console", "-idf", *batch, "--quit"]
        result = self.run_program(command, PATH=self.path)
        self.assertEqual(result.returncode, 0, result.stderr)
        # Which is all that Script-Fu says of a misspelt choice.
        self.assertNotRegex(result.stderr, "CRITICAL.*(Choice|choice)")
        return result.stdout

    def test_every_example_runs_and_has_an_effect(self):
        examples = [example for example in find_examples() if "parallel " not in example.text]
        self.assertEqual({example.language for example in examples}, {"sh", "scheme", "python"})
        for example in examples:
            with self.subTest(example=example.place):
                self.setUp()
                before = contents(self.folder)
                output = self.run_example(example)
                is_answered = example.language == "sh" and "gimp-console" not in example.text
                self.assertTrue(contents(self.folder) != before or (is_answered and output))

    @only_if_full
    def test_gnu_parallel_gives_each_file_to_one_card(self):
        self.pictures = self.add_photos(8)
        output = self.run_example(example_with("parallel "))
        self.assert_all_denoised()
        done = re.findall(r"^(\d)\tphotos/(\S+) -> ", output, re.M)
        self.assertEqual(sorted(name for _, name in done), [photo.name for photo in self.pictures])
        self.assertEqual({card for card, _ in done}, {"0", "1"})
        self.assertEqual(output.count("Device: Stand-in card"), 2)
