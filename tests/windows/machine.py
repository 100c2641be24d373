"""A Windows machine under Wine: one user, GIMP's folder for Windows, and Linux's GIMP to serve.

scripts/test-windows sets the variables that say where things are.
"""

import os
import shlex
import shutil
import subprocess
from pathlib import Path, PureWindowsPath

USER = "Łucja Zoë"  # the first letter is not in Wine's code page
BUILD = Path(os.environ["SG_TEST_BUILD"])
HELPERS = BUILD / "windows/tests/windows"
GIMP_DLLS = Path(os.environ["SG_TEST_GIMP_DLLS"])
WORK = BUILD / "windows/machine"
DRIVE = WORK / "wine/drive_c"
HOME = DRIVE / "users" / USER
LOCAL, PROFILES = HOME / "AppData/Local", HOME / "AppData/Roaming/GIMP"
PROGRAM = LOCAL / "Programs/Stillgrain"
OPERATION = LOCAL / "gegl-0.4/plug-ins/stillgrain"
GIMP = DRIVE / "Program Files/GIMP 3"
GIMP_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\GIMP-3_is1"
LINUX_PLUG_IN = WORK / "profile/plug-ins/stillgrain"


def on_windows(path):
    return str(PureWindowsPath("C:/", path.relative_to(DRIVE)))


def run(*command, check=True, **variables):
    """Through a file, since Wine's own processes would keep a pipe open."""
    with (WORK / "output").open("w+", errors="replace") as output:
        result = subprocess.run(
            command,
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            timeout=150,
            check=False,
        )
        output.seek(0)
        result.stdout = output.read()
    assert not check or result.returncode == 0, f"{command}: {result.returncode}\n{result.stdout}"
    return result


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/bash\n{text}\n")
    path.chmod(0o755)


def start():
    """Wine's folder and the profile of Linux's GIMP are kept between runs, to save minutes."""
    WORK.mkdir(exist_ok=True)
    for name in ["GEGL_PATH", "GIMP3_DIRECTORY"]:
        os.environ.pop(name, None)
    os.environ.update(
        USER=USER,
        HOME=str(WORK),
        WINEPREFIX=str(DRIVE.parent),
        WINEDEBUG="-all,err+module",
        WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        SG_TEST_GIMP=str(WORK / "gimp-from-wine"),
        # Wine's DirectWrite garbles the letters.
        PANGOCAIRO_BACKEND="fontconfig",
    )
    DRIVE.parent.mkdir(exist_ok=True)
    run("wineserver", "--persistent")
    run("wineboot")
    shutil.copytree("/usr/share/fonts/truetype/dejavu", DRIVE / "windows/Fonts", dirs_exist_ok=True)
    for folder in [PROFILES, PROGRAM, OPERATION, GIMP, LOCAL / "stillgrain"]:
        shutil.rmtree(folder, ignore_errors=True)
    run("wine", "reg", "delete", GIMP_KEY, "/f", check=False)
    # Linux's GIMP takes file:///C:/users for /C:/users.
    Path("/C:").unlink(missing_ok=True)
    Path("/C:").symlink_to(DRIVE)
    profile = shlex.quote(str(LINUX_PLUG_IN.parents[1]))
    write_script(WORK / "gimp", f'GIMP3_DIRECTORY={profile} exec gimp-console --no-shm "$@"')
    # Wine gives a Linux program no streams, and variables that would mislead the next Wine.
    write_script(
        WORK / "gimp-from-wine",
        "unset WINELOADERNOEXEC WINESERVERSOCKET WINEPRELOADRESERVE\n"
        'exec ~/gimp "$@" </dev/null >~/gimp.log 2>&1',
    )


def stop():
    run("wineserver", "--kill")
    Path("/C:").unlink()


def install_gimp(version):
    shutil.copytree(GIMP_DLLS, GIMP, symlinks=True)
    (GIMP / "etc/gtk-3.0").mkdir(parents=True)
    (GIMP / "etc/fonts").mkdir()
    (GIMP / "etc/fonts/fonts.conf").write_text(
        "<fontconfig><dir>WINDOWSFONTDIR</dir><cachedir>C:/fontconfig</cachedir></fontconfig>"
    )
    (GIMP / "etc/gtk-3.0/settings.ini").write_text("[Settings]\ngtk-font-name=DejaVu Sans 9\n")
    shutil.copy(HELPERS / "gimp-console.exe", GIMP / f"bin/gimp-console-{version[:3]}.exe")
    for name, value in [("InstallLocation", on_windows(GIMP) + "\\"), ("DisplayVersion", version)]:
        run("wine", "reg", "add", GIMP_KEY, "/v", name, "/d", value, "/f")


def use_linux_plug_in():
    shutil.rmtree(LINUX_PLUG_IN, ignore_errors=True)
    shutil.copytree(BUILD / "gimp-profile/plug-ins/stillgrain", LINUX_PLUG_IN)


def use_windows_plug_in(folder):
    """GIMP for Windows has its own folder on the PATH of its plug-ins."""
    relay = shlex.join(["wine", str(HELPERS / "relay.exe"), on_windows(folder / "stillgrain.exe")])
    shutil.rmtree(LINUX_PLUG_IN, ignore_errors=True)
    write_script(
        LINUX_PLUG_IN / "stillgrain",
        f"unset GIMP3_DIRECTORY\nexport WINEPATH={shlex.quote(on_windows(GIMP / 'bin'))}\n"
        f'exec {relay} "$@" <&"$3" >&"$4"',
    )


def gimp_command(script):
    return [
        WORK / "gimp",
        "-idf",
        "--batch-interpreter=plug-in-script-fu-eval",
        "-b",
        script,
        "--quit",
    ]
