"""Calls an original as firmware calls a model compiled with --input-shape, --io-type or --expose.

The original is not edited. It runs whole, on inputs of the shapes that it leaves open, and an
integer edge is taken only with the very quantisation that the original has next to that edge.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ethosu_mlir.verify.network import Array, Entry, TensorType
from ethosu_mlir.verify.tflite.model import Subgraph, Tensor


def fit_inputs(subgraph: Subgraph, compiled: Entry) -> list[TensorType]:
    """The inputs' types, as near to those of `compiled` as the original allows."""
    types = [tensor.type for tensor in subgraph.inputs]
    for position, (tensor, wanted) in enumerate(
        zip(subgraph.inputs, compiled.inputs, strict=False)
    ):
        readers = [op for op in subgraph.operators if tensor in op.inputs and op.name != "SHAPE"]
        if all(op.name == "QUANTIZE" for op in readers) and tensor not in subgraph.outputs:
            results = {result.type for op in readers for result in op.outputs}
            if len(results) == 1 and _stands_for(result := results.pop(), tensor, wanted):
                types[position] = result
        types[position] = replace(types[position], shape=_fit_shape(tensor, wanted.shape))
    return types


def fit_outputs(subgraph: Subgraph, compiled: Entry) -> list[Tensor]:
    """The tensors of the original that the outputs of `compiled` must equal."""
    sources = {
        op.outputs[0]: op.inputs[0]
        for op in subgraph.operators
        if op.name == "DEQUANTIZE" and op.inputs and op.outputs
    }
    tensors = list(subgraph.outputs)
    inner = {tensor.name: tensor for op in subgraph.operators for tensor in op.outputs}
    tensors += [inner[name] for name in compiled.output_names[len(tensors) :] if name in inner]
    for position, (tensor, wanted) in enumerate(zip(tensors, compiled.outputs, strict=False)):
        if tensor in sources and _stands_for(sources[tensor].type, tensor, wanted):
            tensors[position] = sources[tensor]
    return tensors


def feed(array: Array, given: TensorType, tensor: Tensor) -> Array:
    """What to write to an input. Integers become the floats that quantise to them."""
    if given.dtype == tensor.type.dtype:
        return array
    return np.asarray((array.astype(float) - given.zero_point) * given.scales[0], np.float32)


def _stands_for(quantised: TensorType, edge: Tensor, wanted: TensorType) -> bool:
    # Only the width decides, since an .npz says no more. The interfaces are compared in full later.
    return (
        edge.type_name == "FLOAT32"
        and len(quantised.scales) == 1
        and quantised.dtype.kind in "iu"
        and quantised.dtype.itemsize == wanted.dtype.itemsize < edge.type.dtype.itemsize
    )


def _fit_shape(tensor: Tensor, wanted: Sequence[int]) -> tuple[int, ...]:
    shape = tensor.type.shape
    if not tensor.has_open_shape or not len(tensor.raw.shapeSignature) == len(shape) <= len(wanted):
        return shape
    # An .npz pads shapes at the front.
    extents = zip(tensor.raw.shapeSignature, shape, wanted[-len(shape) :], strict=True)
    return tuple(new if mark == -1 and new > 0 else old for mark, old, new in extents)
