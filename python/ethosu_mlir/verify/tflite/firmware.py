"""Runs a compiled model as TFLite Micro and Arm's driver would."""

import itertools
from collections.abc import Sequence

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.simulator import Program, Region
from ethosu_mlir.verify.network import Array
from ethosu_mlir.verify.tflite.executor import Executor
from ethosu_mlir.verify.tflite.flatbuffer import ALIGNMENT
from ethosu_mlir.verify.tflite.kernel import RESHAPES
from ethosu_mlir.verify.tflite.memory import Arena
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model, Operator, Subgraph, Tensor

# The operands of an NPU operator: payload, constants, scratch, fast scratch, then the inputs.
_FAST_SCRATCH = 3
_FIRST_INPUT = 4
_FAST_REGION = 2
_MOST_REGIONS = 8


def _copy(source: Region, destination: Region) -> None:
    destination.data[:] = source.data
    destination.defined[:] = source.defined


class Firmware(Executor):
    memory: Arena

    def __init__(self, model: Model) -> None:
        super().__init__(model, Arena(model))
        self._programs: dict[Operator, Program] = {}
        # Vela lets several operators write one tensor, piece by piece.
        self._last_writers = {t: op for op in model.operators() for t in op.outputs}
        # The driver points region 2 at memory of its own, wherever the plan puts that tensor.
        sizes = (
            tensor.byte_size
            for operator in model.operators()
            if operator.name == NPU_OPERATOR
            for tensor in operator.inputs[_FAST_SCRATCH:_FIRST_INPUT]
        )
        self._fast = Region.allocate(max(sizes, default=0))

    def infer(self, subgraph: Subgraph, inputs: Sequence[Array]) -> list[Array]:
        self.memory.poison(self._fast)
        return super().infer(subgraph, inputs)

    def compute(self, operator: Operator) -> None:
        if operator.name == NPU_OPERATOR:
            self._run_npu(operator)
        else:
            self._check_overlap(operator)
            super().compute(operator)

    def _check_overlap(self, operator: Operator) -> None:
        """Kernels write while they read, which running them on copies would hide."""
        offsets = self.memory.offsets
        for output in operator.outputs:
            for position, source in enumerate(operator.inputs):
                if not self.memory.overlap(source, output):
                    continue
                if (
                    operator.name in RESHAPES
                    and not position
                    and offsets[source] == offsets[output]
                ):
                    continue
                raise ExecutionError(
                    f"its output '{output.name}' overlaps its input '{source.name}' in the arena"
                )

    def _run_npu(self, operator: Operator) -> None:
        bases = [*operator.inputs[1:], *operator.outputs][:_MOST_REGIONS]
        if operator not in self._programs:
            self._programs[operator] = self._load(operator, bases)
        regions = [self.memory.region(tensor) for tensor in bases]
        # The arena, listed again, is no memory of its own.
        fast = bases[_FAST_REGION]
        regions[_FAST_REGION] = self._fast.view(0, 0 if fast is bases[1] else fast.byte_size)
        inputs = operator.inputs[_FIRST_INPUT:]

        self.memory.expose(inputs)
        if self._programs[operator].has_separate_io:
            self._run_separately(operator, regions[: _FAST_REGION + 1])
        else:
            self._programs[operator].run(regions)
        finished = (t for t in operator.outputs if self._last_writers[t] is operator)
        for tensor in (*finished, *(tensor for tensor in inputs if tensor.is_variable)):
            self.memory.collect(tensor)

    def _run_separately(self, operator: Operator, regions: list[Region]) -> None:
        """Copies the inputs into region 3, and the outputs out of region 4."""
        inputs = [t for t in operator.inputs[_FIRST_INPUT:] if not t.is_variable]
        arena_size = regions[1].data.size
        third, sources = self._lay_out(inputs, arena_size)
        fourth, results = self._lay_out(operator.outputs, arena_size)
        for tensor, view in zip(inputs, sources, strict=True):
            _copy(self.memory.region(tensor), view)
        self._programs[operator].run([*regions, third, fourth])
        for tensor, view in zip(operator.outputs, results, strict=True):
            _copy(view, self.memory.region(tensor))

    def _lay_out(self, tensors: Sequence[Tensor], arena_size: int) -> tuple[Region, list[Region]]:
        """As planned, if the plan has them above the NPU's arena, or else one after another."""
        offsets = [self.memory.offsets.get(tensor, -1) for tensor in tensors]
        if min(offsets, default=0) < arena_size:
            sizes = (-(-tensor.byte_size // ALIGNMENT) * ALIGNMENT for tensor in tensors)
            offsets = list(itertools.accumulate(sizes, initial=0))
        spans = [(at - min(offsets), t.byte_size) for t, at in zip(tensors, offsets, strict=False)]
        region = Region.allocate(max(map(sum, spans), default=0))
        return region, [region.view(*span) for span in spans]

    def _load(self, operator: Operator, bases: list[Tensor]) -> Program:
        if len(operator.inputs) < _FIRST_INPUT or operator.inputs[0].data is None:
            raise ExecutionError("it needs a command stream, constants and two scratch tensors")
        if operator.raw.customOptions is None or list(operator.raw.customOptions[:1]) != [1]:
            raise ExecutionError("its custom options are not the FlexBuffer integer 1")
        payload = operator.inputs[0]
        for tensor in (payload, *bases):
            if not self._is_aligned(tensor):
                raise ExecutionError(f"tensor '{tensor.name}' is not aligned to {ALIGNMENT} bytes")
        return Program(payload.constant().tobytes())

    def _is_aligned(self, tensor: Tensor) -> bool:
        if tensor.data is not None:
            return self.model.is_aligned(tensor.data)
        return self.memory.offsets.get(tensor, 0) % ALIGNMENT == 0
