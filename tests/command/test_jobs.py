"""Several GIMPs at once do what one does, whichever of them dies."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from batch.files import NOISY, contents, only_if_full, save
from batch.runs import RunTest
from sessions import processes_of

QUICK = ["--method=nlm", "--quality=fast"]
CAP_BYTES = 4 * 10**9


def parent_of(process):
    with suppress(OSError, IndexError):  # it has ended
        return int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])
    return None


class Jobs(RunTest):
    def test_one_gimp_dies_and_the_outputs_are_those_of_one_job(self):
        photos = self.add_photos(7)
        self.denoise("photos", "expected", "--jobs=1", *QUICK)
        save(NOISY, self.clean / photos[0].name)
        run = self.start("--jobs=2", "--existing=replace", "--report=report.json", *QUICK)
        self.wait_for(lambda: len(self.hidden(".*/lock")) == 2)
        # Not by name, which a plug-in shares with its GIMP between fork and exec.
        gimps = [pid for pid in processes_of(run.pid) if parent_of(pid) == run.pid]
        self.assertEqual(len(gimps), 2)
        os.kill(gimps[0], signal.SIGKILL)

        output, errors = run.communicate()
        self.assertEqual(run.returncode, 0, errors)
        self.assertEqual(contents(self.clean), contents(self.folder / "expected"))
        self.assertEqual((output.count(" -> "), output.count("Denoised: 7.")), (7, 1))
        self.assertIn("Jobs:   2\n", output)
        report = json.loads((self.folder / "report.json").read_text())
        self.assertEqual([entry["input"] for entry in report["files"]], list(map(str, photos)))

    def test_the_jobs_end_with_the_command_and_leave_no_channel(self):
        self.add_photos(12)
        channels = self.folder / "channels"
        channels.mkdir()
        run = self.start("--jobs=2", *QUICK, TMPDIR=str(channels))
        self.wait_for(lambda: len(self.hidden(".*/lock")) == 2)
        run.kill()
        self.wait_for(lambda: not processes_of(run.pid))
        self.assertLess(len(list(self.clean.glob("*.jpg"))), 12)
        self.assertEqual(list(channels.glob("stillgrain*")), [])

    @only_if_full
    def test_names_that_depend_on_each_other_take_turns(self):
        """The link does what a memory card's file system would."""
        save(NOISY, self.photos / "a.JPG")
        save(NOISY[::-1], self.photos / "a.jpg")
        self.clean.mkdir()
        (self.clean / "a.jpg").symlink_to("a.JPG")
        run = self.run_command("photos", "clean", "--jobs=2", "--existing=replace", *QUICK)
        self.assertRegex(run.stderr, r"\A.*a.jpg: .*would both be written.*\n\Z")
        self.assert_denoised(self.photos / "a.JPG", self.clean / "a.JPG")

    def test_a_finished_folder_needs_no_gimp(self):
        self.add_photos(1)
        self.denoise("photos", "photos", "--suffix", "-clean", *QUICK)
        summary = self.denoise("photos", "photos", "--suffix", "-clean", PATH="")
        self.assertIn("Denoised: 0. Skipped: 1. Ignored: 1.", summary)

    @only_if_full
    def test_60_megapixels_under_a_cap_of_4_gb(self):
        """Few users may make a control group, so the command is shown the files of one, and the
        test adds up what all its processes hold."""
        self.photos.mkdir()
        tile = save(NOISY, self.folder / "tile.png")
        first = self.photos / "0.jpg"
        subprocess.run(["magick", "-size", "9504x6336", f"tile:{tile}", first], check=True)
        os.link(first, self.photos / "1.jpg")
        mount = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
        script = "mount -t tmpfs tmpfs /sys/fs/cgroup"
        script += f" && echo {CAP_BYTES} >/sys/fs/cgroup/memory.max"
        if self.run_program([*mount, script]).returncode != 0:
            self.skipTest("this user may not mount a file system")

        run = self.start(*QUICK, "--report=-", launcher=[*mount, script + ' && exec "$@"', "-"])
        peak_bytes = 0
        while run.poll() is None:
            peak_bytes = max(peak_bytes, sum(size for _, size in processes_of(run.pid).values()))
            time.sleep(0.1)
        report = json.loads(run.stdout.read())
        print(f"# {report['jobs']} jobs held at most {peak_bytes / 1e9:.2f} GB")
        self.assertEqual((run.returncode, report["denoised"], report["jobs"]), (0, 2, 1))
        self.assertLess(peak_bytes, CAP_BYTES)
