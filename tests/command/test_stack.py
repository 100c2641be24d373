"""stillgrain --stack."""

import json
import os

import numpy as np
import tifffile
from batch.files import (
    WIDE_PROFILE,
    FolderTest,
    color_profile,
    contents,
    describe,
    load,
    only_if_full,
    read_tags,
    save,
    tag,
)
from pictures import add_noise, burst, gain_db, landscape

SIZE = (144, 112)
FRAMES = burst(*SIZE, 3)


class Stack(FolderTest):
    def add_frames(self, extension=".jpg", *options):
        return [
            save(frame, self.photos / f"{number}{extension}", "-quality", "97", *options)
            for number, frame in enumerate(FRAMES, 1)
        ]

    def assert_refused(self, status, message, *arguments):
        before = contents(self.folder)
        result = self.run_command(*arguments)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertRegex(result.stderr, message)
        self.assertEqual(contents(self.folder), before)

    def test_a_folder_gives_one_file_with_the_reference_metadata(self):
        frames = self.add_frames(".jpg", "-profile", WIDE_PROFILE)
        for frame in frames:
            tag([frame], f"-Artist=Shot {frame.stem}")
        save(add_noise(landscape(*SIZE, seed=5), 12), self.photos / "4.jpg")
        (self.photos / "notes.txt").write_text("A night walk")
        before = contents(self.photos)
        command = ["photos", "photos/night.jpg", "--stack", "--reference=2", "--report=report.json"]
        output = self.denoise(*command)
        night = self.photos / "night.jpg"
        self.assertRegex(output, r'"photos/4.jpg" is left out.*aligned with "photos/2.jpg"')
        self.assertGreater(gain_db(landscape(*SIZE, (1.3, -0.7)), load(frames[1]), load(night)), 9)
        self.assertEqual(read_tags([night])[0]["EXIF:Artist"], "Shot 2")
        self.assertEqual(color_profile(night), color_profile(frames[1]))
        self.assertEqual(contents(self.photos), before | {"night.jpg": night.read_bytes()})

        files = json.loads((self.folder / "report.json").read_text())["files"]
        (stack,) = (file for file in files if file["outcome"] == "denoised")
        self.assertEqual(stack["input"], str(frames[1]))
        outcomes = [frame["outcome"] for frame in stack["frames"]]
        self.assertEqual(outcomes, ["merged", "reference", "merged", "unrelated"])
        third = stack["frames"][2]
        np.testing.assert_allclose([third["shift-x"], third["shift-y"]], [1.3, -0.7], atol=0.15)

        # Its own output is replaced, and is no frame.
        first = night.read_bytes()
        self.denoise(*command)
        self.assertEqual(night.read_bytes(), first)
        self.assert_refused(1, "exists, and is not its output", *frames, night, "--stack")

    @only_if_full
    def test_depth_keeps_what_merging_gains(self):
        frames = self.add_frames(".png")
        settings = ["--stack", "--depth=16", "--luminance=0", "--color=0", "--reference=1"]
        self.denoise(*frames, "mean.tif", *settings)
        mean = self.folder / "mean.tif"
        self.assertEqual(describe(mean, "%z"), "16")
        self.assertGreater(len(np.unique(load(mean))), 2000)
        self.assertAlmostEqual(gain_db(landscape(*SIZE), FRAMES[0], load(mean)), 5, delta=0.6)

    def test_no_file_is_overwritten(self):
        frames = self.add_frames()
        self.assert_refused(1, "exists, and is not its output", *frames, "--stack")
        for existing in [], ["--existing=replace"]:
            self.assert_refused(1, "one of the frames", "photos", frames[0], "--stack", *existing)
        os.link(frames[1], self.folder / "link.jpg")
        self.assert_refused(1, "one of the frames", "photos", "link.jpg", "--stack")

    @only_if_full
    def test_bad_requests(self):
        frames = self.add_frames()
        self.assert_refused(1, "from 2 to 64 frames.*not 1", frames[0], "out.png", "--stack")
        self.assert_refused(1, "not 66", *frames * 22, "out.png", "--stack")
        self.assert_refused(1, "frame 4 of 3", "photos", "out.png", "--stack", "--reference=4")
        self.assert_refused(1, "gone.jpg: No such file", "photos", "gone.jpg", "out.png", "--stack")
        self.assert_refused(1, "names no format", "photos", "out", "--stack")
        self.assert_refused(2, "Name a file as the output", "photos", "out/", "--stack")
        self.assert_refused(2, "needs --stack", "photos", "out/", "--reference=1")
        self.assert_refused(2, "does not go with", "photos", "o.tif", "--stack", "--reconstruct")

    def test_the_pages_of_one_file_are_not_called_one_frame(self):
        tifffile.imwrite(self.folder / "pages.tif", np.zeros((5, 16, 16), np.uint16))
        self.assert_refused(1, "pages.tif: .*open it in GIMP", "pages.tif", "out.tif", "--stack")

    def test_bad_frames_are_named(self):
        frames = self.add_frames()
        command = ["photos", "out.png", "--stack"]
        frames[2].write_bytes(frames[2].read_bytes()[:2000])
        self.assert_refused(1, "photos/3.jpg: .*truncated", *command)
        save(FRAMES[2][:100], frames[2])
        self.assert_refused(1, '"photos/3.jpg" has 144 x 100 pixels', *command)
