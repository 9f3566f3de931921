"""Drives the inference runner of Arm's ML Embedded Evaluation Kit."""

import re
from collections.abc import Sequence

import numpy as np

from ethosu_mlir.errors import ExecutionError, FirmwareLimitError, InputError
from ethosu_mlir.verify.board.corstone320 import DISPLAY_FUNCTIONS
from ethosu_mlir.verify.board.images import KIT_VERSION, find_image
from ethosu_mlir.verify.board.machine import CrashError, Machine
from ethosu_mlir.verify.board.npu import Device, Npu
from ethosu_mlir.verify.network import Array, Compiled, TensorType

# Where the runner expects the model, and the inputs one after another, and leaves the outputs.
MODEL_ADDRESS = 0x90000000
_INPUTS_ADDRESS = 0x92000000
_OUTPUTS_ADDRESS = 0x93000000
_MOST_MODEL_BYTES = _INPUTS_ADDRESS - MODEL_ADDRESS

_BOOT_SECONDS = 120

# The application, which starts once the platform and the driver are set up.
_MAIN_LOOP = "_Z8MainLoopv"
# Model::Init(arena, model, ...) of each runtime.
_LOAD = {
    "tflm": "_ZN3arm3app3fwk4tflm9TflmModel4InitERNS1_5iface12MemoryRegionES6_PKv",
    "executorch": "_ZN3arm3app3fwk2et7EtModel4InitERNS1_5iface12MemoryRegionES6_PKv",
}
# Copies the inputs in, runs one inference, and copies the outputs out.
_INFER = "_ZN3arm3app19RunInferenceHandlerERNS0_18ApplicationContextE"

# How the runtimes and the driver begin a complaint.
_COMPLAINT = re.compile(r"^(?:TFLM - |ERROR - |E: (?:\S+:\d+: )?|[EF] \[.*?\] )(.*\S)", re.M)
# Some complaints name a source file by its whole path on Arm's machine.
_BUILD_FOLDER = re.compile(r"/\S*/(?=\w+\.\w+:\d)")
_OUT_OF_ARENA = re.compile(
    r"Requested: \d+, available|memory planning|Allocator has \d+ bytes left"
)


class RefusalError(ExecutionError):
    """The runtime or the driver has turned a model down."""

    def __init__(self, complaints: str, is_about_npu: bool) -> None:
        super().__init__(f"the firmware refuses the model: {complaints}")
        self.complaints = complaints
        self.is_about_npu = is_about_npu


class Board:
    """A board whose firmware has set up the platform and the driver. `close` switches it off."""

    def __init__(self, runtime: str, device: Device, timeout: float) -> None:
        self.device = device
        self.machine = Machine(find_image(runtime, device.name), _BOOT_SECONDS)
        self._runtime = runtime
        try:
            self.npu = Npu(self.machine, device, has_all_fast_memory=runtime == "executorch")
            # Nobody sees the screen, and drawing on it is slow.
            self.machine.skip("hal_display_init")
            self.machine.skip("hal_display_show_text")
            if device.name == "U85":
                for function in DISPLAY_FUNCTIONS:
                    self.machine.skip(function)
            self.machine.watch("fprintf", self._print_to_stdout)
            self.machine.run_to(_MAIN_LOOP)
        except BaseException as error:
            self.close()
            # No model is involved yet, so a failure is not the model's.
            if isinstance(error, ExecutionError):
                raise InputError(f"cannot boot Arm's firmware: {error}") from None
            raise
        self.machine.timeout = timeout
        self.log = self.machine.take_log()
        self._rng = np.random.default_rng(0)

    def close(self) -> None:
        self.machine.close()

    def _print_to_stdout(self, arguments: list[int]) -> None:
        """The driver complains on stderr, where the firmware loses all but the first word."""
        [newlib] = self.machine.read_words(self.machine.image.address("_impure_ptr"), 1)
        _errno, _stdin, arguments[0] = self.machine.read_words(newlib, 3)

    def describe(self, software: str) -> str:
        return (
            f"Firmware: {software} of Arm's evaluation kit {KIT_VERSION}, "
            f"on an emulated Cortex-M55 with a simulated {self.device}"
        )

    def fill_with_noise(self, address: int, size: int) -> None:
        """QEMU's memory starts as zeros, which could hide a read of bytes that nothing wrote."""
        self.machine.write(address, self._rng.bytes(size))

    def load(self, model: bytes, most_arena_bytes: int | None = None) -> None:
        """Has the runtime load a model, and stops the runner before its one inference."""
        if len(model) > _MOST_MODEL_BYTES:
            raise FirmwareLimitError(
                f"it has room for a model of {_MOST_MODEL_BYTES} bytes, and this has {len(model)}"
            )
        self.machine.write(MODEL_ADDRESS, model)
        region = self.machine.run_to(_LOAD[self._runtime])[1]
        arena, self.arena_bytes = self.machine.read_words(region, 2)
        if most_arena_bytes is not None and most_arena_bytes < self.arena_bytes:
            self.arena_bytes = most_arena_bytes
            self.machine.write_word(region + 4, most_arena_bytes)
        self.fill_with_noise(arena, self.arena_bytes)
        try:
            self._context = self.machine.run_to(_INFER)[0]
        except CrashError as error:
            raise self._explain(error) from None
        self.log = self.machine.take_log()

    def infer(self, inputs: Sequence[Array], outputs: Sequence[TensorType]) -> list[Array]:
        """One more inference on the same interpreter, so the model's state is kept."""
        self.machine.write(_INPUTS_ADDRESS, b"".join(array.tobytes() for array in inputs))
        if not self.call(self.machine.image.address(_INFER), self._context):
            raise self.refusal()
        expected = sum(tensor.byte_size for tensor in outputs)
        copied = self.find_number(r"worth (\d+) bytes copied") or 0
        if copied != expected:
            raise ExecutionError(f"the firmware's outputs have {copied} bytes, not {expected}")
        results, address = [], _OUTPUTS_ADDRESS
        for tensor in outputs:
            results.append(self.read_tensor(address, tensor))
            address += tensor.byte_size
        return results

    def call(self, address: int, *arguments: int) -> int:
        """Runs a function of the firmware, and keeps what it prints in `log`."""
        try:
            result = self.machine.call(address, *arguments)
        except CrashError as error:
            raise self._explain(error) from None
        self.log = self.machine.take_log()
        return result

    def read_tensor(self, address: int, tensor: TensorType) -> Array:
        data = self.machine.read(address, tensor.byte_size)
        return np.frombuffer(data, tensor.dtype).reshape(tensor.shape)

    def find_number(self, pattern: str) -> int | None:
        found = re.search(pattern, self.log)
        return int(found[1]) if found else None

    def is_out_of_arena(self) -> bool:
        return bool(_OUT_OF_ARENA.search(self.log))

    def refusal(self) -> RefusalError:
        return RefusalError(self._complaints(), is_about_npu="Node ethos-u " in self.log)

    def _explain(self, error: CrashError) -> ExecutionError:
        self.log = self.machine.take_log()
        if "Failed to initialise model" in self.log:
            return self.refusal()
        complaints = self._complaints()
        return CrashError(f"{error}, after it printed: {complaints}") if complaints else error

    def _complaints(self) -> str:
        """The first lines give the cause, and later ones only pass the failure on."""
        lines = _COMPLAINT.findall(_BUILD_FOLDER.sub("", self.log))
        return "; ".join(line.rstrip(".!") for line in lines[:2])


class OnBoard(Compiled):
    """A compiled model that boots a board when it first runs."""

    def __init__(self) -> None:
        self._board: Board | None = None
        self._notes: list[str] = []

    def histories(self) -> list[Array]:
        return self._board.npu.histories() if self._board else []

    def notes(self) -> list[str]:
        return self._notes

    def close(self) -> None:
        if self._board:
            self._board.close()
