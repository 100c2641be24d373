"""Whatever happens to a run, no output is ever half written, and the next run finishes the job."""

import fcntl
import hashlib
import json
import os
import random
import signal
import time
from contextlib import suppress
from itertools import product

from batch.files import IS_FULL, NOISY, contents, only_if_full, save
from batch.runs import RunTest
from pictures import add_noise, scene
from sessions import processes_of

KILL_COUNT, FILE_COUNT = (20, 200) if IS_FULL else (3, 60)
SEED = 5
MEGABYTE = 1_000_000


class Faults(RunTest):
    def claim_of(self, output):
        return output.with_name(f".stillgrain-{hashlib.md5(output.name.encode()).hexdigest()}")

    def test_killed_at_random_moments(self):
        """Every third time the command alone, else all its processes. Every other kill waits for a
        draft, because writing is the shortest and the most dangerous step."""
        self.add_photos(3 * KILL_COUNT, scene(300, 200))
        report = json.loads(self.denoise("photos", "expected", "--report=-"))
        expected = contents(self.folder / "expected")
        file_seconds = report["seconds"] / len(expected)

        dice, drafts = random.Random(SEED), 0
        for i in range(KILL_COUNT):
            run = self.start()
            run.stdout.readline()  # a file is done
            if i % 2 == 0:
                self.wait_for(lambda: self.hidden(".*/draft-*.jpg"))
            time.sleep(dice.uniform(0, 0.003 if i % 2 == 0 else file_seconds))
            (os.kill if i % 3 == 2 else os.killpg)(run.pid, signal.SIGKILL)
            self.wait_for(lambda session=run.pid: not processes_of(session))
            self.assertNotEqual(run.wait(), 0)
            drafts += bool(self.hidden(".*/draft-*.jpg"))
            for path in self.clean.glob("[!.]*"):
                self.assertEqual(path.read_bytes(), expected[path.name], path.name)
        print(f"# {drafts} of {KILL_COUNT} kills left a draft; seed {SEED}")

        self.assertRegex(self.denoise("photos", "clean"), "Skipped: [1-9]")
        self.assertEqual(contents(self.clean), expected)

    def test_an_interrupt_leaves_nothing_behind(self):
        """Only the command may act on it, since the handlers of GIMP's library can deadlock."""
        self.add_photos(8)
        run = self.start("--report=report.json", "--jobs=1")
        run.stdout.readline()
        others = processes_of(run.pid)
        del others[run.pid]
        for process, number in product(others, [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]):
            with suppress(ProcessLookupError):
                os.kill(process, number)
        for _ in range(2):
            self.assertIn(" -> ", run.stdout.readline())
        survivors = {
            name for process, (name, _) in processes_of(run.pid).items() if process in others
        }
        self.assertLessEqual({"script-fu", "stillgrain"}, survivors)
        self.wait_for(self.hidden)
        run.send_signal(signal.SIGINT)
        self.assertIn("Interrupted", run.communicate()[1])
        self.assertEqual((run.returncode, self.hidden()), (130, set()))
        report = json.loads((self.folder / "report.json").read_text())
        self.assertEqual(report["files"][0]["outcome"], "denoised")

    def assert_resumes(self, output):
        """After Ctrl+C and kill -9, no picture is done twice, and all are as after one run."""
        photos = self.add_photos(8)
        self.denoise("photos", "expected", "--method=nlm", "--jobs=1")
        options, done = ["--method=nlm", "--existing=replace"], []
        # Or a run could reach its end before the signal, and the next would rightly start anew.
        claim = self.claim_of(self.folder / output / photos[-1].name)
        claim.mkdir(parents=True)
        lock = self.enterContext((claim / "lock").open("w"))
        fcntl.lockf(lock, fcntl.LOCK_EX)
        for stop in [signal.SIGINT, signal.SIGKILL]:
            run = self.start(*options, "--jobs=2", output=output)
            done += [run.stdout.readline()]
            os.killpg(run.pid, stop)
            run.wait()
            self.wait_for(lambda session=run.pid: not processes_of(session))
            done += run.stdout.readlines()
        lock.close()
        done += self.denoise("photos", output, *options, "--jobs=1").splitlines(keepends=True)
        done = [line for line in done if " -> " in line]
        self.assertEqual(sorted(done), sorted(set(done)))
        self.assertEqual(contents(self.folder / output), contents(self.folder / "expected"))

    def test_a_run_in_place_resumes(self):
        self.assert_resumes("photos")

    @only_if_full
    def test_a_run_that_replaces_resumes(self):
        self.assert_resumes("clean")

    @only_if_full
    def test_a_signal_ends_a_gimp_inside_a_wrapper(self):
        """As in a sandbox, GIMP is not the process that the command has started."""
        self.add_photos(12)
        run = self.start(STILLGRAIN_GIMP="""sh -c 'gimp-console "$@"; exit' -""")
        run.stdout.readline()
        run.terminate()
        self.assertEqual(run.wait(), 143)
        left = contents(self.clean)
        self.wait_for(lambda: not processes_of(run.pid))
        self.assertEqual((contents(self.clean), self.hidden()), (left, set()))
        self.assertLess(len(left), 12)

    def test_a_run_takes_over_from_one_that_is_killed(self):
        photos = self.add_photos(3)
        first = self.start()
        self.wait_for(lambda: self.hidden(".*/lock"))
        time.sleep(0.05)
        for process in processes_of(first.pid):
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGSTOP)
        second = self.start()
        self.wait_for(lambda: len(list(self.clean.glob("*.jpg"))) >= len(photos) - 1)
        self.kill(first, "")
        self.assertEqual(second.communicate()[1], "")
        self.assertEqual(second.returncode, 0)
        self.assertEqual(sorted(contents(self.clean)), [photo.name for photo in photos])
        for photo in photos:
            self.assert_denoised(photo, self.clean / photo.name)

    def test_a_file_that_ends_gimp_every_time(self):
        photos = self.add_photos(3)
        claim = self.claim_of(self.clean / photos[1].name)
        run = self.start()

        def kill_on_that_file():
            if claim.exists():
                self.kill(run, "gimp")
            return run.poll() is not None

        self.wait_for(kill_on_that_file)
        errors = run.communicate()[1]
        self.assertEqual((run.returncode, errors.count("Starting it again")), (1, 2), errors)
        self.assertIn("photos/001.jpg: GIMP ended on it twice", errors)
        self.assertEqual(sorted(contents(self.clean)), [photos[0].name, photos[2].name])

    def run_on_disk(self, options, *arguments):
        """With a file system of its own as `clean`, whose files are copied to `left` afterwards."""
        self.clean.mkdir(exist_ok=True)
        mount = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
        script = f"mount -t tmpfs -o {options} tmpfs clean"
        if self.run_program([*mount, script]).returncode != 0:
            self.skipTest("this user may not mount a file system")
        script += ' && "$@"; status=$?; rm -rf left; cp -r clean left; exit $status'
        return self.run_program([*mount, script, "-", *self.command("photos", "clean", *arguments)])

    def test_a_full_disk(self):
        save(NOISY, self.photos / "a.jpg")
        save(add_noise(scene(600, 400), 15), self.photos / "b.jpg")
        save(NOISY, self.photos / "c.jpg")
        formats = ["jpg", "png", "tif", "webp", "avif", "heic", "jxl", "exr", "xcf", "bmp", "pnm"]
        for extension in formats if IS_FULL else formats[:1]:
            with self.subTest(extension=extension):
                noisy = ["--luminance=0", "--color=0", "--export-quality=100"]
                run = self.run_on_disk("size=200k", "--format", extension, *noisy)
                self.assertEqual(run.returncode, 1)
                self.assertRegex(run.stderr, r'\A.*b.jpg: .*"clean": No space left on device.\n\Z')
                self.assertIn("Failed: 1. Not tried: 1.", run.stdout)
                self.assertEqual(list(contents(self.folder / "left")), [f"a.{extension}"])

    def test_a_read_only_folder(self):
        self.add_photos(2)
        run = self.run_on_disk("ro")
        self.assertEqual(run.returncode, 1)
        self.assertEqual(
            run.stderr, 'stillgrain: Cannot write in "clean": Read-only file system.\n'
        )

    def test_memory_is_flat(self):
        """Keeping one copy of each picture would add 0.7 MB a file, and GIMP's shadow as much."""
        photo = save(add_noise(scene(600, 400), 15), self.folder / "a.jpg")
        self.photos.mkdir()
        for i in range(FILE_COUNT):
            os.link(photo, self.photos / f"{i:03}.jpg")
        run = self.start("--device=cpu", "--quality=fast", "--jobs=1")
        sizes = {"gimp": [], "stillgrain": []}
        for _ in range(FILE_COUNT - 1):
            run.stdout.readline()
            processes = processes_of(run.pid).values()
            for prefix, series in sizes.items():
                series.append(sum(size for name, size in processes if name.startswith(prefix)))
        self.assertIn(f"Denoised: {FILE_COUNT}.", run.stdout.read())
        for prefix, series in sizes.items():
            with self.subTest(process=prefix):
                # GIMP's caches fill over the first 15 files. Each figure is the least of five,
                # since a sample may fall into the next file's work.
                early, late = min(series[15:20]), min(series[-5:])
                print(f"# {prefix}: {early / MEGABYTE:.1f} MB, then {late / MEGABYTE:.1f} MB")
                self.assertGreater(early, 5 * MEGABYTE)
                # The allocator steps by up to 8 MB, and a leak would add 28 MB or more.
                self.assertLess(late - early, 14 * MEGABYTE)
