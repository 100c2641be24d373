"""Turns safetensors files into C: embed_models.py OUTPUT MODEL..."""

import json
import sys
from pathlib import Path

HEADER_LENGTH_BYTES = 8
LINE_BYTES = 2048
ESCAPES = [f"\\{byte:o}" for byte in range(256)]


def embed(path: Path) -> str:
    content = path.read_bytes()
    start = HEADER_LENGTH_BYTES + int.from_bytes(content[:HEADER_LENGTH_BYTES], "little")
    tensors = json.loads(content[HEADER_LENGTH_BYTES:start])
    model_id = tensors.pop("__metadata__")["id"]
    name = path.stem

    # Compilers read a string far sooner than a list of numbers.
    lines = [f"static const _Alignas(uint16_t) uint8_t {name}_values[] ="]
    for at in range(start, len(content), LINE_BYTES):
        lines.append('"' + "".join([ESCAPES[b] for b in content[at : at + LINE_BYTES]]) + '"')
    lines.append(f";\nstatic const SgWeights {name}_tensors[] = {{")
    for key, tensor in tensors.items():
        if tensor["dtype"] != "F16":
            sys.exit(f"{path}: {key} is {tensor['dtype']}, but must be F16")
        shape = ", ".join(map(str, tensor["shape"]))
        values = f"{name}_values + {tensor['data_offsets'][0]}"
        lines.append(f"{{{json.dumps(key)}, {{{shape}}}, {values}}},")
    lines.append("{0}};")
    lines.append(f"const SgModel sg_{name}_model = {{{json.dumps(model_id)}, {name}_tensors}};\n")
    return "\n".join(lines)


if __name__ == "__main__":
    models = "".join(embed(Path(argument)) for argument in sys.argv[2:])
    Path(sys.argv[1]).write_text(
        '#include "engine/methods/network/model.h"\n' + models, encoding="ascii"
    )
