"""The DLLs of GIMP for Windows that Stillgrain may import, and what they export.

GIMP is built with MSYS2, so each name is the one that meson or libtool gives there.
"""

import re
import subprocess
from pathlib import Path

TOOLS = "x86_64-w64-mingw32ucrt-"
LINUX_LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
GIMP_PARTS = ["", "base", "color", "config", "math", "module", "ui", "widgets"]

# Each with the name of another Windows build of that library, which GStreamer's wheel holds.
IN_WHEEL = {
    "libcairo-2.dll": "cairo-2.dll",
    "libgdk_pixbuf-2.0-0.dll": "gdk_pixbuf-2.0-0.dll",
    "libgio-2.0-0.dll": "gio-2.0-0.dll",
    "libglib-2.0-0.dll": "glib-2.0-0.dll",
    "libgmodule-2.0-0.dll": "gmodule-2.0-0.dll",
    "libgobject-2.0-0.dll": "gobject-2.0-0.dll",
    "libjson-glib-1.0-0.dll": "json-glib-1.0-0.dll",
    "libpango-1.0-0.dll": "pango-1.0-0.dll",
    "libpangocairo-1.0-0.dll": "pangocairo-1.0-0.dll",
    "zlib1.dll": "z-1.dll",
}
# No package has these for Windows, so Debian's build stands in for each.
FROM_LINUX = [
    "libatk-1.0-0.dll",
    "libbabl-0.1-0.dll",
    "libgdk-3-0.dll",
    "libgegl-0.4-0.dll",
    "libgtk-3-0.dll",
    *(f"libgimp{part}-3.0-0.dll" for part in GIMP_PARTS),
]
GETTEXT = "libintl-8.dll"
DLLS = [*IN_WHEEL, *FROM_LINUX, GETTEXT]
NOT_ON_WINDOWS = re.compile(
    r"_|gdk_(x11|wayland|broadway)_|gtk_(plug|socket|printer|print_job|\w+_unix_dialog)_"
)


def run(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def read_linux_exports(dll: str) -> dict[str, bool]:
    """Each symbol of the library's Linux build, and whether it is a function."""
    library = LINUX_LIBRARIES / dll.replace("-0.dll", ".so.0")
    lines = run("nm", "--dynamic", "--defined-only", "--format=posix", library).splitlines()
    return {
        name.partition("@")[0]: kind == "T"
        for name, kind, *_ in map(str.split, lines)
        if kind != "A" and not NOT_ON_WINDOWS.match(name)
    }


def read_dll_exports(path: Path) -> set[str]:
    table = run(TOOLS + "objdump", "-p", path).partition("[Ordinal/Name Pointer] Table")[2]
    return {line.split()[-1] for line in table.partition("\n\n")[0].splitlines() if "[" in line}


def read_exports(dll: str, wheel_dlls: Path) -> dict[str, bool]:
    """As read_linux_exports(). Headers for Windows mark what is data, so there it need not be."""
    if dll in IN_WHEEL:
        return dict.fromkeys(read_dll_exports(wheel_dlls / IN_WHEEL[dll]), True)
    if dll == GETTEXT:
        header = Path(__file__).with_name("libintl.h").read_text()
        return dict.fromkeys(re.findall(r"\blibintl_\w+", header), True)
    return read_linux_exports(dll)
