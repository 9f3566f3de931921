"""Opens models. A new file format is an `Original` or a `Compiled`, and a line here."""

import importlib
import importlib.util
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, TypeVar

from ethosu_mlir.errors import FirmwareLimitError, InputError
from ethosu_mlir.files import Source, open_file
from ethosu_mlir.simulator import guess_format
from ethosu_mlir.verify.network import Compiled, Original
from ethosu_mlir.verify.raw import RawModel
from ethosu_mlir.verify.tosa.network import TosaModel

_T = TypeVar("_T")
# Stands for the magic number of MLIR's text, which has none.
_TEXT = b"func"
_EXECUTORCH = b"ET12"


def _tflite() -> ModuleType:
    """Imported on first use, because the interpreters are an extra."""
    if not all(map(importlib.util.find_spec, ("ai_edge_litert", "tflite_micro"))):
        raise InputError("this needs the TFLite interpreters: install 'ethosu-mlir[verify]'")
    return importlib.import_module("ethosu_mlir.verify.tflite.networks")


def _board(name: str) -> ModuleType:
    if not importlib.util.find_spec("elftools"):
        raise InputError("this needs Arm's firmware: install 'ethosu-mlir[firmware]'")
    return importlib.import_module(f"ethosu_mlir.verify.board.{name}")


# Each format goes by its magic number, which is at the start of a file or, in a flatbuffer,
# after the first four bytes.
_ORIGINALS: Mapping[bytes, Callable[[bytes], Original]] = {
    b"TFL3": lambda data: _tflite().OriginalModel(data),
    b"TOSA": TosaModel.from_file,
    b"ML\xefR": TosaModel.from_mlir,
    _TEXT: TosaModel.from_mlir,
}
_COMPILED: Mapping[bytes, Callable[[bytes], Compiled]] = {
    b"TFL3": lambda data: _tflite().read_compiled(data),
    b"PK\3\4": RawModel,
}


def open_original(source: Source) -> Original:
    return open_file(source, read_original, "the original model")


def open_compiled(source: Source) -> Compiled:
    return open_file(source, read_compiled, "the compiled model")


def open_in_firmware(source: Source, timeout: float) -> Compiled:
    """A compiled model that runs in Arm's firmware. An inference may take `timeout` seconds."""
    _board("images").find_package()
    _board("qemu").find_qemu()

    def read(data: bytes) -> Any:
        if _is_c_source(data):
            _tflite()  # The sources hold a .tflite file.
            return _board("sources").open_sources(source, data, timeout)
        if data[4:8] == _EXECUTORCH:
            return _board("pte").ExecuTorchProgram(data, timeout)
        if isinstance(read_compiled(data), RawModel):
            raise FirmwareLimitError("it reads no .npz; compile to a .tflite or to C")
        return _board("tflite").InterpretedModel(data, timeout)

    network: Compiled = open_file(source, read, "the compiled model")
    return network


def read_original(data: bytes) -> Original:
    return _read(data, _ORIGINALS, "a TFLite model or a TOSA graph")


def read_compiled(data: bytes) -> Compiled:
    if _is_c_source(data) or data[4:8] == _EXECUTORCH:
        raise InputError("C sources and ExecuTorch programs can be verified only with --firmware")
    return _read(data, _COMPILED, "a TFLite model or an .npz")


def _is_c_source(data: bytes) -> bool:
    return b'#include "' in data and b"_MODEL_BYTES]" in data and b"\0" not in data


def _read(data: bytes, readers: Mapping[bytes, Callable[[bytes], _T]], kinds: str) -> _T:
    if not data:
        raise InputError("the file is empty")
    is_text = b"func.func" in data and b"\0" not in data
    reader = readers.get(_TEXT) if is_text else readers.get(data[4:8]) or readers.get(data[:4])
    if not reader:
        guess = guess_format(data)
        raise InputError(f"not {kinds}: it looks like {guess}" if guess else f"not {kinds}")
    return reader(data)
