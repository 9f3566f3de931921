"""Runs a compiled model as TFLite Micro and Arm's driver would."""

import itertools
from collections.abc import Sequence

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.simulator import Program, Region
from ethosu_mlir.verify.driver import ORIGIN, USUAL_FAST_MEMORY, check_proof
from ethosu_mlir.verify.inner import NO_HISTORY, add_to_history
from ethosu_mlir.verify.network import Array
from ethosu_mlir.verify.tflite.bases import read_operands
from ethosu_mlir.verify.tflite.executor import Executor
from ethosu_mlir.verify.tflite.flatbuffer import ALIGNMENT
from ethosu_mlir.verify.tflite.kernel import RESHAPES
from ethosu_mlir.verify.tflite.memory import Arena
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model, Operator, Subgraph, Tensor
from ethosu_mlir.verify.tflite.planner import PRESERVE_INPUTS, check_lasting_tensors

# What a vectorised loop may write before it reads.
_FORWARD_LEAD = 64


def _is_ahead(operator: Operator, lead: int) -> bool:
    """Whether it is a forward loop from floats to bytes, whose reads stay ahead of its writes."""
    source, output = operator.inputs[0], operator.outputs[0]
    return (
        operator.name == "QUANTIZE"
        and source.type_name == "FLOAT32"
        and output.type_name in ("INT8", "UINT8")
        and len(output.type.scales) == 1
        and lead >= _FORWARD_LEAD
    )


def _copy(source: Region, destination: Region) -> None:
    destination.data[:] = source.data
    destination.defined[:] = source.defined


class Firmware(Executor):
    memory: Arena

    def __init__(self, model: Model) -> None:
        super().__init__(model, Arena(model))
        check_lasting_tensors(model, self.memory.offsets)
        self._operands = read_operands(model)
        self._programs: dict[Operator, Program] = {}
        # Vela lets several operators write one tensor, piece by piece.
        self._last_writers = {t: op for op in model.operators() for t in op.outputs}
        # Vela 3 lists such a tensor as an output only where it starts to fill it.
        self._lists_all_writers = not model.description.startswith(("Vela 3.", "Vela Optimised"))
        self.warnings: list[str] = []
        self._histories: dict[tuple[Operator | Subgraph, int], Array] = {}
        # The driver points region 2 at memory of its own, wherever the plan puts that tensor.
        sizes = (operands.fast.byte_size for operands in self._operands.values())
        self._fast = Region.allocate(max(sizes, default=0))

    def infer(self, subgraph: Subgraph, inputs: Sequence[Array]) -> list[Array]:
        self.memory.poison(self._fast)
        outputs = super().infer(subgraph, inputs)
        self._remember(subgraph, inputs)
        for call in self.calls:
            self._remember(call.operator, call.results)
        if PRESERVE_INPUTS in self.model.metadata:
            for tensor in subgraph.inputs:
                self.memory.read(tensor)  # It raises if the bytes have changed.
        if not self._fast.defined.any():
            self._check_unused_fast_region()
        return outputs

    def histories(self) -> list[Array]:
        return [*self._histories.values(), *(own.histories() for own in self._programs.values())]

    def _remember(self, owner: Operator | Subgraph, arrays: Sequence[Array]) -> None:
        for index, array in enumerate(arrays):
            history = self._histories.get((owner, index), NO_HISTORY)
            if history.size in (1, array.size) and array.itemsize <= 8:
                self._histories[owner, index] = add_to_history(history, array)

    def _check_unused_fast_region(self) -> None:
        """A driver with fast memory refuses a third region that is larger, even an unused one.

        Vela mirrors the arena there only in modes whose firmware has no fast memory.
        """
        if self.model.description.startswith("Vela"):
            return
        for operator, operands in self._operands.items():
            size = operands.fast.byte_size
            is_too_large = operands.header.expects_fast_memory and size > USUAL_FAST_MEMORY
            if is_too_large and operands.mirrors_scratch:
                raise ExecutionError(
                    f"{operator.label}: its unused fast tensor has {size} bytes, and not 0, so a "
                    f"driver with the usual {USUAL_FAST_MEMORY} says 'Fast memory area too small'"
                )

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
                if _is_ahead(operator, offsets[source] - offsets[output]):
                    continue
                raise ExecutionError(
                    f"its output '{output.name}' overlaps its input '{source.name}' in the arena"
                )

    def _run_npu(self, operator: Operator) -> None:
        operands = self._operands[operator]
        if operator not in self._programs:
            self._programs[operator] = self._load(operator)
        # The arena, listed again, is no memory of its own.
        fast_size = 0 if operands.fast is operands.scratch else operands.fast.byte_size
        regions = [
            self.memory.region(operands.constants),
            self.memory.region(operands.scratch),
            self._fast.view(0, fast_size),
        ]

        self.memory.expose(operands.inputs)
        if operands.header.has_separate_io:
            self._run_separately(operator, regions)
        else:
            regions += map(self.memory.region, operands.bases[len(regions) :])
            self._programs[operator].run(regions)
        finished = [t for t in operator.outputs if self._last_writers[t] is operator]
        if not self._lists_all_writers:
            self.memory.collect_when_read(finished)
            finished = []
        for tensor in (*finished, *(tensor for tensor in operands.inputs if tensor.is_variable)):
            self.memory.collect(tensor)

    def _run_separately(self, operator: Operator, regions: list[Region]) -> None:
        """Copies the inputs into region 3, and the outputs out of region 4."""
        inputs = self._operands[operator].separate_inputs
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

    def _load(self, operator: Operator) -> Program:
        operands, offsets = self._operands[operator], self.memory.offsets
        if operator.raw.customOptions is None or list(operator.raw.customOptions[:1]) != [1]:
            raise ExecutionError("its custom options are not the FlexBuffer integer 1")
        for tensor in (operands.payload, *operands.bases):
            if not self._is_aligned(tensor):
                raise ExecutionError(f"tensor '{tensor.name}' is not aligned to {ALIGNMENT} bytes")
        program = Program(operands.payload.constant().tobytes(), keeps_histories=True)
        self.warnings = self.warnings or check_proof(program, ORIGIN in self.model.metadata)
        # Regions that the plan has no room for are meant for a runtime that copies the tensors.
        is_for_micro = operands.header.has_separate_io and operands.are_laid_out(offsets)
        if is_for_micro and (fault := operands.find_fault_of_regions(offsets)):
            raise ExecutionError(fault)
        return program

    def _is_aligned(self, tensor: Tensor) -> bool:
        if tensor.data is not None:
            return self.model.is_aligned(tensor.data)
        return self.memory.offsets.get(tensor, 0) % ALIGNMENT == 0
