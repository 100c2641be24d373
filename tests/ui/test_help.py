"""Help, and the advice below the preview."""

import re
from pathlib import Path

import numpy as np
from gi.repository import Gio
from harness import Gimp
from pictures import add_noise, scene
from ui.driver import DialogTest, start_window_manager, wait_for

setUpModule = start_window_manager
ADVICE = np.s_[-70:-60, 12:400]
OPENED = Path.home() / "opened"


def install_browser():
    """It only notes what it was asked to show."""
    script = Path.home() / "browser"
    script.write_text(f'#!/bin/sh\necho "$1" > {OPENED}\n')
    script.chmod(0o755)
    browser = Gio.AppInfo.create_from_commandline(
        str(script), "Browser", Gio.AppInfoCreateFlags.NONE
    )
    browser.set_as_default_for_type("text/html")


class Help(DialogTest):
    def test_manual_opens_and_advice_goes_for_good(self):
        install_browser()
        layer = self.new_layer(add_noise(scene(96, 64), 12))
        dialog = self.open(layer)
        dialog.press("alt+h")
        path = Path(wait_for("the browser", lambda: OPENED.exists() and OPENED.read_text()).strip())
        self.assertEqual(path, Path(Gimp.directory(), "plug-ins/stillgrain/manual.html"))
        manual = path.read_text()
        targets = set(re.findall(r'(?:href|src)="(?!https:|data:image/)#?([^"]*)"', manual))
        self.assertIn("dialog", targets)
        self.assertLessEqual(targets, set(re.findall(r' id="([^"]*)"', manual)))

        def advice_ink():
            strip = dialog.grab()[ADVICE]
            return (strip != strip[0, 0]).any(axis=2).sum()

        dialog.press("alt+a", "alt+d", "Down")  # the CPU, also where there is a card
        wait_for("the advice", advice_ink)
        dialog.click(0, 0)
        dialog.press("Tab", "space")
        wait_for("the advice to go", lambda: not advice_ink())
        self.finish(dialog, "alt+o")
        self.assertTrue(Gimp.get_parasite("stillgrain-no-card-advice").is_persistent())
