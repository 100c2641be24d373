"""Puts a build's plug-in folder, as `meson install` lays it out, into the folder PLUG_INS.

Usage: stage.py BUILD PLUG_INS
"""

import filecmp
import json
import shutil
import sys
from pathlib import Path

NAME = "stillgrain"


def list_files(build: Path) -> dict[Path, Path]:
    """The built file for each path in the plug-in's folder."""
    installed = json.loads((build / "meson-info/intro-installed.json").read_text())
    places = {Path(place): Path(source) for source, place in installed.items()}
    folder = next(place.parent for place in places if place.parent.name == place.stem == NAME)
    return {
        place.relative_to(folder): source
        for place, source in places.items()
        if place.is_relative_to(folder) and place.suffix != ".a"
    }


def stage(build: Path, plug_ins: Path) -> None:
    """Each file is replaced in one step, so a GIMP that is running comes to no harm."""
    for path, source in list_files(build).items():
        target = plug_ins / NAME / path
        if target.is_symlink() or not target.exists() or not filecmp.cmp(source, target):
            target.parent.mkdir(parents=True, exist_ok=True)
            Path(shutil.copy2(source, target.with_name(target.name + ".partial"))).replace(target)


if __name__ == "__main__":
    stage(*map(Path, sys.argv[1:]))
