"""A denoiser as an ONNX model in 8 bits, with its own whole weights and steps.

The peers get the form that they run fastest. Sums of blocks stay in 8 bits, where Stillgrain keeps
16, and going up is a 1x1 convolution, since ONNX Runtime has no transposed one in integers.
"""

from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor

from training.networks.denoiser import Denoiser
from training.networks.graph import FEATURE_LIMIT, Node
from training.networks.rounding import round_weight

OPSET, IR_VERSION = 13, 8
SIGNED_ZERO = 128  # on x86, both peers want their inputs unsigned


class Model:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Inputs are the names of earlier results, or constants. Returns the result's name."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        result = f"result{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def round(self, name: str, step: float, is_signed: bool) -> str:
        scale = np.float32(step), np.uint8(SIGNED_ZERO if is_signed else 0)
        return self.add("DequantizeLinear", self.add("QuantizeLinear", name, *scale), *scale)

    def scaled(self, whole: Tensor, steps: Tensor) -> str:
        return self.add("DequantizeLinear", whole, steps, whole.new_zeros(len(whole)), axis=0)

    def serialize(self, result: str) -> bytes:
        features, unit, change = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, channels, None, None])
            for name, channels in (("features", 16), ("unit", 1), (result, 16))
        )
        graph = helper.make_graph(self.nodes, "net", [features, unit], [change], self.constants)
        opsets = [helper.make_opsetid("", OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)
        return bytes(model.SerializeToString())


def convolve(model: Model, node: Node, module: Any, source: str, biases: Tensor | None) -> str:
    whole, steps = round_weight(module.weight)
    steps = steps.flatten()
    if node.kind == "up":
        whole, steps = whole.permute(2, 3, 0, 1).flatten(0, 2)[..., None, None], steps.repeat(4)
    inputs = [source, model.scaled(whole.to(torch.int8), steps)]
    if biases is not None:
        units = steps * module.rounding.step
        inputs.append(model.scaled((biases / units).round().int(), units))
    pads, strides = [int(node.kind == "3x3")] * 4, [2 if node.kind == "down" else 1] * 2
    return model.add("Conv", *inputs, pads=pads, strides=strides)


@torch.no_grad()
def to_onnx(denoiser: Denoiser, code: Tensor) -> bytes:
    """It takes `features` and `unit`, and gives the last convolution's result."""
    graph: Any = denoiser.graph
    model, (head, *inner, tail) = Model(), graph.nodes
    biases = iter(denoiser.biases(denoiser.condition(code).relu())[0].split(graph.bias_counts))
    steps = {node.input: float(graph[node.name].rounding.step) for node in inner}
    steps[tail.input] = max(steps.values())

    result = model.add("Div", model.add("Conv", "features", graph[head.name].weight.data), "unit")
    limits = np.array([0 if head.relu else -FEATURE_LIMIT, FEATURE_LIMIT], np.float32)
    result = model.add("Clip", result, *limits)
    results = {head.name: model.round(result, steps[head.name], not head.relu)}
    for node in inner:
        own_biases, step = next(biases) if node.biased else None, steps[node.name]
        result = convolve(model, node, graph[node.name], results[node.input], own_biases)
        if node.kind == "up":
            result = model.add("DepthToSpace", model.round(result, step, True), blocksize=2)
        if node.addend:
            result = model.add("Add", model.round(result, step, True), results[node.addend])
        if node.relu:
            result = model.add("Relu", result)
        results[node.name] = model.round(result, step, not node.relu)
    return model.serialize(
        model.add("Conv", results[tail.input], graph[tail.name].weight.data, pads=[1] * 4)
    )
