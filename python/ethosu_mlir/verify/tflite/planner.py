"""What TFLite Micro's planner adds to a model's own plan.

Micro ends the life of every planned tensor at the last operator that lists it, even if it is state.
Kernels' temporaries and unplanned tensors then take the lowest bytes that nothing alive holds.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.verify.tflite.flatbuffer import ALIGNMENT
from ethosu_mlir.verify.tflite.memory import find_unmarked_state
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model, Operator, Subgraph, Tensor

# The name of the metadata by which a file promises that an inference spares its inputs.
PRESERVE_INPUTS = "ethosu.preserve_inputs"
# The time at which a tensor that nothing writes is taken to start.
_BEFORE_ALL = -1
_REDUCTIONS = ("MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN", "REDUCE_ALL")


@dataclass
class _Buffer:
    label: str
    size: int
    first: int = _BEFORE_ALL
    last: int = _BEFORE_ALL
    offset: int = 0

    @property
    def end(self) -> int:
        return self.offset + -(-self.size // ALIGNMENT) * ALIGNMENT


def _temporaries(operator: Operator) -> Sequence[int]:
    """The bytes that a kernel asks for on a 32-bit CPU, in Micro's own kernels or CMSIS-NN's.

    Those of CMSIS-NN vary with the CPU and the release, so they are typical sizes.
    """
    if operator.name == NPU_OPERATOR:
        count = len(operator.operands) + len(operator.outputs)
        return [8 * count, 4 * count]
    if not operator.inputs or not operator.outputs:
        return []
    source, output = operator.inputs[0], operator.outputs[0]
    rank, depth = len(source.type.shape), math.prod(output.type.shape[-1:])
    is_quantised = output.type_name in ("INT8", "INT16")
    accumulators = 4 * output.size * is_quantised
    match operator.name, operator.inputs:
        case name, [_, axes] if name in _REDUCTIONS:
            return [4 * rank, 4 * axes.size, accumulators * (name in ("MEAN", "SUM"))]
        case "ADD_N", inputs:
            return [4 * len(inputs)]
        case "MIRROR_PAD", _:
            return [4 * rank] * 2
        case "TRANSPOSE_CONV", _:
            return [accumulators * output.type.dtype.itemsize]
        case "SVDF", [_, weights, *_]:
            return [4 * math.prod(source.type.shape[:1] + weights.type.shape[:1]), accumulators]
        case "UNIDIRECTIONAL_SEQUENCE_LSTM", [*_, cell]:
            return [cell.byte_size] * 4
        case "TFLite_Detection_PostProcess", [boxes, scores, *_]:
            return [4 * boxes.size, 4 * scores.size]
        case "CONV_2D", [_, weights, *_] if is_quantised and weights.type.shape[1:3] != (1, 1):
            return [4 * math.prod(weights.type.shape[1:])]
        case "DEPTHWISE_CONV_2D", [_, weights, *_] if is_quantised:
            return [2 * weights.size]
        case "AVERAGE_POOL_2D", _ if is_quantised:
            return [4 * depth]
        case "FULLY_CONNECTED", _ if is_quantised and len(output.type.shape) > 2:
            return [8 * depth]
    return []


class _Lifetimes:
    """Counts time in operators, with those of a called subgraph in the place of the call."""

    def __init__(self, model: Model) -> None:
        self.tensors = {t: _Buffer(f"tensor '{t.name}'", t.byte_size) for t in model.tensors()}
        self.temporaries: dict[Operator, list[_Buffer]] = {}
        self._model = model
        self._now = 0
        self._visit(model.subgraphs[0], callers=())

    def _visit(self, subgraph: Subgraph, callers: Sequence[Subgraph]) -> None:
        if subgraph in callers:
            raise ExecutionError("subgraphs call each other without end")
        self._write(self._buffers(subgraph.inputs))
        for operator in subgraph.operators:
            self._now += 1
            label = f"a temporary of {operator.label}"
            own = [_Buffer(label, size) for size in _temporaries(operator)]
            own = self.temporaries.setdefault(operator, own)
            self._write([*own, *self._buffers(operator.outputs)])
            for callee in operator.callees:
                self._now += 1
                self._visit(self._model.subgraphs[callee], (*callers, subgraph))
            for buffer in self._buffers((*operator.inputs, *operator.outputs)):
                buffer.last = self._now
        self._write(self._buffers(subgraph.outputs))

    def _buffers(self, tensors: Sequence[Tensor]) -> list[_Buffer]:
        return [self.tensors[tensor] for tensor in tensors]

    def _write(self, buffers: Sequence[_Buffer]) -> None:
        for buffer in buffers:
            if buffer.first == _BEFORE_ALL:
                buffer.first = self._now
            buffer.last = self._now


def _place_unplanned(model: Model, offsets: Mapping[Tensor, int]) -> Iterator[_Buffer]:
    """Puts each buffer that the plan leaves open in the lowest gap, the largest first."""
    lifetimes = _Lifetimes(model)
    placed = []
    unplanned = [buffer for own in lifetimes.temporaries.values() for buffer in own]
    for tensor, buffer in lifetimes.tensors.items():
        if tensor in offsets:
            buffer.offset = offsets[tensor]
            placed.append(buffer)
        elif tensor.data is None and not tensor.is_variable and buffer.first != _BEFORE_ALL:
            unplanned.append(buffer)
    for buffer in sorted(unplanned, key=lambda buffer: -buffer.size):
        alive = (b for b in placed if b.first <= buffer.last and buffer.first <= b.last)
        for other in sorted(alive, key=lambda other: other.offset):
            if other.offset >= buffer.end:
                break
            buffer.offset = max(buffer.offset, other.end)
        placed.append(buffer)
        yield buffer


def check_lasting_tensors(model: Model, offsets: Mapping[Tensor, int]) -> None:
    """Raises if Micro would reuse the bytes of state, or of an input that must be preserved."""
    lasting = {tensor: "state" for tensor in offsets if tensor.is_variable and tensor.size}
    lasting |= {tensor: "state" for tensor in find_unmarked_state(model) if tensor in offsets}
    if PRESERVE_INPUTS in model.metadata:
        lasting |= {t: "preserved input" for t in model.subgraphs[0].inputs if t in offsets}
    if not lasting:
        return
    for buffer in _place_unplanned(model, offsets):
        for tensor, role in lasting.items():
            start = offsets[tensor]
            if max(start, buffer.offset) < min(
                start + tensor.byte_size, buffer.offset + buffer.size
            ):
                raise ExecutionError(
                    f"TFLite Micro puts {buffer.label} at offset {buffer.offset} of the arena, "
                    f"over the {role} '{tensor.name}', which it takes to be dead by then"
                )


def find_uncalled_npu_operator(model: Model) -> Operator | None:
    """One that the first subgraph does not lead to. Micro crashes when it plans its temporaries."""
    called = {model.subgraphs[0]}
    pending = [model.subgraphs[0]]
    while pending:
        callees = {model.subgraphs[i] for op in pending.pop().operators for i in op.callees}
        pending += callees - called
        called |= callees
    operators = (op for each in model.subgraphs if each not in called for op in each.operators)
    return next((operator for operator in operators if operator.name == NPU_OPERATOR), None)
