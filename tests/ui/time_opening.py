"""A benchmark: from the call on a 24 MP layer to the dialog's window on the screen.

tests/gimp/launch.py BUILD window ui.time_opening
"""

import sys
import time

import numpy as np
from pictures import add_noise, scene
from ui.driver import TITLE, Dialog, DialogTest, find_window, start_call, start_window_manager

setUpModule = start_window_manager
RUNS = 7


class Opening(DialogTest):
    def test_time(self):
        layer = self.new_layer(np.tile(add_noise(scene(1000, 1000), 10), (4, 6, 1)))
        seconds = []
        for _ in range(RUNS):
            start = time.monotonic()
            self.call_in_progress = start_call(layer)
            while not find_window(TITLE):
                self.assertFalse(self.call_in_progress.done())
                time.sleep(0.01)
            seconds.append(round(time.monotonic() - start, 2))
            self.finish(Dialog(), "Escape")
        print(f"Opening: median {np.median(seconds)} s of {seconds}", file=sys.stderr, flush=True)
