"""Our simulator, behind the registers that Arm's driver programs."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ethosu_mlir.errors import ExecutionError, FirmwareLimitError
from ethosu_mlir.simulator import Program, Region
from ethosu_mlir.verify.board.machine import Machine

# QEMU has no such device, so the driver is given this otherwise unused RAM as its registers.
_REGISTERS = 0x9F000000
# The registers, by their index in words. A base address takes two.
_ID, _STATUS, _CMD, _QBASE, _QSIZE, _PROT, _CONFIG, _BASES = 0, 1, 2, 4, 8, 9, 10, 32
_REGIONS = 8
_CMD_START = 1
_STATUS_FINISHED = 32
_PROT_PRIVILEGED = 1

# A COP1 payload is this word and then a list of actions, each named by its low byte.
_COP1 = b"COP1"
_CONFIG_ACTION, _STREAM_ACTION, _NO_ACTION = 1, 2, 5

# By the product field of the CONFIG register: the NPU's name, and its ID register.
_PRODUCTS = {0: ("U55", 0x10104201), 1: ("U65", 0x10066001), 2: ("U85", 0x20007001)}
_U85_PRODUCT = 2
# The CONFIG register of each U85, by its lowest four bits, the logarithm of its MACs.
_U85_CONFIGS = {7: 0x20000117, 8: 0x20000118, 9: 0x20001119, 10: 0x2000251A, 11: 0x2000261B}
_U55_128_CONFIG = 0x00001807

# The grain in which we look for the bytes that a job has changed.
_BLOCK_BYTES = 2000


@dataclass(frozen=True)
class Device:
    """Which NPU the board has."""

    config: int = _U55_128_CONFIG

    @property
    def name(self) -> str:
        return _PRODUCTS[self.config >> 28][0]

    @property
    def id(self) -> int:
        return _PRODUCTS[self.config >> 28][1]

    @property
    def stream_id(self) -> int:
        """The architecture that its streams name. The driver has already checked that of a job."""
        return 0x20007000 if self.name == "U85" else 0x10060000

    def __str__(self) -> str:
        return f"ethos-{self.name.lower()}-{1 << (self.config & 15)}"


def choose_device(payloads: Sequence[bytes]) -> Device:
    """The NPU that the first payload names. The driver will judge the payloads themselves."""
    if any(payload.startswith(b"COP2") for payload in payloads):
        raise FirmwareLimitError("its driver reads only COP1 payloads, and this model has COP2")
    if not payloads or not payloads[0].startswith(_COP1):
        return Device()
    words = np.frombuffer(payloads[0], "<u4", len(payloads[0]) // 4)[1:]
    while words.size and words[0] & 0xFF == _NO_ACTION:
        words = words[1:]
    if words.size < 2 or words[0] & 0xFF != _CONFIG_ACTION:
        return Device()
    config = int(words[1])
    if config >> 28 == _U85_PRODUCT:
        # The size decides the other fields, so the driver has a real NPU to compare them with.
        return Device(_U85_CONFIGS.get(config & 15, _U85_CONFIGS[7]))
    return Device(config) if config >> 28 in _PRODUCTS else Device()


@dataclass(frozen=True)
class _Window:
    """A stretch of the board's memory, as it was before a job and as the job leaves it."""

    span: range
    before: NDArray[np.uint8]
    after: Region


class Npu:
    """Runs each job when the driver starts to wait for it, and then raises the interrupt.

    Like the hardware, it knows a job only from the registers and the board's memory. QEMU has no
    data cache, so its effect is checked instead: a job may read and write only the ranges that the
    driver cleans before it. The driver invalidates the same list of ranges afterwards.

    A runtime may give no size for the fast memory, which only the NPU touches. Then
    `has_all_fast_memory` lets a job use as much as the firmware has registered.
    """

    def __init__(self, machine: Machine, device: Device, has_all_fast_memory: bool) -> None:
        self._machine = machine
        self._device = device
        self._has_all_fast_memory = has_all_fast_memory
        self._private = range(0)
        self._programs: dict[bytes, Program] = {}
        self._cleaned: list[range] = []
        self._rng = np.random.default_rng(0)
        machine.watch("ethosu_init", self._attach)
        machine.watch("ethosu_flush_dcache", self._note_clean)
        machine.watch("ethosu_semaphore_take", self._serve_job)

    def histories(self) -> list[NDArray[np.uint32]]:
        return [program.histories() for program in self._programs.values()]

    def _attach(self, arguments: list[int]) -> None:
        self._driver, _, fast_memory, fast_bytes = arguments
        arguments[1] = _REGISTERS
        self._machine.write(fast_memory, self._rng.bytes(fast_bytes))
        if self._has_all_fast_memory:
            self._private = range(fast_memory, fast_memory + fast_bytes)
        self._set(_ID, self._device.id)
        self._set(_CONFIG, self._device.config)
        self._set(_PROT, _PROT_PRIVILEGED)

    def _set(self, register: int, value: int) -> None:
        self._machine.write_word(_REGISTERS + 4 * register, value)

    def _note_clean(self, arguments: list[int]) -> None:
        """The driver's hook is given arrays of 64-bit addresses and of 32-bit sizes."""
        bases, sizes, count, _ = arguments
        starts = self._machine.read_words(bases, 2 * count)[::2]
        pairs = zip(starts, self._machine.read_words(sizes, count), strict=True)
        self._cleaned = _merge(range(start, start + size) for start, size in pairs)

    def _serve_job(self, _: list[int]) -> None:
        registers = self._machine.read_words(_REGISTERS, _BASES + 2 * _REGIONS)
        # The driver also takes a semaphore to reserve the NPU.
        if not registers[_CMD] & _CMD_START:
            return
        stream = self._machine.read(registers[_QBASE], registers[_QSIZE])
        try:
            self._run(stream, registers[_BASES::2])
        except ExecutionError as error:
            is_out_of_bounds = ": bounds: " in str(error)
            if is_out_of_bounds and self._private and "region 2" in str(error):
                raise FirmwareLimitError(
                    f"it has {len(self._private)} bytes of fast memory, and this model needs more"
                ) from None
            hint = "; a region ends with the bytes that the driver cleans from the CPU's cache"
            raise ExecutionError(
                f"the NPU refuses its job: {error}{hint if is_out_of_bounds else ''}"
            ) from None
        self._set(_STATUS, _STATUS_FINISHED)
        self._set(_CMD, 0)
        self._machine.call(self._machine.image.address("ethosu_irq_handler"), self._driver)

    def _run(self, stream: bytes, bases: Sequence[int]) -> None:
        if stream not in self._programs:
            self._programs[stream] = Program(self._wrap(stream), keeps_histories=True)
        windows = [self._open(span) for span in _merge([*self._cleaned, self._private])]
        self._programs[stream].run([_find_region(windows, base) for base in bases])
        for window in windows:
            self._write_back(window)

    def _wrap(self, stream: bytes) -> bytes:
        """The simulator learns which NPU it is from a payload's header."""
        words = len(stream) // 4
        action = (words & 0xFFFF) << 16 | (words >> 16) << 8 | _STREAM_ACTION
        # The idle actions put the stream on a 16-byte boundary.
        device = self._device
        header = (_CONFIG_ACTION, device.config, device.stream_id, *[_NO_ACTION] * 3, action)
        return _COP1 + struct.pack("<7I", *header) + stream

    def _open(self, span: range) -> _Window:
        data = np.frombuffer(self._machine.read(span.start, len(span)), np.uint8)
        return _Window(span, data, Region(data.copy(), np.ones(data.size, np.bool_)))

    def _write_back(self, window: _Window) -> None:
        data, garbage = window.after.data, ~window.after.defined
        # The hardware may overwrite these, such as the unused lanes of a brick, with anything.
        data[garbage] = np.frombuffer(self._rng.bytes(int(np.count_nonzero(garbage))), np.uint8)
        changed = np.flatnonzero(data != window.before)
        for block in np.split(changed, np.flatnonzero(np.diff(changed // _BLOCK_BYTES)) + 1):
            if block.size:
                part = slice(int(block[0]), int(block[-1]) + 1)
                self._machine.write(window.span[part].start, data[part].tobytes())


def _find_region(windows: Sequence[_Window], base: int) -> Region:
    """The NPU knows no sizes, so a region is all that can safely be reached from its base."""
    for window in windows:
        if base in window.span:
            return window.after.view(base - window.span.start, window.span.stop - base)
    return Region.allocate(0)


def _merge(spans: Iterable[range]) -> list[range]:
    merged: list[range] = []
    for span in sorted(filter(None, spans), key=lambda span: span.start):
        if merged and span.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, span.stop))
        else:
            merged.append(span)
    return merged
