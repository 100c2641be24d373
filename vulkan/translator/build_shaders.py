"""build_shaders.py GLSLANG OUTPUT DEPFILE SHADER...

Compiles the shaders, and writes them as the C table of vulkan/shaders.h. Each one's translated GLSL
stays in a folder beside OUTPUT."""

import hashlib
import re
import struct
import subprocess
import sys
from pathlib import Path

from c_types import size_of
from tokens import COMMENT, TranslationError
from translate import Translator

TOP = Path(__file__).resolve().parents[2]
TRANSLATED = "translated.glsl"


def find_sources(shader: Path) -> list[Path]:
    names = re.findall(r'#include "(.+)"', shader.read_text("utf-8"))
    included = (shader.with_name(name) for name in names if name != TRANSLATED)
    return [shader, *(source for path in included for source in find_sources(path))]


def compile_shader(glslang: str, translator: Translator, shader: Path, folder: Path) -> bytes:
    text = "\n".join(COMMENT.sub("", path.read_text("utf-8")) for path in find_sources(shader))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / TRANSLATED).write_text(translator.translate_for(text), "utf-8")
    binary = folder / "shader.spv"
    options = ["--quiet", "--target-env", "vulkan1.3", "-g0", f"-I{folder}", "-o", str(binary)]
    options.append(f"-DCOMMAND_BYTES={size_of(translator.command)}")
    if subprocess.run([glslang, *options, shader], check=False).returncode != 0:
        sys.exit(f"{shader} does not compile.")
    return binary.read_bytes()


def main(glslang: str, output: str, depfile: str, *shaders: str) -> None:
    translator = Translator(TOP, "vulkan/blocks.h")
    lines = ['#include "vulkan/shaders.h"', '#include "vulkan/blocks.h"']
    lines += translator.layout_assertions()
    rows, digest = [], hashlib.sha256()
    sources = [*translator.preprocessor.files, *Path(__file__).parent.glob("*.py")]
    for shader in map(Path, shaders):
        name = shader.stem.replace("-", "_")
        code = compile_shader(glslang, translator, shader, Path(output).with_suffix("") / name)
        words = ",".join(str(word) for (word,) in struct.iter_unpack("<I", code))
        lines.append(f"static const uint32_t {name}_code[] = {{{words}}};")
        stage = f"SG_STAGE_{name.upper()}"
        index = (
            stage if stage in translator.declarations.enumerators else f"SG_{name.upper()}_SHADER"
        )
        rows.append(f'[{index}] = {{"{name}", {name}_code, sizeof {name}_code}},')
        digest.update(code)
        sources += find_sources(shader)
    lines += ["const SgShader sg_shaders[SG_SHADER_COUNT] = {", *rows, "};"]
    lines.append(f'const char sg_shaders_digest[] = "{digest.hexdigest()}";')
    Path(output).write_text("\n".join(lines) + "\n", "utf-8")
    paths = (re.sub(r"([ #'])", r"\\\1", path.as_posix()) for path in dict.fromkeys(sources))
    Path(depfile).write_text(f"{output}: {' '.join(paths)}\n", "utf-8")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except TranslationError as error:
        sys.exit(f"{error}. docs/architecture.md tells what C the shaders can share.")
