"""What stands between a compiled model that gives the right bytes here, and a board."""

from collections.abc import Mapping

from ethosu_mlir.verify.driver import CACHE_LINE
from ethosu_mlir.verify.tflite.bases import read_operands
from ethosu_mlir.verify.tflite.executor import name_resource
from ethosu_mlir.verify.tflite.micro_support import find_missing_kernels
from ethosu_mlir.verify.tflite.model import Model, Tensor
from ethosu_mlir.verify.tflite.planner import find_uncalled_npu_operator


def find_needs(model: Model) -> list[str]:
    """What firmware can provide. Each line completes "The firmware must"."""
    needs = []
    handles = (operator for operator in model.operators() if operator.name == "VAR_HANDLE")
    if variables := set(map(name_resource, handles)):
        plural = "" if len(variables) == 1 else "s"
        needs.append(
            "give the interpreter a MicroResourceVariables for "
            f"{len(variables)} resource variable{plural}"
        )
    for operands in read_operands(model).values():
        needs += operands.header.needs(0 if operands.mirrors_scratch else operands.fast.byte_size)
        constants = operands.constants.data
        if constants is not None and not model.is_aligned(constants, CACHE_LINE):
            needs.append(
                f"have cache hooks that take any base address: region 0 is not aligned to "
                f"the {CACHE_LINE} bytes that the driver asks for"
            )
    return list(dict.fromkeys(needs))


def find_obstacles(model: Model, offsets: Mapping[Tensor, int]) -> list[str]:
    """Why TFLite Micro, as it comes, cannot run the model."""
    obstacles = list(map(str, find_missing_kernels(model)))
    if operator := find_uncalled_npu_operator(model):
        obstacles.append(
            f"{operator.label}: TFLite Micro cannot allocate it, since the first subgraph does "
            "not call that one; it needs a runtime with signatures"
        )
    for operator, operands in read_operands(model).items():
        if operands.header.has_separate_io and (fault := operands.find_fault_of_regions(offsets)):
            obstacles.append(f"{operator.label}: {fault}")
    return obstacles
