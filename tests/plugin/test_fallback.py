"""A driver that is there but unusable costs one warning, and never the result."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

# Large enough that `auto` wants a card, on the one core that GIMP gets.
PROGRAM = """
(let* ((image (car (gimp-image-new 700 600 RGB)))
       (layer (car (gimp-layer-new image "photo" 700 600 RGB-IMAGE 100 LAYER-MODE-NORMAL))))
  (gimp-image-insert-layer image layer 0 0)
  (gimp-message
   (string-append "Done on "
                  (car (plug-in-stillgrain #:run-mode RUN-NONINTERACTIVE #:image image
                                           #:drawables (vector layer) #:sigma 5 #:quality "best"
                                           #:device (getenv "SG_DEVICE")))))
  (gimp-image-delete image))
"""
COMPLAINT = "The NVIDIA driver is too old"


class Fallback(unittest.TestCase):
    def run_gimp(self, device):
        """With a driver that has none of CUDA's functions."""
        folder = self.enterContext(tempfile.TemporaryDirectory())
        driver = Path(folder, "libcuda.so.1")
        subprocess.run(["cc", "-shared", "-o", driver, "-x", "c", os.devnull], check=True)
        one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
        batch = ["--batch-interpreter=plug-in-script-fu-eval", "--batch", PROGRAM, "--quit"]
        variables = {"LD_LIBRARY_PATH": folder, "SG_DEVICE": device, "G_MESSAGES_DEBUG": "GLib"}
        return subprocess.run(
            [*one_core, "gimp-console", "-idf", *batch],
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    def test_auto_warns_once_and_takes_the_cpu(self):
        gimp = self.run_gimp("auto")
        self.assertEqual(gimp.returncode, 0, gimp.stdout)
        self.assertEqual(gimp.stdout.count(COMPLAINT), 1, gimp.stdout)
        self.assertIn("Done on CPU", gimp.stdout)
        # What GLib says of a change of the environment while the card's thread runs.
        self.assertNotIn("not thread-safe", gimp.stdout)

    def test_a_named_card_fails(self):
        gimp = self.run_gimp("cuda")
        self.assertNotEqual(gimp.returncode, 0)
        self.assertIn(COMPLAINT, gimp.stdout)
        self.assertNotIn("Done on CPU", gimp.stdout)
