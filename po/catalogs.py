"""Usage: catalogs.py refresh | check-template | check LANGUAGE

`refresh` writes the template from the sources and merges it into each language's catalogue.
"""

import gettext
import itertools
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PO = Path(__file__).resolve().parent
TOP = PO.parent
TEMPLATE = PO / "stillgrain.pot"
SOURCE_FOLDERS = [
    "base",
    "batch",
    "command",
    "cuda",
    "engine",
    "fallback",
    "gimp",
    "operation",
    "plugin",
    "ui",
    "vulkan",
]
# Without line numbers, the files change only when the text does.
LAYOUT = ["--add-location=file", "--width=100"]
# Each dialog's folders in ui/, and the labels there or in the settings that it does not show.
NOT_IN_DIALOGS = {
    "filter canvas controls": {"Noise pro_file"},
    "filter canvas controls stack": {
        "Noise pro_file",
        "Keep _editable",
        "New _layer",
        "Install Filt_er",
    },
    "batch": {"Keep _editable", "New _layer", "_Stop", "_Close"},
}
SLICE_LABELS = {"_Arc", "A_xis", "_Values", "_Iterations", "Su_bsets"}
SLICE_DIALOG = SLICE_LABELS | {"_Method", "L_uminance noise", "_Quality"}
KEYWORDS = ["_", "N_", "C_:1c,2", "NC_:1c,2", "g_dngettext:2,3"]


def run(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=TOP, check=False).returncode == 0


def list_sources() -> list[str]:
    files = (file for folder in SOURCE_FOLDERS for file in (TOP / folder).rglob("*.[ch]"))
    marked = (
        file for file in files if re.search(r"\bN?C?_\(|g_dngettext", file.read_text("utf-8"))
    )
    return sorted(file.relative_to(TOP).as_posix() for file in marked)


def extract(template: Path) -> bool:
    return run(
        *["xgettext", "--from-code=UTF-8", "--add-comments=TRANSLATORS", "--foreign-user"],
        *["--package-name=stillgrain", *LAYOUT, *(f"--keyword={word}" for word in KEYWORDS)],
        *[f"--output={template}", *list_sources()],
    )


def refresh() -> bool:
    (PO / "POTFILES").write_text("".join(f"{name}\n" for name in list_sources()))
    if not extract(TEMPLATE):
        return False
    TEMPLATE.write_text(
        re.sub(r'"POT-Creation-Date:.*\n', "", TEMPLATE.read_text("utf-8")), "utf-8"
    )
    return all(
        run("msgmerge", "--quiet", "--previous", *LAYOUT, "-o", catalog, catalog, TEMPLATE)
        and run("msgattrib", "--no-obsolete", *LAYOUT, "-o", catalog, catalog)
        for catalog in sorted(PO.glob("*.po"))
    )


def check_template() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        fresh = Path(folder, "fresh.pot")
        compare = ["msgcmp", "--use-untranslated", "--no-fuzzy-matching"]
        if extract(fresh) and run(*compare, TEMPLATE, fresh) and run(*compare, fresh, TEMPLATE):
            return True
    print("The template is stale. Run scripts/refresh.")
    return False


def mnemonic_of(label: str) -> str:
    found = re.search(r"_(\w)", label)
    return found[1].lower() if found else ""


def find_labels(dialog: str) -> set[str]:
    sources = [file for folder in dialog.split() for file in TOP.glob(f"ui/{folder}/*.c")]
    sources += [TOP / "engine/settings/settings.c"]
    text = "".join(file.read_text("utf-8") for file in sources)
    return set(re.findall(r'_\("([^"]*_[^"]*)"\)', text)) - NOT_IN_DIALOGS[dialog] - SLICE_LABELS


def check_mnemonics(translations: gettext.NullTranslations, labels: set[str]) -> bool:
    """Two labels of a dialog may share a mnemonic only if they do in English."""
    clashes = [
        pair
        for pair in itertools.combinations(sorted(labels), 2)
        if len({mnemonic_of(label) for label in pair}) == 2
        and len({mnemonic_of(translations.gettext(label)) for label in pair}) == 1
    ]
    for first, second in clashes:
        print(f'"{first}" and "{second}" have the same mnemonic.')
    return not clashes


def check(language: str) -> bool:
    catalog = PO / f"{language}.po"
    with tempfile.TemporaryDirectory() as folder:
        compiled = Path(folder, "catalog.mo")
        if not run("msgfmt", "--check", "--check-accelerators=_", "-o", compiled, catalog):
            return False
        with compiled.open("rb") as stream:
            translations = gettext.GNUTranslations(stream)
    return run("msgcmp", "--no-fuzzy-matching", catalog, TEMPLATE) and all(
        check_mnemonics(translations, labels)
        for labels in [*map(find_labels, NOT_IN_DIALOGS), SLICE_DIALOG]
    )


def main() -> int:
    match sys.argv[1:]:
        case ["refresh"]:
            return not refresh()
        case ["check-template"]:
            return not check_template()
        case ["check", language]:
            return not check(language)
    print(__doc__)
    return 2


if __name__ == "__main__":
    sys.exit(main())
