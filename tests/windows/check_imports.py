"""Checks that GIMP for Windows, or Windows itself, has every DLL and symbol that we import.

Usage: check_imports.py STAGED WHEEL_DLLS SOURCES...

STAGED is the plug-in's folder. Each of SOURCES is a folder with the .def files of one release of
GIMP and of its GEGL.
"""

import re
import sys
from pathlib import Path

from check_symbols import list_newer_glib_symbols
from libraries import DLLS, TOOLS, read_exports, run

PROGRAMS = {
    "stillgrain.exe",
    "stillgrain-denoise.dll",
    "bin/stillgrain.exe",
    "bin/libstillgrain.dll",
}
# GIMP hands its pipes to the plug-in as descriptors of this C runtime, so no other may appear.
OF_WINDOWS = re.compile(r"(advapi32|kernel32|shell32|user32|api-ms-win-crt-\w+-l1-1-0)\.dll", re.I)
DEFINITIONS = {"libgegl-0.4-0.dll": "gegl-generic.def"} | {
    dll: dll[3:].replace("-3.0-0.dll", ".def") for dll in DLLS if dll.startswith("libgimp")
}


def read_imports(program):
    imports = {}
    for table in run(TOOLS + "objdump", "-p", program).split("DLL Name: ")[1:]:
        dll, _, *lines = table.partition("\n\n")[0].splitlines()
        imports.setdefault(dll, set()).update(line.split()[-1] for line in lines)
    return imports


def list_exports(wheel_dlls, sources):
    newer = list_newer_glib_symbols()
    exports = {dll: read_exports(dll, wheel_dlls).keys() - newer for dll in DLLS}
    for dll, name in DEFINITIONS.items():
        files = list(sources.rglob(name))
        # Before GEGL had such a file, its DLL exported all that Linux's library does.
        if files or dll.startswith("libgimp"):
            exports[dll] = {word for file in files for word in file.read_text().split()}
    return exports


def list_faults(imports, exports):
    for dll, symbols in imports.items():
        if dll in exports:
            yield from (f"{symbol} from {dll}" for symbol in sorted(symbols - exports[dll]))
        elif not OF_WINDOWS.fullmatch(dll):
            yield dll


def main(staged, wheel_dlls, *releases):
    files = [file for file in staged.rglob("*") if file.suffix in {".exe", ".dll"}]
    imports = {file.relative_to(staged).as_posix(): read_imports(file) for file in files}
    faults = [f"{name} is missing, or is not ours" for name in sorted(PROGRAMS ^ imports.keys())]
    if "gimp_main" not in imports["stillgrain.exe"]["libgimp-3.0-0.dll"]:
        faults.append("the imports were not read")
    faults += [
        f"the launcher needs {dll}" for dll in list_faults(imports["bin/stillgrain.exe"], {})
    ]
    for sources in releases:
        exports = list_exports(wheel_dlls, sources)
        for name, wanted in imports.items():
            faults += [
                f"{name} imports {fault}, which the GIMP of {sources.name} lacks"
                for fault in list_faults(wanted, exports)
            ]
    pairs = {
        (dll, s)
        for wanted in imports.values()
        for dll in wanted
        if dll in DLLS
        for s in wanted[dll]
    }
    print(f"{len(pairs)} symbols from {len({dll for dll, _ in pairs})} of GIMP's DLLs")
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
