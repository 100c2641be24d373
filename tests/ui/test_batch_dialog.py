"""A batch from GIMP's menu, worked with keys."""

import os
import time

from batch.files import FolderTest
from ui.driver import (
    activate,
    find_window,
    screenshot,
    start_window_manager,
    wait_for,
    xdotool,
)


def setUpModule():
    start_window_manager()


def press(*keys):
    for key in keys:
        time.sleep(0.7)  # GTK drops keys while a menu or a window is still opening
        xdotool("key", key)


def type_text(text):
    time.sleep(0.7)
    xdotool("type", "--delay", 20, "--", text)


class BatchDialog(FolderTest):
    def open_from_menu(self):
        """With no image open."""
        activate("GNU Image Manipulation Program")
        press("alt+r", "h", "b")
        return activate("Stillgrain Batch")

    def close_summary(self, title):
        screenshot(title, activate(title))
        press("alt+c")
        wait_for("the summary to close", lambda: not find_window(title))

    def test_a_folder_is_chosen_stopped_and_resumed(self):
        photos = self.add_photos(12)
        (self.photos / "cut.jpg").write_bytes(photos[0].read_bytes()[:3000])
        dialog = self.open_from_menu()
        press("alt+a")
        activate("Folder to Denoise")
        press("ctrl+l")
        type_text(str(self.photos))
        press("Return")
        wait_for("the chooser to close", lambda: not find_window("Folder to Denoise"))
        activate("Stillgrain Batch")
        press("alt+w")
        type_text(str(self.clean))
        screenshot("batch", dialog)
        press("alt+o")

        window = activate("Denoising Files")
        wait_for("the first output", (self.clean / photos[0].name).exists)
        screenshot("batch-progress", window)
        xdotool("key", "alt+s")
        self.close_summary("Batch Incomplete")
        self.assertIn(len(os.listdir(self.clean)), range(1, len(photos)))

        # The dialog remembers both folders.
        (self.photos / "cut.jpg").unlink()
        self.open_from_menu()
        press("alt+o")
        self.close_summary("Batch Done")
        self.assertEqual(sorted(os.listdir(self.clean)), [photo.name for photo in photos])
        self.assert_denoised(photos[-1], self.clean / photos[-1].name)
