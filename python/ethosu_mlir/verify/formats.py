"""Opens models. A new file format is an `Original` or a `Compiled`, and a line here."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from ethosu_mlir.errors import InputError
from ethosu_mlir.verify.network import Compiled, Original
from ethosu_mlir.verify.raw import RawModel
from ethosu_mlir.verify.tflite.networks import CompiledModel, OriginalModel
from ethosu_mlir.verify.tosa.network import TosaModel

Source = str | os.PathLike[str] | bytes
_T = TypeVar("_T")
# Stands for the magic number of MLIR's text, which has none.
_TEXT = b"func"

# Each format goes by its magic number, which is at the start of a file or, in a flatbuffer,
# after the first four bytes.
_ORIGINALS: Mapping[bytes, Callable[[bytes], Original]] = {
    b"TFL3": OriginalModel,
    b"TOSA": TosaModel,
    b"ML\xefR": TosaModel.from_mlir,
    _TEXT: TosaModel.from_mlir,
}
_COMPILED: Mapping[bytes, Callable[[bytes], Compiled]] = {
    b"TFL3": CompiledModel,
    b"PK\3\4": RawModel,
}


def open_original(source: Source) -> Original:
    return _open(source, _ORIGINALS, "the original model", "a TFLite model or a TOSA graph")


def open_compiled(source: Source) -> Compiled:
    return _open(source, _COMPILED, "the compiled model", "a TFLite model or an .npz")


def _open(
    source: Source, readers: Mapping[bytes, Callable[[bytes], _T]], role: str, kinds: str
) -> _T:
    name = role if isinstance(source, bytes) else os.fspath(source)
    try:
        data = source if isinstance(source, bytes) else Path(source).read_bytes()
        if not data:
            raise InputError("the file is empty")
        is_text = b"func.func" in data and b"\0" not in data
        reader = readers.get(_TEXT) if is_text else readers.get(data[4:8]) or readers.get(data[:4])
        if not reader:
            raise InputError(f"not {kinds}")
        return reader(data)
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
