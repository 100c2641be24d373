"""Runs test modules against the plug-in in a fresh GIMP profile, and prints TAP.

Usage: launch.py PLUG_IN COMMAND console|window|outside MODULE...

`console` and `window` run them inside GIMP, without and with its interface. `outside` runs them
in this process, for tests that start GIMP themselves.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import tap

HERE = Path(__file__).resolve().parent
BATCH = """
import os, sys
sys.path.insert(0, os.environ["SG_TEST_FOLDER"])
import tap
with open(os.environ["SG_TEST_TAP"], "w", buffering=1) as stream:
    tap.run(os.environ["SG_TEST_MODULES"].split(), stream)
"""
GIMP = {
    "console": ["gimp-console", "--no-interface", "--no-data"],
    "window": [
        *["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1400x1000x24 -noreset"],
        *["dbus-run-session", "gimp", "--new-instance", "--no-splash", "--console-messages"],
    ],
}


def make_profile(profile, plug_in):
    folder = profile / "plug-ins" / "stillgrain"
    folder.mkdir(parents=True)
    (folder / "stillgrain").symlink_to(plug_in)
    # The welcome dialog shows unless the profile names the running version.
    version = subprocess.check_output(["gimp-console", "--version"], text=True).split()[-1]
    (profile / "gimprc").write_text(
        f'(config-version "{version}")\n(show-welcome-dialog no)\n(check-updates no)\n'
    )


def main():
    plug_in, command, place, *modules = sys.argv[1:]
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("WAYLAND_DISPLAY", None)
        os.environ.update(HOME=home, GIMP3_DIRECTORY=f"{home}/profile", LANGUAGE="C")
        make_profile(Path(home, "profile"), Path(plug_in).resolve())
        if place == "outside":
            os.environ["SG_TEST_COMMAND"] = str(Path(command).resolve())
            tap.run(modules, sys.stdout)
            return 0

        results = Path(home, "results.tap")
        results.touch()
        os.environ.update(
            NO_AT_BRIDGE="1",
            SG_TEST_FOLDER=str(HERE),
            SG_TEST_MODULES=" ".join(modules),
            SG_TEST_TAP=str(results),
        )
        batch = ["--no-fonts", "--batch-interpreter=python-fu-eval", "--batch", BATCH, "--quit"]
        gimp = subprocess.run([*GIMP[place], *batch], stdout=sys.stderr, check=False)
        print(results.read_text(), end="")
        return gimp.returncode


if __name__ == "__main__":
    sys.exit(main())
