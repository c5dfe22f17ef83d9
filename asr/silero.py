"""Rearranges Silero VAD's graph for speed. The arithmetic is unchanged."""

from pathlib import Path

import onnx
from onnx import helper

from asr.speech import SILERO

# What each setting of a convolution becomes when a second axis, which it does not slide along, is added.
_WIDENED = {"kernel_shape": 1, "strides": 1, "dilations": 1, "pads": 0}


def rearrange(source: Path, folder: Path) -> None:
    """Its convolutions see a batch of frames, each a few steps long, and ONNX Runtime takes those one at a time.

    Here the batch becomes the width of one image.
    """
    model = onnx.load(source)
    graph, nodes = model.graph, []
    weights = {tensor.name: tensor for tensor in graph.initializer}
    graph.initializer.append(helper.make_tensor("first_axis", onnx.TensorProto.INT64, [1], [0]))
    for node in graph.node:
        if node.op_type != "Conv":
            nodes.append(node)
            continue
        weights[node.input[1]].dims.append(1)
        for setting in (setting for setting in node.attribute if setting.name in _WIDENED):
            setting.ints[:] = [each for value in setting.ints for each in (value, _WIDENED[setting.name])]
        given, result = node.input[0], node.output[0]
        turned, node.input[0], node.output[0], flat = (f"{result}.{step}" for step in range(4))
        nodes += [
            helper.make_node("Transpose", [given], [turned], perm=[1, 2, 0]),
            helper.make_node("Unsqueeze", [turned, "first_axis"], [node.input[0]]),
            node,
            helper.make_node("Squeeze", [node.output[0], "first_axis"], [flat]),
            helper.make_node("Transpose", [flat], [result], perm=[2, 0, 1]),
        ]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, graph.initializer))
    onnx.save(model, folder / SILERO)
