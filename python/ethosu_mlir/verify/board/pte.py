"""Runs an ExecuTorch program under the firmware's ExecuTorch runtime."""

import importlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ethosu_mlir.errors import FirmwareLimitError, InputError
from ethosu_mlir.verify.board.npu import choose_device
from ethosu_mlir.verify.board.runner import Board, OnBoard, RefusalError
from ethosu_mlir.verify.network import Array, Entry, TensorType

_DTYPES = {"BYTE": "u1", "CHAR": "i1", "SHORT": "i2", "INT": "i4", "FLOAT": "f4", "BOOL": "?"}
# The kernels between a float edge and the delegate. Both take a tensor, a scale and a zero point
# first, and their result last.
_QUANTIZE, _DEQUANTIZE = "quantize_per_tensor", "dequantize_per_tensor"
# The delegate's data is a list of blocks. Each has a header of this size, which starts with a name.
_BLOCK_HEADER_BYTES = 32
_PAYLOAD_BLOCK = b"cmd_data".ljust(16, b"\0")


@dataclass(frozen=True)
class _Edge:
    """An input or an output of the program, and the tensor of the delegate behind it."""

    outer: TensorType
    inner: TensorType
    # The place of that tensor among the delegate's inputs, or among its outputs.
    position: int
    scale: float = 1
    zero_point: int = 0

    def to_outer(self, array: Array) -> Array:
        if self.outer == self.inner:
            return array
        return ((array.astype(np.float64) - self.zero_point) * self.scale).astype(self.outer.dtype)

    def to_inner(self, array: Array) -> Array:
        if self.outer == self.inner:
            return array
        return (np.rint(array / np.float64(self.scale)) + self.zero_point).astype(self.inner.dtype)


class ExecuTorchProgram(OnBoard):
    """A program of one delegate, whose original is the TOSA graph that was compiled for it.

    Float edges are given and read as the real values of the delegate's integers.
    """

    npu_operators = 1

    def __init__(self, data: bytes, timeout: float) -> None:
        super().__init__()
        self._data, self._timeout = data, timeout
        program = _deserialize(data)
        self._plan = program.execution_plan[0]
        calls = [each.instr_args for chain in self._plan.chains for each in chain.instructions]
        self._kernels = [call for call in calls if hasattr(call, "op_index")]
        self.cpu_operators = [self._name(call) for call in self._kernels]
        delegates = [call for call in calls if hasattr(call, "delegate_index")]
        if len(delegates) != 1 or set(self.cpu_operators) - {_QUANTIZE, _DEQUANTIZE}:
            raise InputError(
                "no TOSA graph describes this program, which is more than one delegate "
                "with quantising at its edges"
            )
        blocks = program.backend_delegate_data[0].data
        self._payload = blocks[blocks.find(_PAYLOAD_BLOCK) + _BLOCK_HEADER_BYTES :]
        # The delegate takes its inputs and then its outputs.
        arguments, count = delegates[0].args, len(self._plan.inputs)
        self._inputs = [self._edge(value, arguments[:count]) for value in self._plan.inputs]
        self._outputs = [self._edge(value, arguments[count:]) for value in self._plan.outputs]
        self.expect([Entry("main", [], [])])

    def _name(self, call: Any) -> str:
        return str(self._plan.operators[call.op_index].name).rpartition("::")[2]

    def _edge(self, value: int, arguments: list[int]) -> _Edge:
        if value in arguments:
            return _Edge(self._type(value), self._type(value), arguments.index(value))
        for call in self._kernels:
            source, scale, zero_point, *_, result = call.args
            outer, inner = (source, result) if self._name(call) == _QUANTIZE else (result, source)
            if outer == value and inner in arguments:
                return _Edge(
                    self._type(outer),
                    self._type(inner),
                    arguments.index(inner),
                    self._plan.values[scale].val.double_val,
                    self._plan.values[zero_point].val.int_val,
                )
        raise InputError("one of the program's inputs or outputs is not the delegate's")

    def _type(self, value: int) -> TensorType:
        tensor = self._plan.values[value].val
        if tensor.scalar_type.name not in _DTYPES:
            raise InputError(f"the program has a tensor of the type {tensor.scalar_type.name}")
        shape = tuple(tensor.sizes[axis] for axis in tensor.dim_order)
        return TensorType(shape, np.dtype(_DTYPES[tensor.scalar_type.name]))

    def expect(self, entries: Sequence[Entry]) -> None:
        """The runtime only copies bytes to and from the delegate, so its shapes may differ."""

        def describe(edges: list[_Edge], wanted: Sequence[TensorType]) -> list[TensorType]:
            found = [edge.inner for edge in sorted(edges, key=lambda edge: edge.position)]
            for position, (have, want) in enumerate(zip(found, wanted, strict=False)):
                if (have.dtype, math.prod(have.shape)) == (want.dtype, math.prod(want.shape)):
                    found[position] = want
            return found

        inputs = describe(self._inputs, entries[0].inputs)
        self.entries = [Entry("main", inputs, describe(self._outputs, entries[0].outputs))]

    def run(self, entry: int, inputs: Sequence[Array]) -> list[Array]:
        given = [edge.to_outer(inputs[edge.position]) for edge in self._inputs]
        try:
            board = self._board or self._boot()
            results = board.infer(given, [edge.outer for edge in self._outputs])
        except RefusalError as error:
            if self._board and self._board.is_out_of_arena():
                raise FirmwareLimitError(f"its memory is too small ({error.complaints})") from None
            raise
        found = {e.position: e.to_inner(r) for e, r in zip(self._outputs, results, strict=True)}
        return [found[i].reshape(tensor.shape) for i, tensor in enumerate(self.entries[0].outputs)]

    def _boot(self) -> Board:
        device = choose_device([self._payload])
        if device.name == "U65":
            raise FirmwareLimitError(f"it has ExecuTorch only for a U55 and a U85, not {device}")
        board = self._board = Board("executorch", device, self._timeout)
        self._notes.append(board.describe("ExecuTorch and the driver"))
        board.load(self._data)
        used = board.find_number(r"Method memory: Used: \d+; Peak: (\d+)")
        self._notes.append(
            f"Arena: the runtime used {used} bytes, of {board.arena_bytes}, "
            "besides the delegate's scratch"
        )
        return board


def _deserialize(data: bytes) -> Any:
    try:
        serialization = importlib.import_module("executorch.exir._serialize._program")
    except ImportError:
        raise InputError("reading a .pte needs ExecuTorch: install 'executorch'") from None
    try:
        return serialization.deserialize_pte_binary(data).program
    except Exception:  # It raises many kinds.
        raise InputError("the program is truncated or damaged") from None
