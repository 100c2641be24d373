"""Turns safetensors files into C, and checks their graphs: embed_models.py OUTPUT MODEL..."""

import json
import struct
import sys
from pathlib import Path
from typing import Any, NamedTuple

HEADER_LENGTH_BYTES = 8
LINE_BYTES = 2048
ESCAPES = [f"\\{byte:o}" for byte in range(256)]
BLOCK = 16
KINDS = {"3x3": (3, 0), "down": (2, 1), "up": (2, -1)}  # the kernel's side, and the change of scale
STEPS_SUFFIX = "_step"
# As in stages/integer-math.h.
MAX_INTEGER_INPUTS, MAX_INTEGER_WEIGHT = 256, 64
SMALL_BYTES = bytes(w % 256 for w in range(-MAX_INTEGER_WEIGHT, MAX_INTEGER_WEIGHT + 1))

Json = dict[str, Any]


class ModelError(Exception):
    pass


class Result(NamedTuple):
    """What a node gives to those that read it."""

    number: int
    scale: int
    channels: int


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise ModelError(complaint)


def embed_tensors(model: str, tensors: Json) -> list[str]:
    def place(key: str) -> str:
        return f"{model}_values + {tensors[key]['data_offsets'][0]}"

    lines = [f"static const SgWeights {model}_tensors[] = {{"]
    for key, tensor in tensors.items():
        has_steps = key + STEPS_SUFFIX in tensors
        expected = "I8" if has_steps else "F16"
        require(tensor["dtype"] == expected, f"{key} is {tensor['dtype']}, but must be {expected}")
        shape = ", ".join(map(str, tensor["shape"]))
        steps = place(key + STEPS_SUFFIX) if has_steps else "NULL"
        lines.append(f"{{{json.dumps(key)}, {{{shape}}}, {place(key)}, {steps}}},")
    return [*lines, "{0}};"]


def read_input_step(node: str, tensors: Json, values: bytes) -> float:
    """0 for a node that was not trained for integers. One that was must fit their kernels."""
    if f"{node}.rounding.step" not in tensors:
        return 0
    weight, step = tensors[f"{node}.weight"], tensors[f"{node}.rounding.step"]
    inputs = weight["shape"][1]
    require(weight["dtype"] == "I8", f"{node} has a step, so its weights must be I8")
    require(inputs <= MAX_INTEGER_INPUTS, f"{node} has more than {MAX_INTEGER_INPUTS} inputs")
    too_large = values[slice(*weight["data_offsets"])].translate(None, SMALL_BYTES)
    require(not too_large, f"{node} has weights beyond {MAX_INTEGER_WEIGHT}")
    return float(struct.unpack_from("<e", values, step["data_offsets"][0])[0])


def check_rounding(name: str, nodes: list[Json], steps: list[float]) -> None:
    """The engine's floating-point convolutions meet fixed point only at a graph's two ends."""
    is_inner = [0 < number < len(nodes) - 1 for number in range(len(nodes))]
    require([s > 0 for s in steps] == is_inner, f"{name} must round all inner nodes and no other")
    for end in nodes[0], nodes[-1]:
        is_plain = end["kind"] == "3x3" and not end["biased"] and end["addend"] is None
        require(is_plain, f"{name}.{end['name']} must be a 3x3 without biases or addend")
    require(not any(node["is_result"] for node in nodes[:-1]), f"{name} must have one result")
    require(nodes[-1]["channels"] == BLOCK, f"{name} must end with {BLOCK} channels")
    widest = max(node["channels"] for node in nodes)
    require(widest <= MAX_INTEGER_INPUTS, f"{name} has more than {MAX_INTEGER_INPUTS} channels")


def embed_nodes(
    model: str, name: str, nodes: list[Json], tensors: Json, values: bytes
) -> list[str]:
    results = {"input": Result(0, 0, BLOCK)}
    lines = [f"{{.channels = {BLOCK}}},"]
    input_steps = []
    for node in nodes:
        key, addend = f"{name}.{node['name']}.weight", node["addend"]
        require(node["kind"] in KINDS, f"{key} is of an unknown kind")
        require(node["input"] in results, f"{key} reads no earlier node")
        require(
            (node["input"] == "input") == (len(results) == 1), f"{key}: only a head reads pixels"
        )
        source, (side, step) = results[node["input"]], KINDS[node["kind"]]
        own = Result(len(results), source.scale + step, node["channels"])
        require(own.scale >= 0, f"{key} goes up from the finest scale")
        require(own.channels % BLOCK == 0, f"{key} needs whole blocks of {BLOCK} channels")
        shape = [own.channels, source.channels, side, side]
        require(tensors.get(key, {}).get("shape") == shape, f"{key} must have the shape {shape}")
        fits = addend is None or (addend in results and results[addend][1:] == own[1:])
        require(fits, f"{key} adds no earlier node of its own size")
        results[node["name"]] = own
        input_steps.append(read_input_step(key.removesuffix(".weight"), tensors, values))
        fields = (
            f"SG_CONVOLUTION_{node['kind'].upper()}",
            own.scale,
            own.channels,
            source.number,
            "SG_NO_NODE" if addend is None else results[addend].number,
            *(int(node[flag]) for flag in ("relu", "biased", "is_result")),
            f"{model}_tensors + {list(tensors).index(key)}",
            input_steps[-1],
        )
        lines.append(f"{{{', '.join(map(str, fields))}}},")
    if any(input_steps):
        check_rounding(name, nodes, input_steps)
    biased = sum(node["channels"] for node in nodes if node["biased"])
    biases = tensors.get(name.removesuffix("graph") + "biases.bias", {"shape": [0]})
    require(biases["shape"] == [biased], f"{name} needs {biased} biases")
    return lines


def embed_graphs(model: str, graphs: Json, tensors: Json, values: bytes) -> list[str]:
    lines, entries = [], []
    for number, (name, graph) in enumerate(graphs.items()):
        require(graph["cell_px"] in (1, 2), f"{name} must have cells of 1 or 2 pixels")
        nodes = embed_nodes(model, name, graph["nodes"], tensors, values)
        array = f"{model}_nodes_{number}"
        lines += [f"static const SgNode {array}[] = {{", *nodes, "};"]
        lines.append(f"G_STATIC_ASSERT({len(nodes)} <= SG_MAX_NODES);")
        prefix = json.dumps(name.removesuffix("graph"))
        entries.append(f"{{{prefix}, {graph['cell_px']}, {len(nodes)}, {array}}},")
    return [*lines, f"static const SgGraph {model}_graphs[] = {{", *entries, "{0}};"]


def embed(path: Path) -> str:
    content = path.read_bytes()
    start = HEADER_LENGTH_BYTES + int.from_bytes(content[:HEADER_LENGTH_BYTES], "little")
    tensors = json.loads(content[HEADER_LENGTH_BYTES:start])
    metadata, model = tensors.pop("__metadata__"), path.stem

    # Compilers read a string far sooner than a list of numbers.
    lines = [f"static const uint8_t {model}_values[] ="]
    for at in range(start, len(content), LINE_BYTES):
        lines.append('"' + "".join([ESCAPES[b] for b in content[at : at + LINE_BYTES]]) + '"')
    try:
        lines += [";", *embed_tensors(model, tensors)]
        lines += embed_graphs(
            model, json.loads(metadata.get("graphs", "{}")), tensors, content[start:]
        )
    except ModelError as error:
        sys.exit(f"{path}: {error}")
    members = f"{json.dumps(metadata['id'])}, {model}_tensors, {model}_graphs"
    return "\n".join([*lines, f"const SgModel sg_{model}_model = {{{members}}};\n"])


if __name__ == "__main__":
    models = "".join(embed(Path(argument)) for argument in sys.argv[2:])
    Path(sys.argv[1]).write_text(
        '#include "engine/methods/network/model.h"\n' + models, encoding="ascii"
    )
