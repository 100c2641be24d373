"""Works GIMP's real interface with keys and pointer, and reads the screen. Runs inside GIMP."""

import os
import shutil
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from harness import FILTER, FilterTest, Gegl, Gimp, procedure
from pictures import add_noise, scene

IS_FULL = os.environ.get("STILLGRAIN_FULL") == "1"
PATIENCE_SECONDS = 90
PRESETS = Path.home() / ".config/stillgrain/presets"
LUMINANCE_NOISE = 3  # its place among the return values
POPOVER_SECONDS = 1  # no window of its own, so there is nothing to wait for
TITLE = "Stillgrain"  # is part of it in every language


def wait_for(what, probe):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := probe()):
        if time.monotonic() > deadline:
            screenshot("timeout")
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.05)
    return result


def xdotool(*words):
    command = ["xdotool", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def find_window(title):
    return next(iter(xdotool("search", "--onlyvisible", "--name", title).split()), None)


def activate(title):
    window = wait_for(f"the window {title}", lambda: find_window(title))
    xdotool("windowactivate", "--sync", window)
    return window


def press_in_gimp(image, *keys):
    activate(f"{image.get_width()}x{image.get_height()}")
    for key in keys:
        time.sleep(0.7)  # GTK drops keys while a menu is still opening
        xdotool("key", key)


def screenshot(name, window="root"):
    """Saves it if STILLGRAIN_SCREENSHOTS names a folder."""
    if folder := os.environ.get("STILLGRAIN_SCREENSHOTS"):
        subprocess.run(["import", "-window", window, f"{folder}/{name}.png"], check=True)


def uneven_photo(colors=3):
    """Larger than the preview, with noise of 5 on the left and of 25 on the right."""
    clean = scene(1000, 640, colors)
    return np.hstack([add_noise(clean[:, :500], 5), add_noise(clean[:, 500:], 25, seed=2)])


def as_shown(drawable):
    """In the 8-bit sRGB of a screen without a colour profile."""
    buffer = drawable.get_buffer()
    data = buffer.get(buffer.get_extent(), 1.0, "R'G'B' u8", Gegl.AbyssPolicy.NONE)
    shape = (drawable.get_height(), drawable.get_width(), 3)
    return np.frombuffer(data, np.uint8).reshape(shape).astype(int)


def locate(part, picture):
    """Where `part` lies in the larger `picture`, by phase correlation of their noise."""
    shape = picture.shape[:2]
    whole, piece = (np.fft.rfft2(a[..., 1] - a[..., 1].mean(), shape) for a in (picture, part))
    product = whole * piece.conj()
    y, x = np.unravel_index(np.fft.irfft2(product / (abs(product) + 1e-9), shape).argmax(), shape)
    return int(x), int(y)


class Dialog:
    """The open dialog. Its `patch` is a piece of the preview that nothing is drawn over."""

    PATCH_LEFT, PATCH_TOP, PATCH_WIDTH, PATCH_HEIGHT = 40, 110, 520, 330

    def __init__(self):
        self.window = activate(TITLE)

    def press(self, *keys):
        xdotool("key", "--delay", 100, *keys)

    def type(self, text):
        xdotool("type", "--delay", 20, "--", text)

    def enter(self, mnemonic, number):
        """Types into a slider."""
        self.press(mnemonic, "ctrl+a")
        self.type(number)
        self.press("Tab", mnemonic)

    def point(self, x, y):
        """Places count from the patch's corner."""
        xdotool("mousemove", "--window", self.window, self.PATCH_LEFT + x, self.PATCH_TOP + y)

    def click(self, x, y, button=1):
        self.point(x, y)
        xdotool("click", button)

    def drag(self, start, end):
        self.point(*start)
        xdotool("mousedown", 1)
        self.point((start[0] + end[0]) // 2, (start[1] + end[1]) // 2)
        self.point(*end)
        xdotool("mouseup", 1)

    def grab(self):
        data = subprocess.check_output(["import", "-window", self.window, "-depth", "8", "ppm:-"])
        _, size, _, pixels = data.split(b"\n", 3)
        width, height = map(int, size.split())
        return np.frombuffer(pixels, np.uint8).reshape(height, width, 3).astype(int)

    def patch(self):
        return self.crop(self.grab(), (self.PATCH_LEFT, self.PATCH_TOP))

    def crop(self, picture, corner):
        x, y = corner
        return picture[y : y + self.PATCH_HEIGHT, x : x + self.PATCH_WIDTH]

    def shows(self, expected, levels):
        patch = self.patch()
        return patch.shape == expected.shape and abs(patch - expected).max() <= levels

    def wait_until_it_shows(self, expected, levels=0):
        wait_for("the preview to show the expected pixels", lambda: self.shows(expected, levels))

    def find_shown(self, picture, levels=0):
        """The place in `picture` of the patch's corner, or False if that is not on view."""
        corner = locate(self.patch(), picture)
        return self.shows(self.crop(picture, corner), levels) and corner

    def find_corner(self, original, levels=0):
        """Holds Space, and returns the place in the layer of the patch's corner."""
        xdotool("keydown", "space")
        try:
            return wait_for("the original", lambda: self.find_shown(original, levels))
        finally:
            xdotool("keyup", "space")

    def save_preset(self, name, mnemonic="alt+p", flips_noise=False):
        self.press(mnemonic, "Tab", "space")
        time.sleep(POPOVER_SECONDS)
        self.type(name)
        if flips_noise:
            self.press("Tab", "Tab", "space", "shift+Tab")
        self.press("Return")

    def close(self, key):
        self.press(key)
        wait_for("the dialog to close", lambda: not find_window(TITLE))


def start_window_manager():
    """For a module's setUpModule."""
    process = unittest.enterModuleContext(subprocess.Popen(["openbox"]))
    unittest.addModuleCleanup(process.terminate)


def start_call(layer, run_mode=Gimp.RunMode.INTERACTIVE, name=FILTER):
    """Returns the future of the return values. Leave libgimp alone until that is done."""
    config = procedure(name).create_config()
    config.set_property("run-mode", run_mode)
    config.set_property("image", layer.get_image())
    config.set_core_object_array("drawables", [layer])
    return ThreadPoolExecutor().submit(procedure(name).run, config)


class DialogTest(FilterTest):
    def setUp(self):
        """Forgets the last test's settings."""
        shutil.rmtree(Path(Gimp.directory(), "plug-in-settings"), ignore_errors=True)
        self.call_in_progress = None

    def tearDown(self):
        """After a failure, frees GIMP for the next test."""
        wait_for(
            "Escape to close the dialog", lambda: not find_window(TITLE) or xdotool("key", "Escape")
        )
        if self.call_in_progress:
            self.call_in_progress.result(PATIENCE_SECONDS)

    def open_from_menu(self, image):
        press_in_gimp(image, "alt+r", "h", "t")
        return Dialog()

    def open(self, layer, run_mode=Gimp.RunMode.INTERACTIVE):
        self.call_in_progress = start_call(layer, run_mode, self.procedure_name)
        return Dialog()

    def finish(self, dialog, key="Return"):
        """Closes a dialog of open(), and returns the status and the return values."""
        dialog.close(key)
        values = self.call_in_progress.result(PATIENCE_SECONDS)
        return [values.index(i) for i in range(values.length())]

    def repeat(self, layer):
        """As Filters > Repeat. Returns the luminance noise."""
        return start_call(layer, Gimp.RunMode.WITH_LAST_VALS).result().index(LUMINANCE_NOISE)

    def show(self, image):
        display = Gimp.Display.new(image)
        self.addCleanup(display.delete)
        self.addCleanup(image.clean_all)
        image.clean_all()

    def expect(self, layer, **settings):
        """How the layer would look after the filter, which runs on a copy of its image."""
        copy = layer.get_image().duplicate()
        self.addCleanup(copy.delete)
        self.denoise(copy.get_layers()[0], **settings)
        return as_shown(copy.get_layers()[0])
