"""Drives GIMP's real interface from the keyboard, as a user would."""

import os
import subprocess
import time

import numpy as np
from harness import FilterTest, Gimp, read
from pictures import add_noise, gain_db, scene

TITLE = "Stillgrain Denoise"
PATIENCE_SECONDS = 120


def wait_for(what, probe):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.2)
    return result


def xdotool(*words):
    return subprocess.run(["xdotool", *words], capture_output=True, text=True, check=False).stdout


def find_window(title):
    return xdotool("search", "--onlyvisible", "--name", title).split()


def press(title, *keys):
    window = wait_for(f"the window {title}", lambda: find_window(title))[0]
    xdotool("windowactivate", "--sync", window)
    for key in keys:
        time.sleep(0.7)  # GTK drops keys while a menu is still opening
        xdotool("key", key)


def screenshot(name):
    """Saves the screen if STILLGRAIN_SCREENSHOTS names a folder."""
    if folder := os.environ.get("STILLGRAIN_SCREENSHOTS"):
        time.sleep(1)
        subprocess.run(["import", "-window", "root", f"{folder}/{name}.png"], check=True)


class Dialog(FilterTest):
    def test_cancel_then_ok_then_undo(self):
        window_manager = self.enterContext(subprocess.Popen(["openbox"]))
        self.addCleanup(window_manager.terminate)
        clean = scene(600, 400)
        layer = self.new_layer(add_noise(clean, 20))
        image, before = layer.get_image(), read(layer)
        display = Gimp.Display.new(image)
        self.addCleanup(display.delete)
        self.addCleanup(image.clean_all)
        image.clean_all()

        def open_dialog():
            press("600x400", "alt+r", "h", "t")

        open_dialog()
        press(TITLE, "alt+a")
        screenshot("advanced")
        press(TITLE, "alt+c")
        wait_for("the dialog to close", lambda: not find_window(TITLE))
        self.assertFalse(image.is_dirty())
        np.testing.assert_array_equal(read(layer), before)

        open_dialog()
        press(TITLE)
        screenshot("dialog")
        press(TITLE, "alt+o")
        wait_for("the result", image.is_dirty)
        screenshot("result")
        self.assertGreater(gain_db(clean, before, read(layer)), 4)

        press("600x400", "ctrl+z")
        wait_for("one undo to clean the image", lambda: not image.is_dirty())
        np.testing.assert_array_equal(read(layer), before)
