"""A batch from GIMP's menu, worked with keys."""

import os
import time

from batch.files import FolderTest, describe
from ui.driver import (
    activate,
    find_window,
    screenshot,
    start_window_manager,
    wait_for,
    xdotool,
)

OPENING_SECONDS = 20


def setUpModule():
    start_window_manager()


def press(*keys):
    for key in keys:
        time.sleep(0.7)  # GTK drops keys while a menu or a window is still opening
        xdotool("key", *key.split())


def type_text(text):
    time.sleep(0.7)
    xdotool("type", "--delay", 20, "--", text)


class BatchDialog(FolderTest):
    def open_from_menu(self):
        """With no image open. A GIMP that has only just shown its window may drop a key."""
        for _ in range(3):
            activate("GNU Image Manipulation Program")
            press("Escape Escape", "alt+r", "h", "b")
            deadline = time.monotonic() + OPENING_SECONDS
            while time.monotonic() < deadline:
                if find_window("Stillgrain Batch"):
                    return activate("Stillgrain Batch")
                time.sleep(0.1)
        self.fail("The menu did not open the dialog.")

    def close_summary(self, title):
        screenshot(title, activate(title))
        press("alt+c")
        wait_for("the summary to close", lambda: not find_window(title))

    def test_a_folder_is_chosen_stopped_and_resumed(self):
        photos = self.add_photos(12)
        clean = self.photos / "Denoised"
        results = [clean / f"{photo.stem}-clean.png" for photo in photos]
        (self.photos / "00 cut.jpg").write_bytes(photos[0].read_bytes()[:3000])
        dialog = self.open_from_menu()
        press("alt+o")  # There is nothing to start yet.
        screenshot("batch-empty", dialog)
        press("alt+a")
        activate("Folder to Denoise")
        press("ctrl+l")
        type_text(str(self.photos))
        press("Return")
        wait_for("the chooser to close", lambda: not find_window("Folder to Denoise"))
        activate("Stillgrain Batch")
        # The folder stays as it is suggested. After it come the suffix, the format and the depth.
        press("alt+w", "Tab Tab")
        type_text("-clean")
        press("Tab Tab Down Down")
        press("alt+o")  # A JPEG cannot have 16 bits.
        screenshot("batch-refusal", dialog)
        self.assertFalse(clean.exists())
        press("alt+t", "Down Down")
        time.sleep(1)
        screenshot("batch", dialog)
        press("alt+o")

        window = activate("Denoising Files")
        wait_for("the first output", results[0].exists)
        screenshot("batch-progress", window)
        xdotool("key", "alt+s")
        self.close_summary("Batch Incomplete")
        self.assertIn(len(os.listdir(clean)), range(1, len(photos)))

        # The dialog remembers all that.
        (self.photos / "00 cut.jpg").unlink()
        dialog = self.open_from_menu()
        time.sleep(1)
        screenshot("batch-again", dialog)
        press("alt+o")
        self.close_summary("Batch Done")
        self.assertEqual(sorted(clean.iterdir()), results)
        self.assert_denoised(photos[-1], results[-1])
        self.assertEqual(describe(results[-1], "%z"), "16")
