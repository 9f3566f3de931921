"""Finds the CPU operators of a model that stock TFLite Micro cannot run, by asking it."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.verify.network import Array
from ethosu_mlir.verify.tflite.kernel import Kernel, find_misreading
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model, Operator, Tensor
from ethosu_mlir.verify.tflite.worker import Backend

# Micro has these, but they cannot run as a model of their own.
_NOT_ASKED = (
    *(NPU_OPERATOR, "CALL_ONCE", "IF", "WHILE"),
    *("VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE"),
)


@dataclass(frozen=True)
class MissingKernel:
    """CPU operators of one kind that stock TFLite Micro cannot run."""

    # A builtin's name, or a custom code.
    name: str
    # The distinct types of the inputs and of the results, as in "uint8, int32 -> uint8".
    types: str
    # As in "TFLite Micro cannot run TOPK_V2".
    reason: str
    count: int = 1

    def __str__(self) -> str:
        return f"{self.reason} ({self.types})" + (f" x{self.count}" if self.count > 1 else "")


def find_missing_kernels(model: Model) -> list[MissingKernel]:
    """In the order in which the model first has them. It runs each CPU operator once or twice."""
    counts = collections.Counter(
        (operator.name, f"{_describe(operator.inputs)} -> {_describe(operator.outputs)}", reason)
        for operator in model.operators()
        if operator.name not in _NOT_ASKED and (reason := _find_reason(operator))
    )
    return [MissingKernel(*kind, count) for kind, count in counts.items()]


def _find_reason(operator: Operator) -> str | None:
    if what := find_misreading(operator):
        return f"TFLite Micro gives wrong results for {operator.name} with {what}"
    kernel = Kernel(operator)
    # A kernel may also refuse values, such as a divisor of 0 or an index of 1.
    for steps in (1, 0):
        try:
            kernel.run_on(Backend.MICRO, [_fill(tensor, steps) for tensor in kernel.sources])
        except ExecutionError:
            continue
        return None
    return f"TFLite Micro cannot run {operator.name}"


def _fill(tensor: Tensor, steps: int) -> Array:
    """Values that lie this far above the zero point."""
    zero_point = next(iter(tensor.type.zero_points), 0)
    return np.full(tensor.type.shape, zero_point + steps).astype(tensor.type.dtype)


def _describe(tensors: Sequence[Tensor]) -> str:
    return ", ".join(dict.fromkeys(tensor.type_name.lower() for tensor in tensors)) or "nothing"
