"""Checks that the Linux programs given have Vulkan, and need no newer system than we promise.

Usage: check_symbols.py PROGRAM...
"""

import re
import subprocess
import sys
from pathlib import Path

OLDEST_GLIB = (2, 70)
OLDEST_GLIBC = (2, 35)


def list_newer_glib_symbols():
    """Debian records the version that each symbol came with."""
    package = "libglib2.0-0t64:" + subprocess.getoutput("dpkg --print-architecture")
    listing = subprocess.check_output(
        ["dpkg-query", "--control-show", package, "symbols"], text=True
    )
    symbols = re.findall(r"^ (\w+)@Base (\d+)\.(\d+)", listing, re.MULTILINE)
    newer = {name for name, major, minor in symbols if (int(major), int(minor)) > OLDEST_GLIB}
    assert "g_string_free_and_steal" in newer and "g_free" not in newer
    return newer


def main(programs):
    newer, faults = list_newer_glib_symbols(), []
    for program in programs:
        imports = subprocess.check_output(["nm", "-Duj", program], text=True).split()
        assert "g_free" in imports
        if b"vkGetInstanceProcAddr" not in Path(program).read_bytes():
            faults.append(f"{program} was built without Vulkan")
        for symbol in imports:
            glibc = re.search(r"@GLIBC_(\d+)\.(\d+)", symbol)
            if symbol in newer or (glibc and tuple(map(int, glibc.groups())) > OLDEST_GLIBC):
                faults.append(f"{program} imports {symbol}")
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
