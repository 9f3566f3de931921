"""Changes existing .tflite models. Each function takes a path or bytes, and returns bytes."""

from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from ethosu_mlir.verify.tflite.kernel import WEIGHTED
from ethosu_mlir.verify.tflite.memory import PLAN
from ethosu_mlir.verify.tflite.model import Model
from support.tflite.schema import make_buffer


def read(model):
    return model if isinstance(model, bytes) else Path(model).read_bytes()


def operator_names(model):
    return [operator.name for operator in Model(read(model)).subgraphs[0].operators]


def cut(model, keep):
    """Keeps the operators `[:keep]`. What they made for the rest becomes the outputs."""
    raw = unpack(read(model))
    graph, view = raw.subgraphs[0], Model(read(model)).subgraphs[0]
    needed = {*view.outputs, *(t for operator in view.operators[keep:] for t in operator.inputs)}
    made = [t for operator in view.operators[:keep] for t in operator.outputs]
    graph.outputs = [view.tensors.index(t) for t in made if t in needed and t.is_numeric]
    graph.operators = graph.operators[:keep]
    raw.signatureDefs = None
    return pack(raw)


def move_bias(model, channel, steps=1):
    """Moves one bias of the last layer by whole steps of that layer's output."""
    raw = unpack(read(model))
    layer = [op for op in Model(read(model)).operators() if op.name in WEIGHTED][-1]
    x, weights, bias = layer.inputs
    weight_scale = weights.type.scales[channel % len(weights.type.scales)]
    step = layer.outputs[0].type.scales[0] / (x.type.scales[0] * weight_scale)
    values = bias.constant().copy()
    values[channel] += steps * round(step)
    raw.buffers[bias.raw.buffer] = make_buffer(values)
    return pack(raw)


def find_mutable_layers(model):
    """The places of the layers with constant 8-bit weights, and whether each has a bias to move."""
    layers = {}
    for place, layer in enumerate(Model(read(model)).subgraphs[0].operators):
        if layer.name not in WEIGHTED:
            continue
        x, weights, bias = _operands(layer)
        if x.type.scales and weights.data is not None and weights.type_name in ("INT8", "UINT8"):
            layers[place] = bool(bias) and bias.data is not None and min(weights.type.scales) > 0
    return layers


def _operands(layer):
    """The input, the weights and the bias."""
    operands = [*layer.operands, None]
    return (
        (operands[2], operands[1], operands[3]) if layer.name == "TRANSPOSE_CONV" else operands[:3]
    )


def _replace_constant(model, tensor, values):
    """Other tensors may share its buffer, so it gets a new one."""
    raw = unpack(read(model))
    raw.subgraphs[0].tensors[tensor].buffer = len(raw.buffers)
    raw.buffers.append(make_buffer(values))
    return pack(raw)


def negate_weights(model, place):
    graph = Model(read(model)).subgraphs[0]
    _, weights, _ = _operands(graph.operators[place])
    limits = np.iinfo(weights.type.dtype)
    values = 2 * weights.type.zero_point - weights.constant().astype(int)
    values = values.clip(limits.min, limits.max).astype(weights.type.dtype)
    return _replace_constant(model, graph.tensors.index(weights), values)


def move_biases(model, place, channels=slice(None)):
    """Raises the biases of a layer by a step of that layer's output, or by 1 if that is more."""
    graph = Model(read(model)).subgraphs[0]
    layer = graph.operators[place]
    x, weights, bias = _operands(layer)
    steps = layer.outputs[0].type.scales[0] / (x.type.scales[0] * np.array(weights.type.scales))
    values = bias.constant().astype(float)
    values[channels] = (values + np.ceil(steps))[channels].clip(
        max=np.iinfo(bias.type.dtype).max // 2
    )
    return _replace_constant(model, graph.tensors.index(bias), values.astype(bias.type.dtype))


def edit_plan(model, edit):
    """Calls `edit` on the list of the words of the memory plan: three, then the offsets."""
    raw = unpack(read(model))
    (buffer,) = (entry.buffer for entry in raw.metadata if entry.name.decode() == PLAN)
    words = raw.buffers[buffer].data.view("<i4").tolist()
    edit(words)
    raw.buffers[buffer] = make_buffer(np.array(words, "<i4"))
    return pack(raw)


def with_plan(model, offsets):
    """Gives a model of one subgraph a memory plan, from offsets by tensor index."""
    raw = unpack(read(model))
    count = len(raw.subgraphs[0].tensors)
    words = [0, 1, count, *(offsets.get(index, -1) for index in range(count))]
    raw.metadata = [schema.MetadataT(PLAN, len(raw.buffers))]
    raw.buffers.append(make_buffer(np.array(words, "<i4")))
    return pack(raw)
