"""Usage: make_manual.py OUTPUT CHAPTER...

Joins Markdown pages into one HTML file with its pictures inside, because a sandbox such as
Flatpak's hands the web browser only the one file.
"""

import base64
import mimetypes
import re
import sys
from pathlib import Path

import markdown  # type: ignore[import-untyped, unused-ignore]

HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Stillgrain manual</title>
<style>
:root { color-scheme: light dark; }
body { font: 1rem/1.5 sans-serif; max-width: 56rem; margin: auto; padding: 1rem; }
nav a { display: block; }
section { margin-top: 3rem; }
img { max-width: 100%; }
pre { padding: 0.5rem; overflow-x: auto; background: #8882; }
table { border-collapse: collapse; margin: 1rem 0; }
th, td { border: 1px solid #8886; padding: 0.25rem 0.5rem; text-align: left; }
</style>
<h1>Stillgrain manual</h1>
"""


def convert(chapter: Path, names: set[str]) -> str:
    def embed(image: re.Match[str]) -> str:
        data = base64.b64encode((chapter.parent / image[1]).read_bytes()).decode()
        return f' src="data:{mimetypes.guess_type(image[1])[0]};base64,{data}"'

    def relink(link: re.Match[str]) -> str:
        """A link to a page that is no chapter becomes plain text."""
        page, _, heading = link[1].partition("#")
        name = page.removesuffix(".md") or chapter.stem
        if "://" in page:
            return link[0]
        if name not in names:
            return link[2]
        return f'<a href="#{name}{heading and "."}{heading}">{link[2]}</a>'

    html: str = markdown.markdown(
        chapter.read_text("utf-8"), extensions=["fenced_code", "tables", "toc"]
    )
    html = re.sub(r'(<h\d id=")', rf"\1{chapter.stem}.", html)
    html = re.sub(r'<a href="([^"]*)">(.*?)</a>', relink, html, flags=re.DOTALL)
    html = re.sub(r' src="([^"]*)"', embed, html)
    return f'<section id="{chapter.stem}">\n{html}\n</section>\n'


def link_to(chapter: Path) -> str:
    title = chapter.read_text("utf-8").partition("\n")[0].removeprefix("# ")
    return f'<a href="#{chapter.stem}">{title}</a>'


def main(output: Path, *chapters: Path) -> None:
    names = {chapter.stem for chapter in chapters}
    contents = f"<nav>{''.join(map(link_to, chapters))}</nav>\n"
    output.write_text(HEAD + contents + "".join(convert(one, names) for one in chapters), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
