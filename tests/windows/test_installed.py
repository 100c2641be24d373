"""What the installer puts on a Windows machine, at work for a real GIMP. The cases run in order."""

import json
import os
import shutil
import subprocess
import time
import unittest
import zipfile
from pathlib import Path

import numpy as np
from pictures import add_noise, gain_db, scene
from windows import machine
from windows.machine import GIMP, HOME, LOCAL, OPERATION, PROFILES, PROGRAM, on_windows, run

PACKAGES = Path(os.environ["SG_TEST_PACKAGES"])
METHODS = ["adaptive", "bm3d", "nlm", "dncnn"]
PLUG_IN = PROFILES / "3.0/plug-ins/stillgrain"
PHOTOS = HOME / "Pictures/Łódź 2026"
PRESET = LOCAL / "stillgrain/presets/Mine.preset"
CLEAN = scene(200, 150)
OWN_PATH = r"%USERPROFILE%\tools"


def read(name):
    levels = subprocess.check_output(["convert", PHOTOS / name, "-depth", "8", "rgb:-"])
    return np.frombuffer(levels, np.uint8).reshape(CLEAN.shape).astype(int)


def filter_script(result, arguments, mode="RUN-NONINTERACTIVE"):
    return f"""
        (let* ((image (car (gimp-file-load RUN-NONINTERACTIVE "{PHOTOS}/in/photo.png")))
               (layers (car (gimp-image-get-selected-drawables image))))
          (gimp-message (car (plug-in-stillgrain #:run-mode {mode} #:image image
                                                 #:drawables layers {arguments})))
          (gimp-file-save RUN-NONINTERACTIVE image "{PHOTOS}/{result}.png")
          (gimp-image-delete image))"""


def denoise_with_each_method(system):
    scripts = [filter_script(f"{system}-{name}", f'#:method "{name}"') for name in METHODS]
    run(*machine.gimp_command("".join(scripts)))


def run_installer(*options, **variables):
    (installer,) = PACKAGES.glob("*-setup.exe")
    return run("wine", installer, "/S", *options, check=False, **variables).returncode


def read_user_path():
    return (
        run("wine", "reg", "query", r"HKCU\Environment", "/v", "Path")
        .stdout.split("_SZ")[1]
        .strip()
    )


def list_files(folder):
    return {
        f.relative_to(folder).as_posix(): f.read_bytes() for f in folder.rglob("*") if f.is_file()
    }


def setUpModule():
    machine.start()
    unittest.addModuleCleanup(machine.stop)
    shutil.rmtree(PHOTOS, ignore_errors=True)
    (PHOTOS / "in").mkdir(parents=True)
    levels = np.rint(add_noise(CLEAN, 12) * 255).clip(0, 255).astype(np.uint8)
    command = ["convert", "-size", "200x150", "-depth", "8", "rgb:-", PHOTOS / "in/photo.png"]
    subprocess.run(command, input=levels.tobytes(), check=True)
    machine.use_linux_plug_in()
    denoise_with_each_method("linux")
    machine.use_windows_plug_in(PLUG_IN)


class Installed(unittest.TestCase):
    def assert_as_on_linux(self, name, method="adaptive"):
        result = read(name)
        self.assertLessEqual(np.abs(result - read(f"linux-{method}.png")).max(), 1)
        self.assertGreater(gain_db(CLEAN * 255, read("in/photo.png"), result), 6)

    def test_01_the_installer_needs_a_gimp(self):
        self.assertEqual(run_installer(), 3)
        self.assertFalse(PROGRAM.exists() or OPERATION.exists() or PROFILES.exists())

    def test_02_it_finds_each_gimp_and_lets_a_new_one_make_its_profile(self):
        for name in ["2.10", "3.0", "3.0 old"]:
            (PROFILES / name).mkdir(parents=True)
        machine.install_gimp("3.2.6.0")
        machine.write_script(machine.WORK / "first-start", f"mkdir '{PROFILES}/3.2'")
        run("wine", "reg", "add", r"HKCU\Environment", "/v", "Path", "/d", OWN_PATH, "/f")
        self.assertEqual(run_installer(SG_TEST_GIMP=str(machine.WORK / "first-start")), 0)
        found = {file.parents[2].name for file in PROFILES.rglob("stillgrain.exe")}
        self.assertEqual(found, {"3.0", "3.2"})

    def test_03_an_upgrade_leaves_just_what_the_zip_holds(self):
        (PLUG_IN / "of-an-old-release.dll").touch()
        (OPERATION / "stillgrain-denoise.dll").write_text("old")
        own_tool = machine.DRIVE / "Tools/bin/own.exe"
        own_tool.parent.mkdir(parents=True, exist_ok=True)
        own_tool.touch()
        last_profile = on_windows(PROFILES / "3.2")  # which is then installed in twice
        self.assertEqual(run_installer(r"/D=C:\Tools", GIMP3_DIRECTORY=last_profile), 0)
        self.assertTrue(own_tool.exists())
        with zipfile.ZipFile(*PACKAGES.glob("*.zip")) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
            expected = {name.removeprefix("stillgrain/"): archive.read(name) for name in names}
        installed = list_files(PLUG_IN) | list_files(PROGRAM)
        del installed["uninstall.exe"]
        self.assertEqual(installed.keys(), expected.keys())
        self.assertTrue(installed == expected and list_files(OPERATION).items() < expected.items())
        self.assertLess({"manual.html", "locale/de/LC_MESSAGES/stillgrain.mo"}, installed.keys())
        self.assertRegex(read_user_path(), r"^%USERPROFILE%\\tools;[^;]*\\Stillgrain\\bin$")

    def test_04_each_method(self):
        denoise_with_each_method("windows")
        for method in METHODS:
            with self.subTest(method):
                self.assert_as_on_linux(f"windows-{method}.png", method)

    def test_05_the_command_does_a_batch(self):
        shutil.copy(PHOTOS / "in/photo.png", PHOTOS / "in/żółw 2.png")
        run("convert", PHOTOS / "in/photo.png", PHOTOS / "in/scan.tif")
        inputs, output, report = (
            on_windows(PHOTOS / name) for name in ["in", "out", "report.json"]
        )
        for outcome in ["denoised", "skipped"]:
            run("wine", PROGRAM / "bin/stillgrain.exe", inputs, output, "--report", report)
            facts = json.loads((PHOTOS / "report.json").read_text())
            self.assertEqual((facts[outcome], facts["failed"]), (3, 0))
        self.assertIn(output + "\\żółw 2.png", [file["output"] for file in facts["files"]])
        self.assertEqual(sorted(os.listdir(PHOTOS / "out")), sorted(os.listdir(PHOTOS / "in")))
        for name in os.listdir(PHOTOS / "out"):
            self.assert_as_on_linux(f"out/{name}")

    def test_06_the_command_is_translated(self):
        command = run(
            "wine",
            PROGRAM / "bin/stillgrain.exe",
            "--help",
            LANGUAGE="de",
            LANG="de_DE.UTF-8",
            LC_CTYPE="C.UTF-8",
        )
        self.assertIn("Rauschen", command.stdout)

    def test_07_the_card_is_used_and_its_loss_survived(self):
        if "no-cuda" in next(PACKAGES.glob("*.zip")).name:
            self.skipTest("this build has no CUDA")
        driver = machine.DRIVE / "windows/system32/nvcuda.dll"
        shutil.copy(machine.HELPERS / "nvcuda.dll", driver)
        self.addCleanup(driver.unlink)
        command = machine.gimp_command(filter_script("card", '#:method "bm3d" #:device "cuda"'))
        self.assertIn("Stand-in card", run(*command).stdout)
        self.assert_as_on_linux("card.png", "bm3d")
        lost = run(*command, check=False, SG_TEST_FAILING_CALL="60")
        self.assertIn("a fault that the test asked for", lost.stdout)
        self.assertNotIn("crashed", lost.stdout)

    def test_08_gegl_runs_the_operation_and_it_can_be_replaced(self):
        run("wine", machine.HELPERS / "load-operation.exe", WINEPATH=on_windows(GIMP / "bin"))

    def test_09_the_dialog(self):
        command = machine.gimp_command(filter_script("dialog", "", "RUN-INTERACTIVE"))
        picture = Path(os.environ.get("STILLGRAIN_SCREENSHOTS", machine.WORK), "windows.png")
        with subprocess.Popen(["openbox"]) as manager, subprocess.Popen(command) as gimp:
            try:
                search = [
                    "timeout",
                    "100",
                    "xdotool",
                    "search",
                    "--sync",
                    "--onlyvisible",
                    "--name",
                    "Stillgrain",
                ]
                window = run(*search).stdout.split()[0]
                self.wait_for_preview(window, picture)
                # GTK finds no layout of the keyboard under Wine, so OK needs the mouse.
                width, height = map(
                    int, run("identify", "-format", "%w %h", picture).stdout.split()
                )
                place = [str(width - 260), str(height - 60)]
                run("xdotool", "mousemove", "--window", window, *place, "sleep", "1", "click", "1")
                self.assertEqual(gimp.wait(30), 0)
            finally:
                gimp.kill()
                manager.kill()
        self.assert_as_on_linux("dialog.png")

    def wait_for_preview(self, window, picture):
        """Until the window shows a stretch of the result's last row."""
        row = read("linux-adaptive.png")[-1, -40:]
        for _ in range(60):
            time.sleep(2)
            run("import", "-window", window, picture)
            shown = subprocess.check_output(["convert", picture, "-depth", "8", "rgb:-"])
            stretches = np.lib.stride_tricks.sliding_window_view(
                np.frombuffer(shown, np.uint8), row.size
            )[::3]
            near = stretches[np.abs(stretches[:, :3] - row[0]).max(axis=1) <= 1]
            if (np.abs(near - row.ravel()).max(axis=1, initial=0) <= 1).any():
                return
        self.fail(f"{picture} shows no result")

    def test_10_uninstalling_leaves_presets_and_settings(self):
        PRESET.parent.mkdir(parents=True, exist_ok=True)
        PRESET.touch()
        uninstaller = shutil.copy(PROGRAM / "uninstall.exe", machine.DRIVE)
        # A copy that is told where it belongs runs in this process, so that we can wait for it.
        run("wine", "cmd", "/c", f"C:\\{Path(uninstaller).name} /S _?={on_windows(PROGRAM)}")
        left = [
            file
            for file in (HOME / "AppData").rglob("*")
            if "stillgrain" in str(file.relative_to(HOME)).lower()
        ]
        remembered = list(PROFILES.glob("3.0/plug-in-settings/*stillgrain*"))
        self.assertTrue(remembered)
        self.assertEqual(sorted(left), [*PRESET.parents[1::-1], PRESET, *sorted(remembered)])
        self.assertEqual(read_user_path(), OWN_PATH)
