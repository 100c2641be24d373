"""Which inputs get which outputs, and what is never overwritten."""

import shutil

import numpy as np
from batch.calls import BatchTest, procedure
from batch.files import IS_FULL, NOISY, contents, save
from pictures import add_noise


class Plan(BatchTest):
    def test_public_names_keep_their_places(self):
        names = [argument.name for argument in procedure().get_arguments()]
        own = "run-mode inputs recursive output format export-quality existing"
        settings = "method luminance color grain sigma quality device profile profile-data"
        later = "sharpen shadows highlights coarse suffix depth"
        self.assertEqual(names, f"{own} {settings} {later}".split())
        self.assertEqual(
            [value.name for value in procedure().get_return_values()],
            ["denoised", "skipped", "ignored", "summary"],
        )

    def test_existing_outputs_are_skipped_until_replace_is_given(self):
        first, _ = self.add_photos(2)
        earlier = self.clean / first.name
        self.clean.mkdir()
        self.batch([first], self.clean, luminance=0, color=0)
        earlier.chmod(0o600)
        before = earlier.read_bytes()
        values = self.batch([self.photos], self.clean)
        self.assertEqual((values["denoised"], values["skipped"]), (1, 1))
        self.assertRegex(values["summary"], 'Skipped: .*"replace".*\n.*000.jpg')
        self.assertEqual(earlier.read_bytes(), before)

        self.assertEqual(self.batch([first], self.clean, existing="replace")["denoised"], 1)
        self.assert_denoised(first, earlier)
        self.assertEqual(earlier.stat().st_mode & 0o777, 0o600)

    def test_inputs_are_overwritten_only_if_asked(self):
        (photo,) = self.add_photos(1)
        original = shutil.copy(photo, self.folder / "original.jpg")
        self.clean.symlink_to(self.photos)
        self.assertIn("overwrite itself", self.failure([self.photos], self.clean))
        self.assertEqual(photo.read_bytes(), original.read_bytes())
        self.batch([self.photos], self.photos, existing="replace")
        self.assert_denoised(original, photo)

    def test_an_output_never_replaces_another_input(self):
        inner = save(NOISY, self.photos / "photos" / "a.jpg")
        outer = save(NOISY, self.photos / "a.jpg")
        message = self.failure([self.photos], self.folder, recursive=True, existing="replace")
        self.assertRegex(message, "overwrite another input.\n.*photos/photos/a.jpg")
        self.assertEqual(outer.read_bytes(), inner.read_bytes())

    def test_two_inputs_for_one_output(self):
        for name in ["a.jpg", "a.png", "b.png"]:
            save(NOISY, self.photos / name)
        message = self.failure([self.photos, self.photos / "b.png"], self.clean, format="tiff")
        self.assertRegex(message, 'a.png" would both be written to ".*a.tif".*\n.*a.jpg')
        self.assertIn("Denoised: 1. Skipped: 0. Ignored: 1. Failed: 2.", message)
        self.assertEqual(list(contents(self.clean)), ["b.tif"])

    def test_names_that_the_output_folder_does_not_tell_apart(self):
        """The link does what a memory card's file system would."""
        save(NOISY, self.photos / "a.JPG")
        save(NOISY[::-1], self.photos / "a.jpg")
        self.clean.mkdir()
        (self.clean / "a.jpg").symlink_to("a.JPG")
        self.assertRegex(self.failure([self.photos], self.clean), "would both be.*\n.*a.jpg")
        self.assert_denoised(self.photos / "a.JPG", self.clean / "a.JPG")

    def test_subfolders(self):
        save(NOISY, self.photos / "day 1" / "a.jpg")
        (self.photos / "day 1" / "back").symlink_to(self.photos)
        inside = self.photos / "clean"
        self.assertRegex(self.failure([self.photos], inside), 'no picture.*"recursive"')
        for skipped in [0, 1]:
            values = self.batch([self.photos.as_uri()], inside, recursive=True)
            self.assertEqual((values["denoised"], values["skipped"]), (1 - skipped, skipped))
            self.assertEqual(set(contents(inside)), {"day 1", "day 1/a.jpg"})

    def test_a_missing_input_does_not_stop_the_others(self):
        (photo,) = self.add_photos(1)
        message = self.failure([self.photos / "absent", photo], self.clean)
        self.assertRegex(message, "No such file.*\n.*absent")
        self.assert_denoised(photo, self.clean / photo.name)

    def test_requests_that_are_refused_whole(self):
        (photo,) = self.add_photos(1)
        before = contents(self.folder)
        for message, inputs, output, arguments in [
            ("at least one input", [], self.clean, {}),
            ("at least one input", [photo], "", {}),
            ("names no format.*End it with /", [photo], self.clean, {}),
            ("contradicts the format png", [photo], self.folder / "a.jpg", {"format": "png"}),
            ("clean.*No such file", [photo], self.clean / "a.jpg", {}),
            ("000.jpg.*Not a directory", [self.photos], photo, {}),
            ("not a device", [self.photos], self.clean, {"device": "gpu"}),
            ("not a device", [self.photos], self.clean, {"device": "cpu,all"}),
            ("Choose from: adaptive", [self.photos], self.clean, {"method": "bm4d"}),
            ("Choose from: fast", [self.photos], self.clean, {"quality": "bets"}),
            ("Choose from: source", [self.photos], self.clean, {"format": "jepg"}),
            ("Choose from: skip", [self.photos], self.clean, {"existing": "overwrite"}),
            ("cannot hold", [self.photos], self.clean, {"suffix": "/../a"}),
            ("profile", [self.photos], self.clean, {"profile_data": "nonsense"}),
        ]:
            with self.subTest(message=message):
                self.assertRegex(self.failure(inputs, output, **arguments), message)
                self.assertEqual(contents(self.folder), before)

    def test_a_suffix_does_not_have_outputs_denoised_again(self):
        first, _ = self.add_photos(2)
        arguments = {"suffix": "-clean", "method": "nlm"}
        self.batch([self.photos], self.photos, **arguments)
        self.assert_denoised(first, self.photos / "000-clean.jpg")
        first.unlink()
        before = contents(self.photos)
        values = self.batch([self.photos], self.photos, **arguments)
        self.assertEqual((values["skipped"], values["ignored"]), (1, 2))
        self.assertEqual(contents(self.photos), before)

        self.batch([self.photos], self.photos, **arguments | {"suffix": "-b"})
        self.assertEqual(set(contents(self.photos)) - set(before), {"001-b.jpg"})

    def test_a_photo_whose_name_ends_in_the_suffix_is_a_photo(self):
        photo = save(NOISY, self.photos / "a-clean.jpg")
        self.batch([self.photos], self.photos, suffix="-clean", format="png", method="nlm")
        self.assert_denoised(photo, self.photos / "a-clean-clean.png")

    def test_files_that_overlap_come_out_as_they_do_alone(self):
        """All the settings also reach the engine on that way."""
        photos = self.add_photos(2)
        settings = {"method": "nlm", "sharpen": 40, "shadows": 50, "highlights": 150, "coarse": 20}
        self.batch([self.photos], self.clean, **settings)
        together = (self.clean / photos[1].name).read_bytes()
        for left_out in [None, *(list(settings)[1:] if IS_FULL else ["shadows"])]:
            with self.subTest(left_out=left_out):
                alone = self.folder / f"{left_out}.jpg"
                self.batch(
                    [photos[1]], alone, **{k: settings[k] for k in settings.keys() - {left_out}}
                )
                self.assertEqual(alone.read_bytes() == together, left_out is None)

    def test_a_picture_with_no_even_area_gets_a_note(self):
        y, x = np.mgrid[:256, :256]
        dots = 0.5 + 0.3 * np.sin(1.1 * (x + y)) * np.sin(1.1 * (x - y))
        save(add_noise(np.dstack([dots] * 3), 5), self.photos / "print.png")
        self.add_photos(1)
        summary = self.batch([self.photos], self.clean, method="nlm", quality="fast")["summary"]
        self.assertRegex(summary, "no even area.*\n.*print.png\nDenoised: 2")

    def test_a_named_card_that_is_missing_stops_the_run(self):
        self.add_photos(3)
        message = self.failure([self.photos], self.clean, device="cuda:1000")
        self.assertIn("Failed: 1. Not tried: 2.", message)
        self.assertEqual(contents(self.clean), {})
