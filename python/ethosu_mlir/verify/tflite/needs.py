"""What stands between a compiled model that gives the right bytes here, and a board."""

from collections.abc import Iterator, Mapping

from ethosu_mlir.verify.driver import CACHE_LINE
from ethosu_mlir.verify.tflite.bases import read_operands
from ethosu_mlir.verify.tflite.executor import name_resource
from ethosu_mlir.verify.tflite.memory import find_unmarked_state
from ethosu_mlir.verify.tflite.micro_support import find_missing_kernels
from ethosu_mlir.verify.tflite.model import Model, Tensor
from ethosu_mlir.verify.tflite.planner import find_uncalled_npu_operator


def find_needs(model: Model, offsets: Mapping[Tensor, int]) -> list[str]:
    """Each line completes "The firmware must"."""
    return list(dict.fromkeys([*_find_runtime_needs(model), *find_driver_needs(model, offsets)]))


def _find_runtime_needs(model: Model) -> Iterator[str]:
    for kernel in find_missing_kernels(model):
        yield f"bring a kernel of its own: {kernel}"
    handles = (operator for operator in model.operators() if operator.name == "VAR_HANDLE")
    if count := len(set(map(name_resource, handles))):
        yield (
            "give the interpreter a MicroResourceVariables for "
            f"{count} resource variable{'' if count == 1 else 's'}"
        )
    if find_unmarked_state(model):
        yield "leave the arena alone between inferences, since it keeps state or weights"
    if operator := find_uncalled_npu_operator(model):
        yield (
            f"have a runtime with signatures: TFLite Micro cannot allocate {operator.label}, "
            "since the first subgraph does not call that one"
        )


def find_driver_needs(model: Model, offsets: Mapping[Tensor, int]) -> Iterator[str]:
    for operator, operands in read_operands(model).items():
        header, constants = operands.header, operands.constants.data
        yield from header.needs(0 if operands.mirrors_scratch else operands.fast.byte_size)
        if header.has_separate_io and (fault := operands.find_fault_of_regions(offsets)):
            yield f"have a runtime that copies the tensors of {operator.label}: {fault}"
        if constants is not None and not model.is_aligned(constants, CACHE_LINE):
            yield (
                "have cache hooks that take any base address: region 0 is not aligned to "
                f"the {CACHE_LINE} bytes that the driver asks for"
            )
