"""Runs test modules against a build in a fresh home folder and GIMP profile, and prints TAP."""

import argparse
import ctypes
import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tap

HERE = Path(__file__).resolve().parent
MODULE_FOLDERS = [str(HERE), str(HERE.parent)]
STAGE = HERE.parents[1] / "scripts/lib/stage.py"
BATCH = """
import os, sys
sys.path[:0] = os.environ["SG_TEST_FOLDERS"].split(os.pathsep)
import tap
with open(os.environ["SG_TEST_TAP"], "w", buffering=1) as stream:
    tap.run(os.environ["SG_TEST_MODULES"].split(), stream)
"""
CONVERSIONS = {
    "Y' u8": "RaGaBaA float,R'G'B' u8",
    "Y u8": "RaGaBaA float,Y float",
    "R'G'B' u8": "R'G'B'A float,R'G'B'A u8,RGB float,RGBA float,RaGaBaA float,cairo-RGB24",
    "R'G'B'A u8": "RaGaBaA float,RGBA float,R'G'B'A float,cairo-ARGB32",
    "R'G'B'A float": "R'G'B'A u8,R'G'B' u8,RGBA double",
    "R'G'B'A double": "RGBA float",
    "RGB float": "R'G'B'A float",
    "RGBA float": "R'G'B'A u8,R'G'B'A float,RaGaBaA float",
    "RaGaBaA float": "R'G'B'A float,RGBA float",
    "cairo-ARGB32": "R'G'B'A u8",
}


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument(
        "place",
        choices=["console", "window", "outside"],
        help="inside GIMP without or with its interface, or in this process",
    )
    parser.add_argument("modules", nargs="+", help="such as plugin.test_formats")
    parser.add_argument("--locale", help="such as de_DE, for language and numbers")
    parser.add_argument("--screen", default="1400x1000")
    parser.add_argument(
        "--operation",
        default="built",
        help="the GEGL operation that GIMP finds installed: built, none, or a library's path",
    )
    return parser.parse_intermixed_args()


def list_gimps_plug_ins(folder):
    """Returns the pluginrc of an empty profile, which all tests of a build share."""
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        if not (folder / "pluginrc").exists():
            command = ["gimp-console", "-idf", "--quit"]
            variables = os.environ | {"GIMP3_DIRECTORY": str(folder)}
            subprocess.run(command, env=variables, capture_output=True, check=True)
    return folder / "pluginrc"


def make_profile(profile, build, locale):
    subprocess.run([sys.executable, STAGE, build, profile / "plug-ins"], check=True)
    # The welcome dialog shows unless the profile names the running version.
    version = subprocess.check_output(["gimp-console", "--version"], text=True).split()[-1]
    settings = f'(config-version "{version}")\n(show-welcome-dialog no)\n(check-updates no)\n'
    # GIMP starts each plug-in that it does not know, and all if the language has changed, which
    # takes 5 s. Without a language of its own, it takes any other locale for such a change.
    if not locale:
        shutil.copy(list_gimps_plug_ins(build / f"empty-profile-{version}"), profile)
        settings += '(language "C")\n(prev-language "C")\n'
    (profile / "gimprc").write_text(settings)


def install_operation(choice, home):
    folder = home / ".local/share/gegl-0.4/plug-ins"
    folder.mkdir(parents=True, exist_ok=True)
    if choice == "built":
        (folder / "stillgrain").symlink_to(home / "profile/plug-ins/stillgrain")
    elif choice != "none":
        (folder / "other.so").symlink_to(Path(choice).resolve())


def use_locale(locale, folder):
    """Compiles it first, because few machines have it."""
    name = f"{locale}.UTF-8"
    subprocess.run(["localedef", "-i", locale, "-f", "UTF-8", folder / name], check=True)
    os.environ.update(LOCPATH=str(folder), LC_ALL=name, LANGUAGE=locale)


def store_conversions():
    """GIMP spends 0.8 s of each start on finding these, and never lets babl store them."""
    babl = ctypes.CDLL("libbabl-0.1.so.0")
    babl.babl_init()
    for source, targets in CONVERSIONS.items():
        for target in targets.split(","):
            babl.babl_fish(source.encode(), target.encode())
    babl.babl_exit()


def gimp_command(place, screen):
    if place == "console":
        return ["gimp-console", "--no-interface", "--no-data"]
    return [
        *["xvfb-run", "--auto-servernum", f"--server-args=-screen 0 {screen}x24 -noreset"],
        *["dbus-run-session", "gimp", "--new-instance", "--no-splash", "--console-messages"],
    ]


def main():
    arguments = parse_arguments()
    build = arguments.build.resolve()
    with tempfile.TemporaryDirectory() as home:
        for name in list(os.environ):
            if name in {"WAYLAND_DISPLAY", "GEGL_PATH"} or name.endswith("_HOME"):
                del os.environ[name]
        os.environ.update(
            HOME=home,
            GIMP3_DIRECTORY=f"{home}/profile",
            LANGUAGE="C",
            SG_TEST_BUILD=str(build),
            SG_TEST_COMMAND=str(build / "command/stillgrain"),
        )
        make_profile(Path(home, "profile"), build, arguments.locale)
        install_operation(arguments.operation, Path(home))
        if arguments.locale:
            use_locale(arguments.locale, Path(home))
        if arguments.place == "outside":
            store_conversions()
            sys.path[:0] = MODULE_FOLDERS
            tap.run(arguments.modules, sys.stdout)
            return 0

        results, log = Path(home, "results.tap"), Path(home, "gimp.log")
        results.touch()
        os.environ.update(
            NO_AT_BRIDGE="1",
            SG_TEST_FOLDERS=os.pathsep.join(MODULE_FOLDERS),
            SG_TEST_LOG=str(log),
            SG_TEST_MODULES=" ".join(arguments.modules),
            SG_TEST_TAP=str(results),
        )
        batch = ["--no-fonts", "--batch-interpreter=python-fu-eval", "--batch", BATCH, "--quit"]
        command = [*gimp_command(arguments.place, arguments.screen), *batch]
        # Through a file, so that tests can read what GIMP has said.
        with subprocess.Popen(["tee", log], stdin=subprocess.PIPE, stdout=sys.stderr) as tee:
            gimp = subprocess.run(command, stdout=tee.stdin, stderr=tee.stdin, check=False)
        print(results.read_text(), end="")
        return gimp.returncode


if __name__ == "__main__":
    sys.exit(main())
