"""Opens models. A new file format is an `Original` or a `Compiled`, and a line here."""

import importlib
import importlib.util
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import TypeVar

from ethosu_mlir.errors import InputError
from ethosu_mlir.files import Source, open_file
from ethosu_mlir.simulator import guess_format
from ethosu_mlir.verify.network import Compiled, Original
from ethosu_mlir.verify.raw import RawModel
from ethosu_mlir.verify.tosa.network import TosaModel

_T = TypeVar("_T")
# Stands for the magic number of MLIR's text, which has none.
_TEXT = b"func"


def _tflite() -> ModuleType:
    """Imported on first use, because the interpreters are an extra."""
    if not all(map(importlib.util.find_spec, ("ai_edge_litert", "tflite_micro"))):
        raise InputError("this needs the TFLite interpreters: install 'ethosu-mlir[verify]'")
    return importlib.import_module("ethosu_mlir.verify.tflite.networks")


# Each format goes by its magic number, which is at the start of a file or, in a flatbuffer,
# after the first four bytes.
_ORIGINALS: Mapping[bytes, Callable[[bytes], Original]] = {
    b"TFL3": lambda data: _tflite().OriginalModel(data),
    b"TOSA": TosaModel.from_file,
    b"ML\xefR": TosaModel.from_mlir,
    _TEXT: TosaModel.from_mlir,
}
_COMPILED: Mapping[bytes, Callable[[bytes], Compiled]] = {
    b"TFL3": lambda data: _tflite().CompiledModel(data),
    b"PK\3\4": RawModel,
}


def open_original(source: Source) -> Original:
    return open_file(source, read_original, "the original model")


def open_compiled(source: Source) -> Compiled:
    return open_file(source, read_compiled, "the compiled model")


def read_original(data: bytes) -> Original:
    return _read(data, _ORIGINALS, "a TFLite model or a TOSA graph")


def read_compiled(data: bytes) -> Compiled:
    return _read(data, _COMPILED, "a TFLite model or an .npz")


def _read(data: bytes, readers: Mapping[bytes, Callable[[bytes], _T]], kinds: str) -> _T:
    if not data:
        raise InputError("the file is empty")
    is_text = b"func.func" in data and b"\0" not in data
    reader = readers.get(_TEXT) if is_text else readers.get(data[4:8]) or readers.get(data[:4])
    if not reader:
        guess = guess_format(data)
        raise InputError(f"not {kinds}: it looks like {guess}" if guess else f"not {kinds}")
    return reader(data)
