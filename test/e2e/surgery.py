"""Changes existing .tflite models. Each function takes a path or bytes, and returns bytes."""

from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from ethosu_mlir.verify.tflite.kernel import WEIGHTED
from ethosu_mlir.verify.tflite.memory import PLAN
from ethosu_mlir.verify.tflite.model import Model
from tflite_schema import make_buffer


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
