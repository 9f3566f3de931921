"""Rewrites an integer model as a converter from quantised ONNX would give it."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ethosu_mlir.verify.tflite.flatbuffer import pack, unpack
from ethosu_mlir.verify.tflite.model import Model
from support.tflite.schema import make_buffer, make_code, make_operator, make_tensor


class _Rewriter:
    def __init__(self, model, spells_quantize):
        self.raw, self.view = unpack(model), Model(model).subgraphs[0]
        self.graph = self.raw.subgraphs[0]
        self.spells_quantize = spells_quantize
        self.operators, self.graph.operators = self.graph.operators, []

    def add_real(self, shape, values=None):
        if values is not None:
            self.raw.buffers.append(make_buffer(np.asarray(values, np.float32)))
        buffer = 0 if values is None else len(self.raw.buffers) - 1
        index = len(self.graph.tensors)
        self.graph.tensors.append(make_tensor(f"real{index}", shape, "float32", buffer))
        return index

    def emit(self, name, inputs, output):
        self.raw.operatorCodes.append(make_code(name))
        code = len(self.raw.operatorCodes) - 1
        self.graph.operators.append(make_operator(name, code, inputs, [output]))
        return output

    def dequantize(self, index):
        if index < 0 or not self.view.tensors[index].type.scales:
            return index
        tensor = self.view.tensors[index]
        shape = tensor.type.shape
        if tensor.data is None:
            return self.emit("DEQUANTIZE", [index], self.add_real(shape))
        axis = tensor.raw.quantization.quantizedDimension if len(shape) > 1 else 0
        along = [-1 if each == axis else 1 for each in range(len(shape))]
        stored = tensor.constant().astype(np.int64) - np.reshape(tensor.type.zero_points, along)
        return self.add_real(shape, stored * np.reshape(tensor.type.scales, along))

    def quantize(self, real, index):
        if not self.spells_quantize:
            self.emit("QUANTIZE", [real], index)
            return
        result = self.view.tensors[index].type
        limits = np.iinfo(result.dtype)
        steps = [("DIV", result.scales), ("ROUND", None), ("ADD", result.zero_points)]
        for name, number in [*steps, ("MAXIMUM", [limits.min]), ("MINIMUM", [limits.max])]:
            operands = [real, self.add_real([1], number)] if number else [real]
            real = self.emit(name, operands, self.add_real(result.shape))
        self.emit("CAST", [real], index)

    def rewrite(self, operator):
        results = [self.view.tensors[index] for index in operator.outputs]
        code = self.raw.operatorCodes[operator.opcodeIndex].builtinCode
        if code == schema.BuiltinOperator.QUANTIZE or not all(r.type.scales for r in results):
            self.graph.operators.append(operator)
            return
        stored = list(operator.outputs)
        operator.inputs = [self.dequantize(index) for index in operator.inputs]
        operator.outputs = [self.add_real(result.type.shape) for result in results]
        self.graph.operators.append(operator)
        for real, index in zip(operator.outputs, stored, strict=True):
            self.quantize(real, index)


def to_qdq(model, spells_quantize=False):
    """Each operator computes in floats, between DEQUANTIZE and QUANTIZE, on float constants."""
    rewriter = _Rewriter(model, spells_quantize)
    for operator in rewriter.operators:
        rewriter.rewrite(operator)
    return pack(rewriter.raw)
