"""Walks a model's subgraphs. Control flow and resource variables only move bytes, so they are
done here, in Micro's order; all arithmetic goes to the interpreters."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.verify.network import Array
from ethosu_mlir.verify.tflite.kernel import Kernel, UnknownOperatorError, widen_weights
from ethosu_mlir.verify.tflite.memory import Memory, reset_value
from ethosu_mlir.verify.tflite.model import Model, Operator, Subgraph, Tensor

_MOST_ITERATIONS = 100_000
_DEEPEST_CALL = 64

_Resource = tuple[bytes, bytes]


class Call(NamedTuple):
    """One run of a kernel."""

    operator: Operator
    sources: list[Array]
    results: list[Array]
    # The composites that it ran in.
    site: tuple[Operator, ...]


def name_resource(handle: Operator) -> _Resource:
    """What tells the variable of one VAR_HANDLE from that of another."""
    return handle.option("container") or b"", handle.option("sharedName") or b""


class Executor:
    def __init__(self, model: Model, memory: Memory) -> None:
        self.model = model
        self.memory = memory
        self.kernels: dict[Operator, Kernel] = {}
        # The custom operators that no interpreter has.
        self.unknown: set[Operator] = set()
        # Of the last inference: what each kernel took and gave, and what reached an unknown one.
        self.calls: list[Call] = []
        self.handed_over: dict[str, Array] = {}
        self._handles: dict[Tensor, _Resource] = {}
        self._resources: dict[_Resource, Array] = {}
        self._initialised: set[Subgraph] = set()
        self._depth = 0
        self._site: tuple[Operator, ...] = ()

    def infer(self, subgraph: Subgraph, inputs: Sequence[Array]) -> list[Array]:
        self.memory.start_inference()
        self.calls, self.handed_over, self._site = [], {}, ()
        for tensor, array in zip(subgraph.inputs, inputs, strict=True):
            self.memory.write(tensor, array)
        self._invoke(subgraph)
        return [self.memory.read(tensor) for tensor in subgraph.outputs]

    def compute(self, operator: Operator) -> None:
        """Runs an operator that is neither control flow nor about resource variables."""
        if operator not in self.kernels:
            self.kernels[operator] = Kernel(widen_weights(operator))
        kernel = self.kernels[operator]
        sources = [self.memory.read(tensor) for tensor in kernel.sources]
        try:
            results = None if operator in self.unknown else kernel.run(sources)
        except UnknownOperatorError:
            self.unknown.add(operator)
            results = None
        if results is None:
            results = self._stand_in(operator, sources, kernel.results)
        self.calls.append(Call(operator, sources, results, self._site))
        for tensor, array in zip(kernel.results, results, strict=True):
            self.memory.write(tensor, array)

    def _stand_in(
        self, operator: Operator, sources: Sequence[Array], results: Sequence[Tensor]
    ) -> list[Array]:
        """Noise that depends on all that the operator is given, so that the rest can run."""
        name = f"{operator.name} '{results[0].name}'" if results else operator.name
        for position, array in enumerate(sources):
            self.handed_over[f"input {position} of {name}"] = array
        constants = (t.data for t in operator.inputs if t.data is not None)
        options = np.asarray([] if (own := operator.raw.customOptions) is None else own, np.uint8)
        seeds = [zlib.crc32(array.tobytes()) for array in (options, *constants, *sources)]
        rng = np.random.default_rng(seeds)
        return [_make_noise(tensor, rng) for tensor in results]

    def _invoke(self, subgraph: Subgraph) -> None:
        if self._depth == _DEEPEST_CALL:
            raise ExecutionError("subgraphs call each other without end")
        self._depth += 1
        try:
            for operator in subgraph.operators:
                try:
                    self._step(operator)
                except ExecutionError as error:
                    raise ExecutionError(f"{operator.label}: {error}") from None
        finally:
            self._depth -= 1

    def _step(self, operator: Operator) -> None:
        callees = [self.model.subgraphs[index] for index in operator.callees]
        match operator.name, operator.inputs, operator.outputs:
            case "CALL_ONCE", _, _:
                if callees[0] not in self._initialised:
                    self._initialised.add(callees[0])
                    self._invoke(callees[0])
            case "IF", [condition, *arguments], results:
                self._call(callees[0 if self._is_true([condition]) else 1], arguments, results)
            case "STABLEHLO_COMPOSITE", arguments, results if callees:
                self._site += (operator,)
                self._call(callees[0], arguments, results)
                self._site = self._site[:-1]
            case "WHILE", arguments, results:
                self._loop(callees[0], callees[1], arguments, results)
            case "VAR_HANDLE", _, [handle]:
                self._handles[handle] = name_resource(operator)
            case "ASSIGN_VARIABLE", [handle, value], _:
                self._resources[self._resource(handle)] = self.memory.read(value)
            case "READ_VARIABLE", [handle], [result]:
                self._read_variable(self._resource(handle), result)
            case _:
                self.compute(operator)

    def _call(
        self, callee: Subgraph, arguments: Sequence[Tensor], results: Sequence[Tensor]
    ) -> None:
        self._copy(arguments, callee.inputs)
        self._invoke(callee)
        self._copy(callee.outputs, results)

    def _loop(
        self,
        condition: Subgraph,
        body: Subgraph,
        arguments: Sequence[Tensor],
        results: Sequence[Tensor],
    ) -> None:
        self._copy(arguments, condition.inputs)
        self._copy(arguments, results)
        for _ in range(_MOST_ITERATIONS):
            self._invoke(condition)
            if not self._is_true(condition.outputs):
                return
            self._call(body, results, results)
            self._copy(results, condition.inputs)
        raise ExecutionError(f"the loop is still running after {_MOST_ITERATIONS} iterations")

    def _is_true(self, tensors: Sequence[Tensor]) -> bool:
        if [tensor.size for tensor in tensors] != [1]:
            raise ExecutionError("the condition is not a single value")
        return bool(self.memory.read(tensors[0]).item())

    def _copy(self, sources: Sequence[Tensor], targets: Sequence[Tensor]) -> None:
        if [t.type_name for t in sources] != [t.type_name for t in targets]:
            raise ExecutionError("its tensors do not match those of the subgraph")
        for source, target in zip(sources, targets, strict=True):
            if source.type_name == "RESOURCE":
                self._handles[target] = self._resource(source)
            else:
                self.memory.write(target, _as_declared(self.memory.read(source), target))

    def _resource(self, handle: Tensor) -> _Resource:
        if handle not in self._handles:
            raise ExecutionError(f"tensor '{handle.name}' is not the handle of a variable")
        return self._handles[handle]

    def _read_variable(self, resource: _Resource, result: Tensor) -> None:
        value = self._resources.get(resource)
        self.memory.write(
            result, reset_value(result) if value is None else _as_declared(value, result)
        )


def _as_declared(value: Array, tensor: Tensor) -> Array:
    """Micro copies bytes, so the shape is the receiver's, unless that is left open."""
    fits = value.size == tensor.size and not tensor.has_open_shape
    return value.reshape(tensor.type.shape) if fits and value.shape != tensor.type.shape else value


def _make_noise(tensor: Tensor, rng: np.random.Generator) -> Array:
    """Wide integers stay 0 or 1, since they may be indices."""
    shape, dtype = tensor.type.shape, tensor.type.dtype
    if dtype.kind in "iu" and dtype.itemsize <= 2:
        return np.asarray(rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype))
    values = rng.integers(0, 2, shape) if dtype.kind in "biu" else rng.uniform(-1, 1, shape)
    return np.asarray(values).astype(dtype)
