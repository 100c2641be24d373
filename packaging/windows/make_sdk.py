"""Makes what a cross build for Windows needs: headers, import libraries and pkg-config files.

Usage: make_sdk.py WHEEL_DLLS GLIB_SOURCE SDK
"""

import shutil
import sys
import tempfile
from pathlib import Path

from libraries import DLLS, LINUX_LIBRARIES, TOOLS, read_exports, run

HERE = Path(__file__).resolve().parent
PACKAGES = [
    "gegl-0.4",
    "gimpui-3.0",
    "gio-2.0",
    "glib-2.0",
    "gmodule-no-export-2.0",
    "json-glib-1.0",
    "zlib",
]
# These lie among the C library's headers, which a cross build must not see.
LOOSE_HEADERS = ["gexiv2", "vk_video", "vulkan", "zconf.h", "zlib.h"]


def make_import_library(dll: str, exports: dict[str, bool], folder: Path) -> None:
    """By linking an empty DLL, which is a hundred times faster than dlltool."""
    with tempfile.TemporaryDirectory() as scratch:
        code, names = Path(scratch, "empty.s"), Path(scratch, "empty.def")
        code.write_text("".join(f".globl {name}\n{name}: ret\n" for name in sorted(exports)))
        lines = (name + ("" if is_function else " DATA") for name, is_function in exports.items())
        names.write_text("\n".join(["EXPORTS", *sorted(lines), ""]))
        library = f"-Wl,--out-implib={folder / dll}.a,--entry=0"
        run(TOOLS + "gcc", "-shared", "-nostdlib", code, names, library, "-o", Path(scratch, dll))


def make_headers(glib_source: Path, folder: Path) -> None:
    """Those that differ from Linux's."""
    for header in glib_source.glob("*/gwin32*.h"):
        (folder / header.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(header, folder / header.parent.name)
    (folder / "gdk").mkdir()
    (folder / "gdk/gdkconfig.h").write_text("#define GDK_WINDOWING_WIN32\n")
    shutil.copy(HERE / "libintl.h", folder)
    linux_config = LINUX_LIBRARIES / "glib-2.0/include/glibconfig.h"
    (folder / "glibconfig.h").write_text(run("sed", "-f", HERE / "glibconfig.sed", linux_config))
    for name in LOOSE_HEADERS:
        (folder / name).symlink_to(Path("/usr/include", name))


def describe_packages(sdk: Path) -> None:
    """Every package names all libraries, and the linker imports only those that are used."""
    headers = run("pkg-config", "--cflags-only-I", *PACKAGES).split()
    headers = [flag for flag in headers if "linux" not in flag and "unix" not in flag]
    libraries = [f"{sdk}/lib/{dll}.a" for dll in DLLS]
    (sdk / "pkgconfig").mkdir()
    for package in PACKAGES:
        (sdk / f"pkgconfig/{package}.pc").write_text(
            f"Name: {package}\nDescription: {package} for Windows\n"
            f"Version: {run('pkg-config', '--modversion', package)}"
            f"Cflags: -I{sdk}/include {' '.join(headers)}\nLibs: {' '.join(libraries)}\n"
        )


def make_sdk(wheel_dlls: Path, glib_source: Path, sdk: Path) -> None:
    make_headers(glib_source, sdk / "include")
    (sdk / "lib").mkdir()
    for dll in DLLS:
        make_import_library(dll, read_exports(dll, wheel_dlls), sdk / "lib")
    describe_packages(sdk)
    (sdk / "sdk.ini").write_text(
        f"[properties]\npkg_config_libdir = '{sdk}/pkgconfig'\n"
        f"[built-in options]\nc_args = ['-isystem', '{sdk}/include']\n"
    )


if __name__ == "__main__":
    make_sdk(*map(Path, sys.argv[1:]))
