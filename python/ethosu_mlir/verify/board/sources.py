"""Runs the C that `--output-format c` writes."""

import io
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from elftools.elf.elffile import ELFFile

from ethosu_mlir.compiler import Compilation
from ethosu_mlir.errors import ExecutionError, InputError
from ethosu_mlir.files import Source, open_file
from ethosu_mlir.verify.board.images import Image, read_symbols
from ethosu_mlir.verify.board.runner import MODEL_ADDRESS, Board, OnBoard
from ethosu_mlir.verify.board.tflite import InterpretedModel, fit_device
from ethosu_mlir.verify.network import Array, Compiled
from ethosu_mlir.verify.tflite.model import Model
from ethosu_mlir.verify.tflite.networks import read_compiled

_GCC = "arm-none-eabi-gcc"
_TOOLCHAIN = "install the Debian packages gcc-arm-none-eabi and libnewlib-arm-none-eabi"
_FLAGS = ("-mcpu=cortex-m55", "-mfloat-abi=hard", "-O2", "-mlong-calls", "-nostdlib", "-Wl,-e,0")
# No package has the header of Arm's driver. The sources need only this much of it.
_DRIVER_HEADER = """
#include <stddef.h>
#include <stdint.h>
struct ethosu_driver;
int ethosu_invoke_v3(struct ethosu_driver *, const void *, int, uint64_t *, const size_t *, int,
                     void *);
"""

# Memory that the firmware leaves unused.
_ARENA_ADDRESS = 0xA0000000
_FAST_ADDRESS = 0x9E000000
_STATE_ADDRESS = 0x9A000000
# By region, where the inputs and the outputs lie.
_EDGE_ADDRESSES = {1: _ARENA_ADDRESS, 3: 0x92000000, 4: 0x93000000}
# The firmware is called with at most four arguments, so a function of ours passes the rest.
_CALLER = """
#include "{header}"
int call_entry(struct ethosu_driver *driver, int step) {{
  uint8_t *arena = (uint8_t *){arena}, *fast = (uint8_t *){fast}, *state = (uint8_t *){state};
  uint8_t *inputs = (uint8_t *){inputs}, *outputs = (uint8_t *){outputs};
  return {name}({arguments});
}}
"""
# After the arena, so many bytes must stay as they were.
_GUARD_BYTES = 4096


@dataclass(frozen=True)
class _Sources:
    source: str
    header_name: str
    header: str
    # That of the functions. The macros have it in capitals.
    prefix: str

    def number(self, macro: str) -> int:
        name = f"{self.prefix.upper()}_{macro}"
        found = re.search(rf"^#define {name} (\d+)\s*$", self.header, re.M)
        if not found:
            raise InputError(f"{self.header_name} does not define {name}")
        return int(found[1])

    def defines(self, macro: str) -> bool:
        return f"#define {self.prefix.upper()}_{macro} " in self.header

    def find_entry(self) -> re.Match[str] | None:
        """The name and the parameters of the function that runs an inference, or a step of one."""
        return re.search(rf"^int ({self.prefix}_(?:invoke|step))\(([^)]*)\)", self.header, re.M)


def open_sources(origin: Source, data: bytes, timeout: float) -> Compiled:
    """The entry point runs on the driver alone. Without one, the array goes to the interpreter."""
    text = data.decode(errors="replace")
    include = re.search(r'^#include "([^"/]+)"', text, re.M)
    array = re.search(r"(\w+)_model\[\w+\][^=;]*=\s*\{([^}]*)\}", text)
    if not include or not array:
        raise InputError("not the C source that ethosu-compile writes")
    sources = _Sources(text, include[1], _read_header(origin, include[1]), array[1])
    model = bytes.fromhex("".join(re.findall(r"0x([0-9a-fA-F]{2})", array[2])))
    if sources.find_entry():
        return _EntryPoint(sources, model, timeout)
    return InterpretedModel(model, timeout, sources.number("RECOMMENDED_ARENA_BYTES"))


def _read_header(origin: Source, name: str) -> str:
    if isinstance(origin, Compilation) and origin.header:
        return origin.header
    if isinstance(origin, bytes):
        raise InputError(f"C source must be given as a path, with {name} beside it")
    return open_file(Path(origin).with_name(name), lambda data: data.decode(errors="replace"), name)


class _EntryPoint(OnBoard):
    """Calls the generated functions as the manual says, with Arm's driver behind them."""

    def __init__(self, sources: _Sources, model: bytes, timeout: float) -> None:
        super().__init__()
        if not shutil.which(_GCC):
            raise InputError(f"this needs a compiler for the Cortex-M55: {_TOOLCHAIN}")
        outline = read_compiled(model)
        self.entries = outline.entries
        self.npu_operators, self.cpu_operators = outline.npu_operators, outline.cpu_operators
        self._sources, self._model, self._timeout = sources, model, timeout
        self._has_state = "uint8_t *state" in sources.header
        self._arena_bytes = sources.number("SCRATCH_BYTES" if self._has_state else "ARENA_BYTES")
        self._steps = sources.number("NUM_STEPS") if sources.defines("NUM_STEPS") else 1

    def run(self, entry: int, inputs: Sequence[Array]) -> list[Array]:
        board = self._board or self._boot()
        firmware = board.machine.image
        taken = [b""] * len(self.entries[0].outputs)
        driver = board.call(firmware.address("ethosu_reserve_driver"))
        for step in range(self._steps):
            for position, array in enumerate(inputs):
                band = self._find_band(board, f"INPUT{position}", step, whole_at=0)
                if data := array.tobytes()[band]:
                    board.machine.write(self._locate(f"INPUT{position}"), data)
            if board.call(self._symbols["call_entry"].start, driver, step):
                raise board.refusal()
            for position in range(len(taken)):
                band = self._find_band(board, f"OUTPUT{position}", step, self._steps - 1)
                if size := band.stop - band.start:
                    taken[position] += board.machine.read(self._locate(f"OUTPUT{position}"), size)
        board.call(firmware.address("ethosu_release_driver"), driver)
        if self._read_guard(board) != self._guard:
            raise ExecutionError(f"it writes beyond the {self._arena_bytes} bytes of its arena")
        if self._has_state:
            board.fill_with_noise(_ARENA_ADDRESS, self._arena_bytes)
        return [
            np.frombuffer(data, tensor.dtype).reshape(tensor.shape)
            for data, tensor in zip(taken, self.entries[0].outputs, strict=True)
        ]

    def _find_band(self, board: Board, edge: str, step: int, whole_at: int) -> slice:
        """The bytes that change hands at `step`. An edge without strips does so at `whole_at`."""
        size = self._sources.number(f"{edge}_BYTES")
        if not self._sources.defines(f"{edge}_BAND_BYTES"):
            return slice(0, size if step == whole_at else 0)
        entry = board.machine.read(self._find_symbol(f"{edge.lower()}_band") + 4 * step, 4)
        band = int.from_bytes(entry, "little", signed=True)
        band_bytes = self._sources.number(f"{edge}_BAND_BYTES")
        return slice(max(band, 0) * band_bytes, min((band + 1) * band_bytes, size))

    def _boot(self) -> Board:
        board = self._board = Board("tflm", fit_device(Model(self._model)), self._timeout)
        elf = _link(self._sources, board.machine.image)
        self._symbols = read_symbols(elf)
        for segment in ELFFile(io.BytesIO(elf)).iter_segments("PT_LOAD"):
            board.machine.write(segment["p_vaddr"], segment.data())
        board.fill_with_noise(_ARENA_ADDRESS, self._arena_bytes + _GUARD_BYTES)
        self._guard = self._read_guard(board)
        if self._has_state:
            board.fill_with_noise(_STATE_ADDRESS, self._sources.number("STATE_BYTES"))
        lasting = _STATE_ADDRESS if self._has_state else _ARENA_ADDRESS
        board.call(self._find_symbol("reset"), lasting)
        return board

    def _find_symbol(self, name: str) -> int:
        symbol = f"{self._sources.prefix}_{name}"
        if symbol not in self._symbols:
            raise InputError(f"the C source does not define {symbol}")
        return self._symbols[symbol].start

    def _locate(self, edge: str) -> int:
        sources = self._sources
        region = sources.number(f"{edge}_REGION") if sources.defines(f"{edge}_REGION") else 1
        return _EDGE_ADDRESSES[region] + sources.number(f"{edge}_OFFSET")

    def _read_guard(self, board: Board) -> bytes:
        return board.machine.read(_ARENA_ADDRESS + self._arena_bytes, _GUARD_BYTES)

    def notes(self) -> list[str]:
        if not self._board:
            return []
        function = "step" if self._steps > 1 else "invoke"
        return [
            self._board.describe(f"{self._sources.prefix}_{function} and the driver"),
            f"Arena: {self._arena_bytes} bytes, with no interpreter",
        ]


def _write_caller(sources: _Sources) -> str:
    entry = sources.find_entry()
    assert entry
    arguments = re.findall(r"(\w+)\s*(?:,|$)", entry[2])
    return _CALLER.format(
        header=sources.header_name,
        arena=_ARENA_ADDRESS,
        fast=_FAST_ADDRESS,
        state=_STATE_ADDRESS,
        inputs=_EDGE_ADDRESSES[3],
        outputs=_EDGE_ADDRESSES[4],
        name=entry[1],
        arguments=", ".join(arguments),
    )


def _link(sources: _Sources, firmware: Image) -> bytes:
    """Builds the sources against the driver and the C library that are inside the firmware."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "driver").mkdir()
        (folder / "driver/ethosu_driver.h").write_text(_DRIVER_HEADER)
        (folder / sources.header_name).write_text(sources.header, "utf-8")
        (folder / "model.c").write_text(sources.source, "utf-8")
        (folder / "driver/firmware.elf").write_bytes(firmware.elf)
        (folder / "driver/caller.c").write_text(_write_caller(sources), "utf-8")
        command = [_GCC, *_FLAGS, "-I.", "-Idriver", "model.c", "driver/caller.c", "-omodel.elf"]
        command += [f"-Wl,-Ttext={MODEL_ADDRESS:#x}", "-Wl,--just-symbols=driver/firmware.elf"]
        result = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
        )
        if not result.returncode:
            return (folder / "model.elf").read_bytes()
    if re.search(r"\b(std\w+|string)\.h: No such file", result.stderr):
        raise InputError(f"this needs the C library's headers: {_TOOLCHAIN}")
    lines = result.stderr.splitlines()
    reason = next((line for line in lines if re.search("error|undefined", line)), "")
    raise ExecutionError(f"the sources do not build for the Cortex-M55: {reason}")
