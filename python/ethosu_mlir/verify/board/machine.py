"""Calls the functions of a running firmware image, and steps in when it calls others."""

import functools
import struct
import time
from collections.abc import Callable, Sequence
from typing import NoReturn

from ethosu_mlir.errors import ExecutionError
from ethosu_mlir.verify.board.images import Image
from ethosu_mlir.verify.board.qemu import Qemu

# Takes a function's first four arguments, and may change them.
Hook = Callable[[list[int]], None]

_ARGUMENT_REGISTERS = 4
_SP, _LR, _PC = 13, 14, 15
_THUMB = 1
# Of the words that the CPU pushes when it takes an exception, this one says where it was.
_STACKED_PC = 6
_FAULTS = ("HardFault", "BusFault", "UsageFault", "SecureFault")


class CrashError(ExecutionError):
    """The firmware has crashed, hung or exited, and cannot go on."""


class Machine(Qemu):
    """`timeout` is the seconds that one `call` or `run_to` may take."""

    def __init__(self, image: Image, timeout: float) -> None:
        super().__init__(image.elf, image.cpu_id)
        self.image = image
        self.timeout = timeout
        self._hooks: dict[int, Hook | None] = {}
        self._armed: set[int] = set()
        self._stepped: int | None = None
        for fault in _FAULTS:
            self.watch(f"{fault}_Handler", functools.partial(self._report_fault, fault))
        self.watch("abort", self._report_abort)
        self.watch("_exit", self._report_exit)

    def read_words(self, address: int, count: int) -> tuple[int, ...]:
        return struct.unpack(f"<{count}I", self.read(address, 4 * count))

    def write_word(self, address: int, value: int) -> None:
        self.write(address, struct.pack("<I", value))

    def watch(self, function: str, hook: Hook) -> None:
        """Calls `hook` whenever the firmware is about to run `function`."""
        self._hooks[self.image.address(function)] = hook

    def skip(self, function: str) -> None:
        """Makes `function` return 0 at once."""
        self._hooks[self.image.address(function)] = None

    def run_to(self, function: str) -> list[int]:
        """Runs until the firmware calls `function`, and returns its first four arguments."""
        return self._run(self.image.address(function))[:_ARGUMENT_REGISTERS]

    def call(self, address: int, *arguments: int) -> int:
        """Runs a function, and returns its result. The CPU must be at the start of another."""
        assert len(arguments) <= _ARGUMENT_REGISTERS
        saved = self.read_registers()
        # The function returns to a breakpoint on code that is never entered twice.
        landing = self.image.address("main")
        registers = [*arguments, *saved[len(arguments) :]]
        registers[_LR], registers[_PC] = landing | _THUMB, address
        self.write_registers(registers)
        result = self._run(landing)[0]
        self.write_registers(saved)
        return result

    def count_instructions(self, address: int, *arguments: int) -> int:
        """Calls a function one instruction at a time, which is slow, and returns their number."""
        self._stepped = 0
        try:
            self.call(address, *arguments)
            return self._stepped
        finally:
            self._stepped = None

    def _run(self, goal: int) -> list[int]:
        """Serves the hooks until the CPU is at `goal`, and returns the registers there."""
        for address in self._hooks.keys() - self._armed:
            self.add_breakpoint(address)
            self._armed.add(address)
        self.add_breakpoint(goal)
        deadline = time.monotonic() + self.timeout
        while True:
            try:
                self._advance(goal, deadline)
            except TimeoutError:
                raise CrashError(
                    f"the firmware is still running after {self.timeout:g} seconds; "
                    "if it is only slow, raise --firmware-timeout"
                ) from None
            registers = self.read_registers()
            if registers[_PC] == goal:
                self.remove_breakpoint(goal)
                return registers
            self._serve(registers)

    def _advance(self, goal: int, deadline: float) -> None:
        """Runs to the next breakpoint."""
        if self._stepped is None:
            self.resume(deadline)
            return
        while (at := self.read_registers()[_PC]) != goal and at not in self._hooks:
            if time.monotonic() > deadline:
                raise TimeoutError
            self.step()
            self._stepped += 1

    def _serve(self, registers: list[int]) -> None:
        if registers[_PC] not in self._hooks:
            raise CrashError(f"the CPU strayed to {self.image.describe(registers[_PC])}")
        if hook := self._hooks[registers[_PC]]:
            arguments = registers[:_ARGUMENT_REGISTERS]
            hook(arguments)
            self.write_registers([*arguments, *registers[_ARGUMENT_REGISTERS:]])
            self.step()
        else:
            registers[0], registers[_PC] = 0, registers[_LR] & ~_THUMB
            self.write_registers(registers)

    def _report_fault(self, fault: str, _: Sequence[int]) -> NoReturn:
        frame = self.read_words(self.read_registers()[_SP], _STACKED_PC + 1)
        place = self.image.describe(frame[_STACKED_PC])
        raise CrashError(f"the firmware crashed with a {fault} at {place}")

    def _report_abort(self, _: Sequence[int]) -> NoReturn:
        # A call that never returns may be the last instruction of its function, so look before it.
        place = self.image.describe((self.read_registers()[_LR] & ~_THUMB) - 4)
        raise CrashError(f"the firmware aborted at {place}")

    def _report_exit(self, _: Sequence[int]) -> NoReturn:
        raise CrashError("the firmware gave up")
