"""Runs a model with strips as the caller of its C would: a step at a time, with its bands."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ethosu_mlir.errors import ExecutionError, InputError
from ethosu_mlir.simulator import Program, Region
from ethosu_mlir.verify.driver import check_proof
from ethosu_mlir.verify.inner import NO_HISTORY, add_to_history
from ethosu_mlir.verify.network import Array
from ethosu_mlir.verify.tflite.memory import find_unmarked_state, read_plan, reset_value
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, STRIPS, Model, Operator, Tensor

_FAST_OPERAND = 3
_MOST_BASES = 8


@dataclass(frozen=True)
class _Strips:
    band_bytes: int
    # For each step that has a band, where that starts in the whole tensor.
    starts: Mapping[int, int]


def _read_strips(model: Model) -> dict[Tensor, _Strips]:
    main = model.subgraphs[0]
    found = {}
    try:
        for entry in json.loads(model.metadata[STRIPS]):
            tensor = (main.inputs if entry["is_input"] else main.outputs)[entry["edge"]]
            size = tensor.byte_size // int(entry["rows"]) * int(entry["band_rows"])
            starts = range(0, tensor.byte_size, size)
            found[tensor] = _Strips(size, dict(zip(entry["steps"], starts, strict=True)))
    except (LookupError, TypeError, ValueError, ZeroDivisionError):
        raise InputError("its strips are damaged") from None
    return found


class StripRunner:
    def __init__(self, model: Model) -> None:
        self._main = model.subgraphs[0]
        self._strips = _read_strips(model)
        self._offsets = read_plan(model)
        self._steps = [op for op in self._main.operators if op.name == NPU_OPERATOR]
        loaders = [op for op in model.operators() if op.name == NPU_OPERATOR]
        loaders = [op for op in loaders if op not in self._steps]
        if not self._steps or any(len(op.inputs) <= _FAST_OPERAND for op in self._steps + loaders):
            raise ExecutionError("a step needs a command stream, constants and two scratch tensors")
        fast = {op.inputs[_FAST_OPERAND] for op in self._steps + loaders}
        ends = (at + self._size(t) for t, at in self._offsets.items() if t not in fast)
        self._arena = Region.allocate(max(ends, default=0))
        self._fast = Region.allocate(max(tensor.byte_size for tensor in fast))
        self._programs: dict[Operator, Program] = {}
        self._constants: dict[Tensor, Region] = {}
        self._histories = [NO_HISTORY] * len(self._main.inputs)
        self._rng = np.random.default_rng(0)

        variables = [t for t in self._main.tensors if t.is_variable and t.size]
        self._lasting = [*variables, *find_unmarked_state(model)]
        for variable in variables:
            self._write(variable, reset_value(variable).tobytes())
        for loader in loaders:
            self._run(loader)

    def infer(self, inputs: Sequence[Array]) -> list[Array]:
        self._poison()
        self._histories = list(map(add_to_history, self._histories, inputs))
        given = {t: array.tobytes() for t, array in zip(self._main.inputs, inputs, strict=True)}
        taken = {tensor: bytearray() for tensor in self._main.outputs}
        for index, step in enumerate(self._steps):
            for tensor, start, end in self._find_bands(self._main.inputs, index, whole_at=0):
                self._write(tensor, given[tensor][start:end])
            self._run(step)
            for tensor, start, end in self._find_bands(list(taken), index, len(self._steps) - 1):
                taken[tensor] += self._take(tensor, end - start)
        if any(len(data) != tensor.byte_size for tensor, data in taken.items()):
            raise ExecutionError("its steps do not give every band of its outputs")
        return [
            np.frombuffer(taken[tensor], tensor.type.dtype).reshape(tensor.type.shape)
            for tensor in self._main.outputs
        ]

    def histories(self) -> list[Array]:
        return [*self._histories, *(program.histories() for program in self._programs.values())]

    def _find_bands(
        self, tensors: Sequence[Tensor], step: int, whole_at: int
    ) -> Iterator[tuple[Tensor, int, int]]:
        """The bytes that change hands at `step`. A tensor without strips does so at `whole_at`."""
        for tensor in tensors:
            strips = self._strips.get(tensor, _Strips(tensor.byte_size, {whole_at: 0}))
            if (start := strips.starts.get(step)) is not None:
                yield tensor, start, min(start + strips.band_bytes, tensor.byte_size)

    def _poison(self) -> None:
        """Leaves nothing of the last inference but the state and the resident weights."""
        lasting = {tensor: self._view(tensor).data.tobytes() for tensor in self._lasting}
        for region in (self._arena, self._fast):
            region.data[:] = np.frombuffer(self._rng.bytes(region.data.size), np.uint8)
            region.defined[:] = False
        for tensor, data in lasting.items():
            self._write(tensor, data)

    def _run(self, operator: Operator) -> None:
        payload, *bases = (*operator.inputs, *operator.outputs)
        if operator not in self._programs:
            if payload.data is None:
                raise ExecutionError(f"{operator.label}: it has no command stream")
            self._programs[operator] = Program(payload.constant().tobytes(), keeps_histories=True)
            check_proof(self._programs[operator], is_ours=True)
        regions = [
            self._fast if position == _FAST_OPERAND else self._view(tensor)
            for position, tensor in enumerate(bases[:_MOST_BASES], start=1)
        ]
        try:
            self._programs[operator].run(regions)
        except ExecutionError as error:
            raise ExecutionError(f"{operator.label}: {error}") from None

    def _size(self, tensor: Tensor) -> int:
        return self._strips[tensor].band_bytes if tensor in self._strips else tensor.byte_size

    def _view(self, tensor: Tensor) -> Region:
        if tensor.data is not None:
            if tensor not in self._constants:
                region = self._constants[tensor] = Region.allocate(tensor.data.size)
                region.data[:], region.defined[:] = tensor.data, True
            return self._constants[tensor]
        if tensor not in self._offsets:
            raise ExecutionError(f"tensor '{tensor.name}' has no place in the arena")
        return self._arena.view(self._offsets[tensor], self._size(tensor))

    def _write(self, tensor: Tensor, data: bytes) -> None:
        view = self._view(tensor).view(0, len(data))
        view.data[:], view.defined[:] = np.frombuffer(data, np.uint8), True

    def _take(self, tensor: Tensor, size: int) -> bytes:
        view = self._view(tensor).view(0, size)
        if not view.defined.all():
            raise ExecutionError(f"part of tensor '{tensor.name}' was never written")
        # The next band must be written anew.
        view.defined[:] = tensor not in self._strips
        return view.data.tobytes()
