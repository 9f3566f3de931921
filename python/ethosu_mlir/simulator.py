"""The bit-exact NPU simulator, through its C interface (include/EthosU-c)."""

import ctypes
import functools
import weakref
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ethosu_mlir.errors import ExecutionError, InputError
from ethosu_mlir.native import library_path

# See `Program.histories`.
HISTORY_FACTOR = 0x9E3779B1


@dataclass(frozen=True)
class Region:
    """Contiguous bytes, with a flag for each that says whether it holds a value."""

    data: NDArray[np.uint8]
    defined: NDArray[np.bool_]

    @classmethod
    def allocate(cls, size: int) -> "Region":
        return cls(np.zeros(size, np.uint8), np.zeros(size, np.bool_))

    def view(self, offset: int, size: int) -> "Region":
        return Region(self.data[offset : offset + size], self.defined[offset : offset + size])


class _CRegion(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("defined", c_void_p), ("size", c_size_t))


class _CTensor(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_char_p),
        ("shape", POINTER(ctypes.c_int32)),
        ("rank", c_size_t),
        ("size", c_size_t),
        ("scale", ctypes.c_float),
        ("zero_point", ctypes.c_int64),
    )


# The result of each function, and then its parameters.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "ethosuGetLastError": (c_char_p,),
    "ethosuProgramCreate": (c_void_p, c_char_p, c_size_t),
    "ethosuProgramHasSeparateIo": (c_int, c_void_p),
    "ethosuProgramRun": (c_int, c_void_p, POINTER(_CRegion), c_size_t),
    "ethosuProgramKeepHistories": (None, c_void_p),
    "ethosuProgramGetHistories": (POINTER(ctypes.c_uint32), c_void_p, POINTER(c_size_t)),
    "ethosuProgramCheckProvenGround": (c_int, c_void_p),
    "ethosuProgramDestroy": (None, c_void_p),
    "ethosuModelCreate": (c_void_p, c_char_p, c_size_t),
    "ethosuModelGetInputs": (POINTER(_CTensor), c_void_p, POINTER(c_size_t)),
    "ethosuModelGetOutputs": (POINTER(_CTensor), c_void_p, POINTER(c_size_t)),
    "ethosuModelGetNumCpuOperators": (c_size_t, c_void_p),
    "ethosuModelRun": (c_int, c_void_p, POINTER(c_void_p), POINTER(c_void_p)),
    "ethosuModelDestroy": (None, c_void_p),
}


@functools.cache
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(str(library_path()))
        for name, (result, *parameters) in _PROTOTYPES.items():
            function = getattr(loaded, name)
            function.restype, function.argtypes = result, parameters
    except (OSError, AttributeError) as error:
        raise InputError(f"cannot load the simulator: {error}") from None
    return loaded


def last_error() -> ExecutionError:
    return ExecutionError(library().ethosuGetLastError().decode(errors="replace"))


def guess_format(data: bytes) -> str:
    """The compiler's words for bytes that are no model, such as "a Git LFS pointer", or nothing."""
    if handle := library().ethosuModelCreate(data, len(data)):
        library().ethosuModelDestroy(handle)
        return ""
    return str(last_error()).partition("it looks like ")[2]


class Program:
    """A driver payload, decoded once and run many times."""

    def __init__(self, payload: bytes, *, keeps_histories: bool = False) -> None:
        self._handle = library().ethosuProgramCreate(payload, len(payload))
        if not self._handle:
            raise last_error()
        weakref.finalize(self, library().ethosuProgramDestroy, self._handle)
        self.has_separate_io = bool(library().ethosuProgramHasSeparateIo(self._handle))
        if keeps_histories:
            library().ethosuProgramKeepHistories(self._handle)

    def run(self, regions: Sequence[Region]) -> None:
        """Runs with `regions[i]` as base address `i`, and raises if the stream breaks a rule."""
        array = (_CRegion * len(regions))(
            *(_CRegion(r.data.ctypes.data, r.defined.ctypes.data, r.data.size) for r in regions)
        )
        if library().ethosuProgramRun(self._handle, array, len(regions)):
            raise last_error()

    def histories(self) -> NDArray[np.uint32]:
        """A number for each element that the program writes, which depends on all its values.

        It starts at 0, and each run makes it `(history + bits) * HISTORY_FACTOR`. The array
        is the program's own, so it is valid only until the next run, and while the program lives.
        """
        count = c_size_t()
        first = library().ethosuProgramGetHistories(self._handle, ctypes.byref(count))
        if not count.value:
            return np.zeros(0, np.uint32)
        return np.ctypeslib.as_array(first, (count.value,))

    def find_unproven(self) -> str | None:
        """The first command that does what Arm's compiler is not known to rely on."""
        return str(last_error()) if library().ethosuProgramCheckProvenGround(self._handle) else None
