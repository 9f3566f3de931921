"""Runs one operator on a real interpreter, as a model of its own."""

import copy
from collections.abc import Mapping, Sequence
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
_MICRO_UINT8 = ("QUANTIZE", "DEQUANTIZE", "REVERSE_V2", "SHAPE", *RESHAPES)


def _micro_has(operator: Operator) -> bool:
    """False where Micro lacks the kernel but might run another in its place, without a word."""
    inputs = operator.inputs
    types = {tensor.type_name for tensor in (*inputs, *operator.outputs)}
    if "UINT8" in types and operator.name not in _MICRO_UINT8:
        return False
    if any(tensor.raw.sparsity for tensor in inputs):
        return False
    if operator.name in (*WEIGHTED, "BATCH_MATMUL", "UNIDIRECTIONAL_SEQUENCE_LSTM"):
        return not {"FLOAT32", "INT8"} <= types
    # It reads axes, sizes and paddings as int32.
    if any(tensor.type_name == "INT64" for tensor in inputs) and not operator.is_custom:
        return False
    if operator.name == "STRIDED_SLICE":
        return not any(map(operator.option, ("ellipsisMask", "newAxisMask", "offset")))
    if operator.name == "SPACE_TO_BATCH_ND":
        # It pads with a field that it never sets, which holds whatever the arena did.
        return False
    if operator.name == "RELU6":
        # It clamps, and forgets to rescale.
        return len({(t.type.scales, t.type.zero_points) for t in (*inputs, *operator.outputs)}) == 1
    return True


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
                results = self._run_on(backend, arrays)
            except ExecutionError as error:
                reasons[backend] = error
                continue
            if not self.served_by:
                # Those that failed from the start lack the kernel. A later failure is about the
                # values, and costs an interpreter only that inference.
                self._backends = [b for b in self._backends if b not in reasons]
            self.served_by.add(backend)
            return results
        distinct = {str(reason): backend for backend, reason in reasons.items()}
        details = "; ".join(f"{backend.value}: {reason}" for reason, backend in distinct.items())
        raise ExecutionError(f"no interpreter runs it ({details})")

    def _run_on(self, backend: Backend, arrays: Sequence[Array]) -> list[Array]:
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
            and not any(tensor.has_open_shape for tensor in outputs)
            and (any(declared) or not self._operator.is_custom)
        ):
            return declared
        # Only the values of small integer operands can decide a shape.
        key = tuple(
            (a.shape, a.tobytes() if a.dtype == np.int32 and a.size <= 16 else None) for a in arrays
        )
        if key not in self._inferred:
            try:
                results = self._run_on(Backend.LITERT_BUILTIN, arrays)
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
    tensors = dict.fromkeys((*operator.inputs, *operator.outputs, *operator.intermediates))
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
    buffers = [schema.BufferT(), *(schema.BufferT(tensor.data) for tensor in tensors)]
    return schema.ModelT(3, [operator.code], [subgraph], buffers=buffers)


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
