"""Runs a .tflite file under the firmware's TFLite Micro."""

from collections.abc import Sequence

import numpy as np

from ethosu_mlir.errors import ExecutionError, FirmwareLimitError
from ethosu_mlir.simulator import Program, Region
from ethosu_mlir.verify.board.diagnosis import Diagnosis
from ethosu_mlir.verify.board.npu import Device, choose_device
from ethosu_mlir.verify.board.runner import Board, OnBoard, RefusalError
from ethosu_mlir.verify.network import Array
from ethosu_mlir.verify.tflite.model import NPU_OPERATOR, Model, Operator
from ethosu_mlir.verify.tflite.networks import StripModel, read_compiled

# What an image gives its driver for region 2. The U55's gives none, and uses the arena.
_FAST_BYTES = 384 * 1024
# The operands of an NPU operator begin with these.
_PAYLOAD, _CONSTANTS, _SCRATCH, _FAST_SCRATCH = range(4)


def fit_device(model: Model) -> Device:
    """The NPU for a model, or `FirmwareLimitError` if no image has what the model needs."""
    operators = [
        operator
        for operator in model.operators()
        if operator.name == NPU_OPERATOR
        and len(operator.inputs) > _FAST_SCRATCH
        and operator.inputs[_PAYLOAD].data is not None
    ]
    device = choose_device([op.inputs[_PAYLOAD].constant().tobytes() for op in operators])
    fast_bytes = max((op.inputs[_FAST_SCRATCH].byte_size for op in operators), default=0)
    # A file that only declares a large region 2 is at fault, and the driver will say so.
    if device.name != "U55" and fast_bytes > _FAST_BYTES and any(map(_uses_cache, operators)):
        raise FirmwareLimitError(
            f"it has {_FAST_BYTES} bytes of fast memory, and this model needs {fast_bytes}"
        )
    return device


def _uses_cache(operator: Operator) -> bool:
    """Whether the stream runs out of bounds when it is given no region 2."""
    constants = operator.inputs[_CONSTANTS]
    contents = (
        np.zeros(0, np.uint8) if constants.data is None else constants.data.copy(),
        np.zeros(operator.inputs[_SCRATCH].byte_size, np.uint8),
    )
    try:
        program = Program(operator.inputs[_PAYLOAD].constant().tobytes())
        program.run([Region(data, np.ones(data.size, np.bool_)) for data in contents])
    except ExecutionError as error:
        return "region 2" in str(error)
    return False


class InterpretedModel(OnBoard):
    """`promised_arena` is a size that should be enough, and all that the interpreter gets."""

    def __init__(self, data: bytes, timeout: float, promised_arena: int | None = None) -> None:
        super().__init__()
        outline = read_compiled(data)
        if isinstance(outline, StripModel):
            raise FirmwareLimitError("its interpreter cannot pass bands; compile to C")
        self.entries = outline.entries
        self.npu_operators, self.cpu_operators = outline.npu_operators, outline.cpu_operators
        self._data, self._timeout, self._promised_arena = data, timeout, promised_arena
        self._history: list[Sequence[Array]] = []
        self._error: ExecutionError | None = None

    def run(self, entry: int, inputs: Sequence[Array]) -> list[Array]:
        self._history.append(inputs)
        try:
            board = self._board or self._boot()
            return board.infer(inputs, self.entries[0].outputs)
        except ExecutionError as error:
            self._error = error
            raise

    def _boot(self) -> Board:
        if len(self.entries) > 1:
            raise FirmwareLimitError(
                f"it calls only the first subgraph, and this model has {len(self.entries)} entries"
            )
        board = self._board = Board("tflm", fit_device(Model(self._data)), self._timeout)
        self._notes.append(board.describe("TFLite Micro and the driver"))
        try:
            board.load(self._data, self._promised_arena)
        except RefusalError as error:
            self._check_limits(board, error)
            raise
        used = board.find_number(r"size used: (\d+)")
        self._notes.append(f"Arena: the interpreter used {used} bytes, of {board.arena_bytes}")
        return board

    def _check_limits(self, board: Board, refusal: RefusalError) -> None:
        if "requires resource variables" in board.log:
            raise FirmwareLimitError("it gives its interpreter no resource variables")
        if not board.is_out_of_arena():
            return
        if board.arena_bytes == self._promised_arena:
            raise ExecutionError(
                f"the recommended arena of {board.arena_bytes} bytes is too small: "
                f"{refusal.complaints}"
            )
        raise FirmwareLimitError(
            f"its arena of {board.arena_bytes} bytes is too small ({refusal.complaints})"
        )

    def find_cause(self, expected: Sequence[Array]) -> str | None:
        if not self._board:
            return None
        diagnosis = Diagnosis(self._data, self._board.device, self._timeout)
        if self._error:
            return diagnosis.explain_error(self._history, expected, self._error)
        return diagnosis.explain_mismatch(self._history, expected)
