"""Runs of the command in the background."""

import os
import signal
import subprocess
import time
from contextlib import suppress

from batch.files import FolderTest
from sessions import processes_of

PATIENCE_SECONDS = 300


class RunTest(FolderTest):
    """Watches and disturbs the command while it runs."""

    def start(self, *arguments, output="clean", launcher=(), **variables):
        """In a session of its own, which GIMP and its plug-ins inherit."""
        run = subprocess.Popen(
            [*launcher, *self.command("photos", output, *arguments)],
            cwd=self.folder,
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.enterContext(run)
        self.addCleanup(self.kill, run, "")
        return run

    def kill(self, run, prefix):
        for process, (name, _) in processes_of(run.pid).items():
            with suppress(ProcessLookupError):
                if name.startswith(prefix):
                    os.kill(process, signal.SIGKILL)

    def wait_for(self, probe):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not probe():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.002)

    def hidden(self, pattern=".*"):
        """The run may delete a folder while we read it."""
        with suppress(FileNotFoundError):
            return set(self.clean.glob(pattern))
        return set()
