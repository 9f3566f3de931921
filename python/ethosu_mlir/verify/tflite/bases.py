"""How TFLite Micro's `ethos-u` kernel turns an operator's tensors into base addresses.

It passes the first eight after the payload, each with its number of elements as its size. The
driver cleans and invalidates the data cache over those ranges, and no others.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.verify.driver import CACHE_LINE, Header
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model, Operator, Tensor

_FIRST_INPUT = 4
_MOST_BASES = 8
# The tensor that stands for region 4, if that holds the state.
STATE = "ethosu.state"


@dataclass(frozen=True)
class Operands:
    """The tensors of an NPU operator, by their roles."""

    payload: Tensor
    constants: Tensor
    scratch: Tensor
    fast: Tensor
    # With state, and without the tensors that only stand for regions 3 and 4.
    inputs: Sequence[Tensor]
    outputs: Sequence[Tensor]
    # What the driver gets.
    bases: Sequence[Tensor]
    header: Header

    @classmethod
    def read(cls, operator: Operator, written: Collection[Tensor]) -> "Operands":
        """`written` holds the tensors of the model that get a value at run time."""
        if len(operator.inputs) < _FIRST_INPUT or operator.inputs[0].data is None:
            raise ExecutionError(
                f"{operator.label}: it needs a command stream, constants and two scratch tensors"
            )
        payload, constants, scratch, fast, *inputs = operator.inputs
        header = Header.read(payload.constant().tobytes())
        unwritten = [t not in written and t.data is None and not t.is_variable for t in inputs[:2]]
        if header.has_separate_io and unwritten == [True, True]:
            inputs = inputs[2:]
        inputs = [tensor for tensor in inputs if tensor.name != STATE or tensor in written]
        bases = [*operator.inputs[1:], *operator.outputs][:_MOST_BASES]
        return cls(payload, constants, scratch, fast, inputs, operator.outputs, bases, header)

    @property
    def separate_inputs(self) -> list[Tensor]:
        """State stays in the arena."""
        return [tensor for tensor in self.inputs if not tensor.is_variable]

    @property
    def mirrors_scratch(self) -> bool:
        """Whether the fast tensor looks like the arena over again, as it may if it is unused."""
        return self.fast.byte_size == self.scratch.byte_size

    def are_laid_out(self, offsets: Mapping[Tensor, int]) -> bool:
        """Whether the plan has room for separate regions, above the NPU's arena."""
        edges = (*self.separate_inputs, *self.outputs)
        return all(offsets.get(tensor, -1) >= self.scratch.byte_size for tensor in edges)

    def find_fault_of_regions(self, offsets: Mapping[Tensor, int]) -> str | None:
        """Why separate regions would give wrong bytes in TFLite Micro, if they would."""
        regions = zip(
            (3, 4), ("input", "output"), (self.separate_inputs, self.outputs), strict=True
        )
        is_laid_out = self.are_laid_out(offsets)
        for region, role, tensors in regions:
            if not tensors:
                continue
            if len(self.bases) <= region:
                return f"the driver gets no base address for region {region}"
            base = self.bases[region]
            if is_laid_out:
                is_start = offsets.get(base) == min(offsets[tensor] for tensor in tensors)
            else:
                is_start = list(tensors) == [base]
            if not is_start:
                return (
                    f"TFLite Micro passes '{base.name}' as region {region}, "
                    f"which is not where all the {role}s are"
                )
        return self._find_fault_of_cache(offsets if is_laid_out else {})

    def _find_fault_of_cache(self, offsets: Mapping[Tensor, int]) -> str | None:
        """Names a tensor that the driver's cache maintenance leaves out, in whole or in part."""
        ranges = sorted(
            (offsets[base] // CACHE_LINE, -(-(offsets[base] + base.size) // CACHE_LINE))
            for base in self.bases
            if base in offsets and base.size and (base is not self.fast or base is self.scratch)
        )
        for tensor in (*self.separate_inputs, *self.outputs):
            if tensor in offsets:
                line = offsets[tensor] // CACHE_LINE
                for first, end in ranges:
                    line = max(line, end) if first <= line else line
                is_covered = line * CACHE_LINE >= offsets[tensor] + tensor.byte_size
            else:
                is_covered = tensor in self.bases and tensor.size == tensor.byte_size
            if not is_covered:
                return (
                    f"the driver keeps the data cache right for only part of '{tensor.name}', or "
                    f"none: TFLite Micro passes {_MOST_BASES} ranges at most, sized in elements"
                )
        return None


def read_operands(model: Model) -> dict[Operator, Operands]:
    """For every NPU operator."""
    written = {tensor for subgraph in model.subgraphs for tensor in subgraph.inputs}
    written.update(tensor for operator in model.operators() for tensor in operator.outputs)
    operators = (operator for operator in model.operators() if operator.name == NPU_OPERATOR)
    return {operator: Operands.read(operator, written) for operator in operators}
