"""Tells the faults of a compiled file from those of the firmware's CPU kernels.

The firmware has CMSIS-NN's kernels and newlib's mathematics, and lacks some kernels and types. So
after a failure, the file runs again on the host with the reference kernels. If it is exact there,
each CPU operator runs alone in the firmware, on the very inputs that it had on the host.
"""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ethosu_mlir.errors import ExecutionError, FirmwareLimitError
from ethosu_mlir.verify.board.machine import CrashError
from ethosu_mlir.verify.board.npu import Device
from ethosu_mlir.verify.board.runner import Board, RefusalError
from ethosu_mlir.verify.network import Array, TensorType
from ethosu_mlir.verify.report import compare_outputs
from ethosu_mlir.verify.tflite.firmware import Firmware
from ethosu_mlir.verify.tflite.flatbuffer import pack
from ethosu_mlir.verify.tflite.kernel import Kernel, _isolate
from ethosu_mlir.verify.tflite.model import Model, Operator

# The inputs of each inference so far.
History = Sequence[Sequence[Array]]


@dataclass(frozen=True)
class _Calls:
    """What one CPU operator took and gave, each time that it ran on the host."""

    kernel: Kernel
    inputs: list[list[Array]] = field(default_factory=list)
    results: list[list[Array]] = field(default_factory=list)


class Diagnosis:
    def __init__(self, data: bytes, device: Device, timeout: float) -> None:
        self._model = Model(data)
        self._device, self._timeout = device, timeout
        self._calls: dict[Operator, _Calls] = {}

    def explain_mismatch(self, history: History, expected: Sequence[Array]) -> str:
        if fault := self._run_on_host(history, expected):
            return fault
        for operator in self._calls:
            try:
                difference = self._run_alone(operator)
            except ExecutionError as error:
                return (
                    "unknown. The file is exact without --firmware, "
                    f"and {operator.label} cannot be tried alone: {error}"
                )
            if difference:
                return (
                    f"the firmware's CPU kernel for {operator.label} is not the reference's. "
                    f"Alone, on the same inputs, its {difference}. With the reference's kernels, "
                    "the file is exact"
                )
        return (
            "not the arithmetic, for the file is exact without --firmware, and so is each CPU "
            "operator alone in the firmware. Look at how the interpreter lays out the arena"
        )

    def explain_error(
        self, history: History, expected: Sequence[Array], error: ExecutionError
    ) -> str | None:
        """Raises `FirmwareLimitError` if the file is sound, and the firmware lacks a kernel."""
        if not isinstance(error, RefusalError | CrashError):
            return None
        if isinstance(error, RefusalError) and error.is_about_npu:
            return None
        if fault := self._run_on_host(history, expected):
            return fault
        words = re.findall(r"\w+", str(error))
        for operator in [op for op in self._calls if op.name in words] or self._calls:
            try:
                self._run_alone(operator)
            except ExecutionError as alone:
                if _gist(alone) != _gist(error):
                    continue
                types = ", ".join(dict.fromkeys(t.type_name.lower() for t in operator.inputs))
                raise FirmwareLimitError(
                    f"it has no working kernel for {operator.label} on {types} ({_gist(error)})"
                ) from None
        return None

    def _run_on_host(self, history: History, expected: Sequence[Array]) -> str | None:
        try:
            host = Firmware(self._model)
            for inputs in history:
                outputs = host.infer(self._model.subgraphs[0], inputs)
                for operator, sources, results, _ in host.calls:
                    calls = self._calls.setdefault(operator, _Calls(Kernel(operator)))
                    calls.inputs.append(sources)
                    calls.results.append(results)
            failure = compare_outputs(expected, outputs)
        except ExecutionError as error:
            failure = str(error)
        return failure and f"the file, which fails without --firmware too: {failure}"

    def _run_alone(self, operator: Operator) -> str | None:
        """How the firmware's results for `operator` first differ from the host's."""
        calls = self._calls[operator]
        tensors = (*calls.kernel.sources, *calls.kernel.results)
        arrays = (*calls.inputs[0], *calls.results[0])
        shapes = {tensor: array.shape for tensor, array in zip(tensors, arrays, strict=True)}
        model = pack(_isolate(operator, calls.kernel.sources, calls.kernel.results, shapes))
        types = [TensorType(array.shape, array.dtype) for array in calls.results[0]]
        with contextlib.closing(Board("tflm", self._device, self._timeout)) as board:
            board.load(model)
            for inputs, results in zip(calls.inputs, calls.results, strict=True):
                if difference := compare_outputs(results, board.infer(inputs, types)):
                    return difference
        return None


def _gist(error: ExecutionError) -> str:
    """The firmware's first complaint, without the operator's place in its model."""
    text = error.complaints if isinstance(error, RefusalError) else str(error)
    return re.sub(r" \(number \w+\)", "", text.partition("; ")[0])
