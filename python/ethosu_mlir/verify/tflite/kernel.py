"""Runs one operator on a real interpreter, as a model of its own."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.verify.network import Array
from ethosu_mlir.verify.tflite.flatbuffer import pack
from ethosu_mlir.verify.tflite.model import Operator, Tensor
from ethosu_mlir.verify.tflite.worker import Backend, Job, get_worker

Shapes = tuple[tuple[int, ...], ...]

WEIGHTED = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED", "TRANSPOSE_CONV")
# These keep the bytes as they are, and change only the shape.
RESHAPES = ("RESHAPE", "SQUEEZE", "EXPAND_DIMS")
COMPARISONS = ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")
_MICRO_UINT8 = ("QUANTIZE", "DEQUANTIZE", "REVERSE_V2", "SHAPE", *RESHAPES)
# Micro reads the indices of these as int32, whatever they are.
_READ_AS_INT32 = (
    *("BATCH_TO_SPACE_ND", "SPACE_TO_BATCH_ND", "PAD", "PADV2", "STRIDED_SLICE", "TRANSPOSE"),
)
# How Micro and LiteRT say that they lack a custom operator.
_UNKNOWN = ("Failed to get registration", "unresolved custom op", "Select TensorFlow op")


def find_misreading(operator: Operator) -> str | None:
    """What Micro's kernel would get wrong in this operator without an error, if anything."""
    name, inputs = operator.name, operator.inputs
    types = [tensor.type_name for tensor in inputs]
    if any(tensor.raw.sparsity for tensor in inputs):
        return "a sparse constant"
    if name == "UNIDIRECTIONAL_SEQUENCE_LSTM" and types[:2] == ["FLOAT32", "INT8"]:
        return "int8 weights"
    if (name, types[-3:]) in (
        ("DEPTHWISE_CONV_2D", ["INT16", "INT8", "INT32"]),
        ("TRANSPOSE_CONV", ["INT8", "INT16", "INT32"]),
    ):
        return "an int32 bias"
    if name in _READ_AS_INT32 and "INT64" in types[1:]:
        return "int64 indices"
    if any(map(operator.option, ("ellipsisMask", "newAxisMask", "offset"))):
        return "an ellipsis, a new axis or an offset"
    # It pads with a field that it never sets, which holds whatever the arena did.
    if name == "SPACE_TO_BATCH_ND" and any(t.data is None or t.data.any() for t in inputs[2:]):
        return "padding"
    # It clamps, and forgets to rescale.
    quantisations = {(t.type.scales, t.type.zero_points) for t in (*inputs, *operator.outputs)}
    if name == "RELU6" and "FLOAT32" not in types and len(quantisations) > 1:
        return "a change of scale"
    return None


def _micro_has(operator: Operator) -> bool:
    """False where Micro would be wrong, and for the types that few of its kernels know."""
    types = {tensor.type_name for tensor in (*operator.inputs, *operator.outputs)}
    if find_misreading(operator) or ("UINT8" in types and operator.name not in _MICRO_UINT8):
        return False
    if operator.name in (*WEIGHTED, "BATCH_MATMUL", "UNIDIRECTIONAL_SEQUENCE_LSTM"):
        return not {"FLOAT32", "INT8"} <= types
    return operator.is_custom or all(tensor.type_name != "INT64" for tensor in operator.inputs)


class UnknownOperatorError(ExecutionError):
    """A custom operator whose kernel only the user's firmware has."""


def _is_unknown(error: ExecutionError) -> bool:
    return any(words in str(error) for words in _UNKNOWN)


def widen_weights(operator: Operator) -> Operator:
    """Gives int4 weights a byte each. The kernels for packed ones are few, and round otherwise."""

    def widen(tensor: Tensor | None) -> Tensor | None:
        if not tensor or tensor.type_name != "INT4" or tensor.data is None or _find_details(tensor):
            return tensor
        packed = tensor.data.view(np.int8)
        values = np.stack([packed << 4 >> 4, packed >> 4], axis=1).ravel()[: tensor.size]
        raw = copy.copy(tensor.raw)
        raw.type = schema.TensorType.INT8
        wide = replace(tensor.type, dtype=values.dtype)
        return replace(tensor, type=wide, type_name="INT8", data=values.view(np.uint8), raw=raw)

    if operator.name not in WEIGHTED or "FLOAT32" in (t.type_name for t in operator.inputs):
        return operator
    return replace(operator, operands=list(map(widen, operator.operands)))


class Kernel:
    """An operator, and the interpreters that may serve it, in order of preference."""

    def __init__(self, operator: Operator) -> None:
        self._operator = operator
        # The tensors that `run` takes and gives. Variables are among both, so no state stays in
        # an interpreter.
        self.sources = [t for t in dict.fromkeys(operator.inputs) if t.data is None]
        self.results = [*operator.outputs, *(t for t in self.sources if t.is_variable)]
        self.served_by: set[Backend] = set()
        self._backends = [b for b in Backend if b is not Backend.MICRO or _micro_has(operator)]
        self._jobs: dict[tuple[Backend, Shapes], Job] = {}
        self._inferred: dict[tuple[object, ...], Shapes] = {}

    def run(self, arrays: Sequence[Array]) -> list[Array]:
        reasons = {}
        for backend in self._backends:
            try:
                results = self.run_on(backend, arrays)
            except ExecutionError as error:
                reasons[backend] = error
                continue
            if not self.served_by:
                # Those that failed from the start lack the kernel. A later failure is about the
                # values, and costs an interpreter only that inference.
                self._backends = [b for b in self._backends if b not in reasons]
            self.served_by.add(backend)
            return results
        if (
            self._operator.is_custom
            and not self.served_by
            and all(map(_is_unknown, reasons.values()))
        ):
            raise UnknownOperatorError("no interpreter has it")
        distinct = {str(reason): backend for backend, reason in reasons.items()}
        details = "; ".join(f"{backend.value}: {reason}" for reason, backend in distinct.items())
        raise ExecutionError(f"no interpreter runs it ({details})")

    def run_on(self, backend: Backend, arrays: Sequence[Array]) -> list[Array]:
        """Runs on this interpreter, whether or not it is to be trusted with the operator."""
        operator = self._operator
        shapes = tuple(array.shape for array in arrays)
        if backend is Backend.MICRO:
            shapes += self._output_shapes(arrays)
        else:
            shapes += tuple(tensor.type.shape for tensor in operator.outputs)

        inputs = self.sources
        # A custom operator may leave part of its outputs unwritten, as the detection
        # post-processing does. Micro lets us clear only inputs, so they are listed as such.
        if operator.is_custom and backend is Backend.MICRO:
            inputs = [*inputs, *operator.outputs]
            blanks = zip(shapes[len(arrays) :], operator.outputs, strict=True)
            arrays = [*arrays, *(np.zeros(shape, tensor.type.dtype) for shape, tensor in blanks)]
        if (backend, shapes) not in self._jobs:
            self._jobs[backend, shapes] = self._make_job(backend, inputs, shapes)
        # Custom operators may keep state inside the interpreter, out of reach of others' aborts.
        worker = get_worker("custom" if operator.is_custom else "builtin")
        return worker.run(self._jobs[backend, shapes], arrays)

    def _output_shapes(self, arrays: Sequence[Array]) -> Shapes:
        """Micro trusts the shapes in the file. Where those are placeholders, LiteRT infers them."""
        outputs = self._operator.outputs
        declared = tuple(tensor.type.shape for tensor in outputs)
        if (
            all(a.shape == t.type.shape for a, t in zip(arrays, self.sources, strict=True))
            and not any(tensor.has_open_shape or tensor.is_blank for tensor in outputs)
            and (any(declared) or not self._operator.is_custom)
        ):
            return declared
        # Only the values of small integer operands can decide a shape.
        key = tuple(
            (a.shape, a.tobytes() if a.dtype == np.int32 and a.size <= 16 else None) for a in arrays
        )
        if key not in self._inferred:
            try:
                results = self.run_on(Backend.LITERT_BUILTIN, arrays)
                self._inferred[key] = tuple(array.shape for array in results[: len(outputs)])
            except ExecutionError:
                self._inferred[key] = declared
        return self._inferred[key]

    def _make_job(self, backend: Backend, inputs: Sequence[Tensor], shapes: Shapes) -> Job:
        operator = self._operator
        actual = dict(zip((*self.sources, *operator.outputs), shapes, strict=True))
        elements = sum(int(np.prod(shape)) for shape in shapes)
        model = pack(_isolate(operator, inputs, self.results, actual))
        return Job(backend, model, len(self.results), len(model) + 4 * elements, operator.is_custom)


def _isolate(
    operator: Operator,
    inputs: Sequence[Tensor],
    outputs: Sequence[Tensor],
    shapes: Mapping[Tensor, tuple[int, ...]],
) -> Any:
    """A model that has only this operator."""
    own = (*operator.inputs, *operator.outputs, *operator.intermediates)
    try:
        scales = {i: operator.neighbours[i] for t in own for i in _find_details(t).values()}
    except IndexError:
        raise ExecutionError("its quantisation refers to a tensor that does not exist") from None
    tensors = dict.fromkeys((*own, *scales.values()))
    numbers = {tensor: number for number, tensor in enumerate(tensors)}

    def indices(group: Sequence[Tensor | None]) -> list[int]:
        return [numbers[tensor] if tensor else -1 for tensor in group]

    alone = copy.copy(operator.raw)
    alone.opcodeIndex = 0
    alone.inputs = indices(operator.operands)
    alone.outputs = indices(operator.outputs)
    alone.intermediates = indices(operator.intermediates)
    subgraph = schema.SubGraphT(
        tensors=[_copy_tensor(t, numbers[t] + 1, shapes.get(t, t.type.shape)) for t in tensors],
        inputs=indices(inputs),
        outputs=indices(outputs),
        operators=[alone],
    )
    for tensor, raw in zip(tensors, subgraph.tensors, strict=True):
        for name, index in _find_details(tensor).items():
            raw.quantization = copy.deepcopy(raw.quantization)
            setattr(raw.quantization.details, name, numbers[scales[index]])
    buffers = [schema.BufferT(), *(schema.BufferT(tensor.data) for tensor in tensors)]
    return schema.ModelT(3, [operator.code], [subgraph], buffers=buffers)


def _find_details(tensor: Tensor) -> dict[str, int]:
    """The indices of the tensors that hold a blockwise quantisation, by their field."""
    details = getattr(tensor.raw.quantization, "details", None)
    indices = {name: getattr(details, name, -1) for name in ("scales", "zeroPoints")}
    return {name: index for name, index in indices.items() if index >= 0}


def _copy_tensor(tensor: Tensor, buffer: int, shape: tuple[int, ...]) -> Any:
    raw = copy.copy(tensor.raw)
    raw.buffer = buffer
    raw.shape = list(shape)
    raw.shapeSignature = None
    if len(shape) == 1 and raw.quantization:
        # Old converters gave a bias the axis of its filter. Micro does not mind, but LiteRT does.
        raw.quantization = copy.copy(raw.quantization)
        raw.quantization.quantizedDimension = 0
    return raw
