"""Usage: seeds.py FOLDER

Writes the tests' own inputs into FOLDER/files and FOLDER/key-files."""

import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(TESTS), str(TESTS / "gimp")]

from batch.files import encode  # noqa: E402
from ct.dicom import dicom, rescale  # noqa: E402

from batch import kinds  # noqa: E402

MAX_BYTES = 40000


def list_pictures():
    pictures = kinds.kept() | kinds.compressed()
    pictures |= {name: data for name, (data, _) in (kinds.noted() | kinds.refused()).items()}
    for kind in ["webp", "bmp", "tif", "avif"]:
        pictures[f"tiny.{kind}"] = encode(kinds.FAINT[:8, :8], kind)
    pictures["text.ppm"] = encode(kinds.COLOR[:3, :3], "ppm", "-compress", "none")
    pictures["slice.dcm"] = dicom(999 * kinds.COLOR[:3, :3, 0], more=rescale(-1024))
    pictures["layers.xcf"] = (TESTS / "operation/fixtures/editable-0.1.0.xcf").read_bytes()
    return {name: data[:MAX_BYTES] for name, data in pictures.items()}


def list_key_files():
    preset = (TESTS / "engine/files/version-1.preset").read_bytes()
    return {"preset": preset, "profile": preset[preset.index(b"[Stillgrain Noise Profile]") :]}


for target, files in {"files": list_pictures(), "key-files": list_key_files()}.items():
    folder = Path(sys.argv[1], target)
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
