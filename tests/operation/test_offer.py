"""A GIMP that has the plug-in's folder, as from the release archive, but not the operation."""

import subprocess
from pathlib import Path

from pictures import add_noise, scene
from ui.driver import DialogTest, screenshot, start_window_manager, wait_for

INSTALLED = Path.home() / ".local/share/gegl-0.4/plug-ins/stillgrain/stillgrain-denoise.so"
KEEP_EDITABLE = """
(let* ((image (car (gimp-image-new 8 8 RGB)))
       (layer (car (gimp-layer-new image "photo" 8 8 RGB-IMAGE 100 LAYER-MODE-NORMAL))))
  (gimp-image-insert-layer image layer 0 0)
  (plug-in-stillgrain #:run-mode RUN-NONINTERACTIVE #:image image #:drawables (vector layer)
                      #:keep-editable TRUE))
"""


def setUpModule():
    start_window_manager()


class Offer(DialogTest):
    def test_install_then_restart(self):
        layer = self.new_layer(add_noise(scene(200, 150), 15))

        def assert_reason(pattern):
            self.assert_refused(layer.get_image(), [layer], pattern, keep_editable=True)

        assert_reason("not installed yet")
        INSTALLED.parent.mkdir()
        INSTALLED.write_bytes(b"an earlier release's")
        assert_reason("another version")

        dialog = self.open(layer)
        screenshot("offer", dialog.window)
        dialog.press("alt+e")
        wait_for("the copy", lambda: INSTALLED.stat().st_size > 1000)
        screenshot("offer-taken", dialog.window)
        self.finish(dialog, "Escape")
        assert_reason("Restart GIMP to use it")

        batch = ["--batch-interpreter=plug-in-script-fu-eval", "--batch", KEEP_EDITABLE, "--quit"]
        subprocess.run(["gimp-console", "-idf", *batch], check=True)
