"""Remakes the manual's pictures from LadyBird.jpg of Debian's mate-backgrounds.

STILLGRAIN_PHOTO=PHOTO tests/gimp/launch.py BUILD window ui.manual_pictures
"""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
from harness import METHODS, add_layer
from ui.driver import DialogTest, start_window_manager

setUpModule = start_window_manager
DOCS = Path(__file__).parents[2] / "docs"
SIZE = (1000, 800)
AROUND_THE_BEETLE = "{}x{}+1290+450".format(*SIZE)
JPEG = ["-strip", "-quality", "88", "-sampling-factor", "1x1"]
PREVIEW_SECONDS = 8


def load_photo(before=(), after=()):
    """The options come before and after the crop."""
    crop = ["-crop", AROUND_THE_BEETLE]
    command = ["magick", os.environ["STILLGRAIN_PHOTO"], *before, *crop, *after, "rgb:-"]
    return np.frombuffer(subprocess.check_output(command), np.uint8).reshape(*SIZE[::-1], 3) / 255


def add_camera_noise(picture, seed=1):
    """Shot and read noise in linear light, spread over neighbours as demosaicing does."""
    linear = picture**2.2
    noise = np.random.default_rng(seed).normal(size=picture.shape)
    for axis in 0, 1:
        noise = noise + 0.25 * (np.roll(noise, 1, axis) + np.roll(noise, -1, axis))
    noise *= np.sqrt(0.012 * linear + 0.00005) / noise.std()
    return (linear + noise).clip(0, 1) ** (1 / 2.2)


def save_panels(name, panels, crop, *options):
    """`panels` are pictures by their labels."""
    command = [
        "montage",
        "-font",
        "DejaVu-Sans",
        "-pointsize",
        "15",
        "-size",
        "{}x{}".format(*SIZE),
    ]
    for index, (label, picture) in enumerate(panels.items()):
        path = Path.home() / f"{index}.rgb"
        np.rint(255 * picture).astype(np.uint8).tofile(path)
        command += ["-depth", "8", "-label", label, f"{path}[{crop}]"]
    subprocess.run([*command, "+repage", *options, *JPEG, DOCS / name], check=True)


class Pictures(DialogTest):
    def test_crops(self):
        clean = load_photo()
        noisy = add_camera_noise(clean)
        results = {method: self.denoised(noisy, method=method) for method in METHODS}
        pair = {"Before": noisy, "After, with the defaults": results["adaptive"]}
        save_panels("before-after.jpg", pair, "420x300+300+240", "-geometry", "+2+2")

        def label(name, picture):
            return f"{name}, {-10 * np.log10(np.mean((picture - clean) ** 2)):.1f} dB"

        panels = {label(name, one): one for name, one in {"Noisy": noisy, **results}.items()}
        layout = ["-scale", "200%", "-tile", "3x2", "-geometry", "+2+2"]
        save_panels("methods.jpg", {"Clean": clean, **panels}, "150x130+470+350", *layout)

    def test_dialog(self):
        dialog = self.open(self.new_layer(add_camera_noise(load_photo())))
        dialog.press("alt+b")
        time.sleep(PREVIEW_SECONDS)
        subprocess.run(["import", "-window", dialog.window, *JPEG, DOCS / "dialog.jpg"], check=True)
        self.finish(dialog, "Escape")

    def test_stack(self):
        """Hand-held frames, of which one is shaken."""
        self.procedure_name = "plug-in-stillgrain-stack"
        image = self.new_image(*SIZE)
        for number in range(8, 0, -1):
            pose = (
                f"1790,850 1 {0.5 * np.sin(number)} {1790 + 9 * np.sin(2 * number)},{846 + number}"
            )
            shake = ["-motion-blur", "0x7+20"] if number == 5 else []
            frame = add_camera_noise(load_photo(["-distort", "SRT", pose], shake), number)
            add_layer(image, frame).set_name(f"IMG_{number:04}.jpg")
        dialog = self.open(image.get_layers()[0])
        dialog.press("alt+b")
        time.sleep(PREVIEW_SECONDS)
        subprocess.run(["import", "-window", dialog.window, *JPEG, DOCS / "stack.jpg"], check=True)
        self.finish(dialog, "Escape")
