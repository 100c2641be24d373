"""The examples of the README and the manual, and the folder that they expect."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import tifffile
from batch.files import NOISY, FolderTest, save
from ct.dicom import dicom
from ct.phantom import hounsfield, project
from pictures import burst

TOP = Path(__file__).resolve().parents[2]
# Commands that a shell example must use to be run. The others set up, build or test.
OURS = re.compile(r"^(stillgrain |scripts/run +[^ #]|parallel |gimp-console)", re.M)
OTHER_SCRIPTS = re.compile(r"^(?!scripts/run +[^ #])(scripts|bench|training|\.ci)/.*", re.M)
PROFILE = "[Stillgrain Noise Profile]\nversion=1\ncolors=rgb\nencoding=non-linear\nbrightness=0\n"
CHANNEL = "[{}]\ntypical=0.06\ndeviation=0.06\nspectrum=1;1;1;1;1;1;1\n"


@dataclass(frozen=True)
class Example:
    place: str
    language: str
    text: str


def use_two_cards():
    """For a module's setUpModule. Examples may name cuda:0 and cuda:1."""
    plug_in = Path(os.environ["GIMP3_DIRECTORY"], "plug-ins/stillgrain/stillgrain")
    plug_in.unlink()
    plug_in.symlink_to(Path(os.environ["SG_TEST_BUILD"], "tests/command/with-two-cards"))


def find_examples():
    for page in [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]:
        source = page.read_text()
        for block in re.finditer(r"^```(sh|scheme|python)\n(.*?)^```", source, re.M | re.S):
            language, text = block.groups()
            place = f"{page.name}:{source.count(chr(10), 0, block.start()) + 1}"
            if language != "sh":
                yield Example(place, language, text)
            elif OURS.search(text):
                yield Example(place, language, OTHER_SCRIPTS.sub("", text))


def example_with(text):
    (example,) = (example for example in find_examples() if text in example.text)
    return example


class ExampleTest(FolderTest):
    def setUp(self):
        """An empty folder but for what examples may name. `scripts/run` is the bare command."""
        super().setUp()
        self.pictures = self.add_photos(3)
        for name in ["photo.jpg", "photo.png"]:
            save(NOISY, self.folder / name)
        channels = map(CHANNEL.format, ["Luminance", "Red-Blue", "Magenta-Green"])
        (self.folder / "camera.profile").write_text(PROFILE + "".join(channels))
        (self.folder / "sinograms").mkdir()
        (self.folder / "series").mkdir()
        for name in ["sinogram.tif", "sinograms/first.tif"]:
            tifffile.imwrite(self.folder / name, project())
        (self.folder / "series/first.dcm").write_bytes(dicom(hounsfield(32)[1]))
        for number, frame in enumerate(burst(64, 48, 3), 1):
            save(frame, self.folder / f"burst/{number}.jpg")
        scripts = self.folder / "scripts"
        scripts.mkdir()
        for name in ["run", "stillgrain"]:
            (scripts / name).symlink_to(os.environ["SG_TEST_COMMAND"])
        self.path = f"{scripts}:{os.environ['PATH']}"

    def assert_all_denoised(self):
        self.assertEqual(sorted(os.listdir(self.clean)), [photo.name for photo in self.pictures])
        for photo in self.pictures:
            self.assert_denoised(photo, self.clean / photo.name)
