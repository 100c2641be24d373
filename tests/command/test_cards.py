"""Batches on the two cards of the stand-in driver."""

import json
import os
from pathlib import Path

from batch.files import FolderTest, contents, only_if_full
from command.examples import use_two_cards
from pictures import scene

setUpModule = use_two_cards
QUICK = ["--method=nlm", "--quality=fast", "--sigma=15", "--report=-"]


class Cards(FolderTest):
    def command(self, *arguments):
        return [
            Path(os.environ["SG_TEST_BUILD"], "tests/command/command-with-two-cards"),
            *arguments,
        ]

    def run_on_one_card(self, *arguments, **variables):
        """Expects that the CPU does no file. Returns the number of jobs."""
        options = ["--device=cuda", *arguments, *QUICK]
        report = json.loads(self.denoise("photos", "clean", *options, **variables))
        self.assertEqual((report["device-name"], report["failed"]), ("Stand-in card", 0))
        return report["jobs"]

    def test_all_cards_share_the_files(self):
        photos = self.add_photos(8)
        report = json.loads(self.denoise("photos", "clean", "--device=all", *QUICK))
        self.assertEqual({entry["device"] for entry in report["files"]}, {"cuda:0", "cuda:1"})
        self.assertEqual(len(contents(self.clean)), len(photos))
        self.assert_denoised(photos[-1], self.clean / photos[-1].name)

    @only_if_full
    def test_a_small_card_gets_one_job(self):
        self.add_photos(16)
        if len(os.sched_getaffinity(0)) < 2:
            self.skipTest("one core gets one job anyway")
        self.assertEqual(self.run_on_one_card(STAND_IN_MEGABYTES="2000"), 1)
        self.assertEqual(self.run_on_one_card("--existing=replace", STAND_IN_MEGABYTES="8000"), 2)

    @only_if_full
    def test_a_job_that_finds_the_card_full_leaves_its_files_to_the_other(self):
        self.add_photos(8)
        self.assertEqual(self.run_on_one_card("--jobs=2", STAND_IN_SEAT=f"{self.folder}/seat"), 1)

    @only_if_full
    def test_a_script_gives_each_device_of_a_list_a_thread(self):
        """The card starts only when the second file is there, so the CPU must do that one."""
        photos = self.add_photos(4)
        gimp = self.run_script(
            """(gimp-message (cadddr (plug-in-stillgrain-batch #:run-mode RUN-NONINTERACTIVE
                 #:inputs '("photos") #:output "clean" #:method "nlm" #:device "cuda:1,cpu")))""",
            STAND_IN_AWAITS=str(self.clean / photos[1].name),
        )
        self.assertRegex(gimp.stderr, "Device: Stand-in card; CPU")
        for photo in photos:
            self.assert_denoised(photo, self.clean / photo.name)

    @only_if_full
    def test_the_next_file_tries_the_card_again(self):
        """One core makes the job worth a card."""
        self.add_photos(3, scene(500, 400))
        one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
        command = self.command("photos", "clean", "--method=bm3d", "--sigma=15", "--report=-")
        run = self.run_program([*one_core, *command], STAND_IN_FAILING_CALL="20")
        report = json.loads(run.stdout)
        self.assertEqual((report["denoised"], report["device-name"]), (3, "Stand-in card"))
        self.assertEqual(run.stderr.count("uses the CPU instead"), 1)
