"""Nothing is replaced unasked, and success means that each picture has its own output."""

import os
import shutil
import threading

from batch.calls import BatchTest
from batch.files import CLEAN, NOISY, contents, load, save, tag
from pictures import add_noise

OTHER = add_noise(CLEAN[::-1, ::-1], 15, 2)
FOREIGN = "exists, and is not its output"


class Existing(BatchTest):
    def call(self, inputs, output, arguments):
        return super().call(inputs, output, {"method": "nlm", "quality": "fast"} | arguments)

    def assert_left_alone(self, message, inputs, output, **arguments):
        before = contents(self.folder)
        self.assertRegex(self.failure(inputs, output, **arguments), message)
        self.assertEqual(contents(self.folder), before)

    def test_a_pattern_that_matches_two_photos(self):
        """The shell makes the second one the output. They are frames of one burst."""
        first, second = self.add_photos(2)
        self.assert_left_alone(FOREIGN, [first], second)
        shutil.copy(first, second)
        self.assert_left_alone(FOREIGN, [first], second)

    def test_a_named_output_is_written_again_only_from_the_same_input(self):
        first, second = self.add_photos(2)
        result = self.folder / "clean.png"
        self.batch([first], result, luminance=10, color=10)
        self.assertEqual(self.batch([first], result)["denoised"], 1)
        self.assert_denoised(first, result)
        self.assert_left_alone(FOREIGN, [second], result)
        self.assertEqual(self.batch([second], result, existing="replace")["denoised"], 1)

    def test_an_edited_output_stays(self):
        photo, result = save(NOISY, self.photos / "a.pgm"), self.folder / "clean.pgm"
        self.batch([photo], result)
        result.write_bytes(result.read_bytes()[:-9] + bytes(9))
        self.assert_left_alone("edited since", [photo], result)

    def test_two_cards_with_one_name(self):
        first, second = (
            save(add_noise(CLEAN, 15, i), self.folder / f"{i}/IMG_1.JPG") for i in [1, 2]
        )
        self.batch([first.parent], self.clean)
        self.assert_left_alone(FOREIGN, [second.parent], self.clean)
        tag([first, self.clean / first.name], "-Rating=5")
        self.assertEqual(self.batch([first.parent.rename(self.photos)], self.clean)["skipped"], 1)

    def test_outputs_without_a_mark(self):
        """As the first release wrote them. They count as done, and are never replaced."""
        photo = save(NOISY, self.photos / "a.jpg")
        tag([photo], "-Orientation=6")
        result = save(CLEAN.transpose(1, 0, 2)[:, ::-1], self.clean / "a.png")
        before = result.read_bytes()
        self.assertEqual(self.batch([self.photos], self.clean, format="png")["skipped"], 1)
        self.assertEqual(self.batch([photo], result)["skipped"], 1)
        self.assertEqual(result.read_bytes(), before)
        save(1 - load(result), result)
        self.assert_left_alone(FOREIGN, [photo], result)

    def test_another_frame_of_the_burst_without_a_mark(self):
        photo, result = save(NOISY, self.photos / "a.jpg"), save(CLEAN, self.clean / "a.jpg")
        tag([photo, result], "-DateTimeOriginal=2024:05:01 12:00:00", "-SubSecTimeOriginal=10")
        self.assertIn("looks like its output", self.batch([self.photos], self.clean)["summary"])
        tag([result], "-SubSecTimeOriginal=20")
        self.assert_left_alone(FOREIGN, [self.photos], self.clean)

    def test_a_file_that_another_program_writes_meanwhile_stays(self):
        photo, result = save(NOISY, self.photos / "a.jpg"), self.folder / "a.jpg"
        is_over = threading.Event()

        def write():
            with result.open("ab", buffering=0) as file:
                while not is_over.wait(0.001):
                    file.write(b"x")

        writer = threading.Thread(target=write)
        writer.start()
        try:
            message = self.failure([photo], result, existing="replace")
        finally:
            is_over.set()
            writer.join()
        self.assertIn("Another program wrote", message)
        self.assertEqual(set(result.read_bytes()), set(b"x"))

    def test_outputs_beside_their_inputs(self):
        save(NOISY, self.photos / "a.jpg")
        self.batch([self.photos], self.photos, format="png")
        before = contents(self.photos)
        values = self.batch([self.photos], self.photos, format="png")
        self.assertEqual((values["skipped"], values["ignored"]), (1, 1))
        self.assertEqual(contents(self.photos), before)
        save(OTHER, self.photos / "a.png")
        self.assert_left_alone("overwrite another input", [self.photos], self.photos, format="png")

    def test_in_place_each_picture_is_denoised_once(self):
        for extension in ["jpg", "png", "tif", "webp", "bmp", "ppm"]:
            save(NOISY[:32, :32], self.photos / f"a.{extension}")
        self.assert_left_alone("overwrite itself", [self.photos], self.photos)
        self.assertEqual(self.batch([self.photos], self.photos, existing="replace")["denoised"], 6)
        before = contents(self.photos)
        self.assertEqual(self.batch([self.photos], self.photos, existing="replace")["skipped"], 6)
        self.assertEqual(self.batch([self.photos / "a.png"], self.photos / "a.png")["skipped"], 1)
        self.assertEqual(contents(self.photos), before)

    def test_the_parent_of_a_link(self):
        meant = save(NOISY, self.photos / "a.png")
        original = shutil.copy(meant, self.folder / "original.png")
        other = save(OTHER, self.folder / "a.png").read_bytes()
        (self.photos / "inner").mkdir()
        (self.folder / "link").symlink_to("photos/inner")
        self.batch([f"{self.folder}/link/../a.png"], f"{self.folder}/link/../a.png")
        self.assert_denoised(original, meant)
        self.assertEqual((self.folder / "a.png").read_bytes(), other)

    def test_a_link_in_place(self):
        (photo,) = self.add_photos(1)
        original, link = shutil.copy(photo, self.folder / "original.jpg"), self.folder / "link.jpg"
        link.symlink_to(photo.relative_to(self.folder))
        photo.chmod(0o640)
        os.utime(photo, (1, 1))
        self.batch([link], link)
        self.assertTrue(link.is_symlink())
        self.assert_denoised(original, photo)
        self.assertEqual(photo.stat().st_mode & 0o777, 0o640)
        self.assertGreater(photo.stat().st_mtime, 2)

    def test_a_link_that_leads_nowhere_stays(self):
        (photo,) = self.add_photos(1)
        (self.folder / "link.jpg").symlink_to("unmounted/a.jpg")
        self.assert_left_alone("is not a file", [photo], self.folder / "link.jpg")

    def test_a_private_photo_stays_private(self):
        (photo,) = self.add_photos(1)
        photo.chmod(0o600)
        result = self.folder / "a.jpg"
        for _ in ["new", "replaced"]:
            self.batch([photo], result)
            self.assertEqual(result.stat().st_mode & 0o777, 0o600)
            result.chmod(0o644)

    def test_a_raw_file_is_named_as_such(self):
        raw = save(NOISY, self.photos / "a.tif").rename(self.photos / "a.NEF")
        self.assert_left_alone("camera's raw file", [raw], self.folder / "a.png")
        self.assert_left_alone("camera's raw file", [self.photos], self.clean)
        save(NOISY, self.photos / "a.JPG")
        values = self.batch([self.photos], self.clean)
        self.assertEqual((values["denoised"], values["ignored"]), (1, 1))
        self.assertRegex(values["summary"], "camera's raw file.*\n.*a.NEF")
        shutil.copy(raw, self.photos / "b.NEF")
        self.assert_left_alone("Failed: .*raw file.*\n.*b.NEF", [self.photos], self.clean)

    def test_a_picture_in_another_format_is_not_passed_over(self):
        self.add_photos(1)
        for name in ["a.gif", "b.PSD"]:
            save(NOISY, self.photos / name)
        message = self.failure([self.photos], self.clean)
        self.assertRegex(message, "not write its format.*\n.*a.gif\n.*b.PSD\nDenoised: 1")
