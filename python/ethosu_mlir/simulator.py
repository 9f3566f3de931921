"""The bit-exact NPU simulator, through its C interface (EthosU-c/Simulator.h)."""

import ctypes
import functools
import os
import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ethosu_mlir.errors import ExecutionError, InputError


@dataclass(frozen=True)
class Region:
    """Contiguous bytes, with a flag for each that says whether it holds a value."""

    data: NDArray[np.uint8]
    defined: NDArray[np.bool_]

    @classmethod
    def allocate(cls, size: int) -> Self:
        return cls(np.zeros(size, np.uint8), np.zeros(size, np.bool_))

    def view(self, offset: int, size: int) -> "Region":
        return Region(self.data[offset : offset + size], self.defined[offset : offset + size])


class _CRegion(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("defined", ctypes.c_void_p), ("size", ctypes.c_size_t))


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(os.environ.get("ETHOSU_SIMULATOR_LIBRARY", "libEthosUSimulatorC.so"))
    except OSError as error:
        raise InputError(f"cannot load the simulator: {error}") from None
    library.ethosuProgramCreate.argtypes = (ctypes.c_char_p, ctypes.c_size_t)
    library.ethosuProgramCreate.restype = ctypes.c_void_p
    library.ethosuProgramRun.argtypes = (ctypes.c_void_p, ctypes.POINTER(_CRegion), ctypes.c_size_t)
    library.ethosuProgramDestroy.argtypes = (ctypes.c_void_p,)
    library.ethosuProgramDestroy.restype = None
    library.ethosuGetLastError.restype = ctypes.c_char_p
    return library


def _last_error() -> ExecutionError:
    return ExecutionError(_library().ethosuGetLastError().decode())


class Program:
    """A driver payload, decoded once and run many times."""

    def __init__(self, payload: bytes) -> None:
        self._handle = _library().ethosuProgramCreate(payload, len(payload))
        if not self._handle:
            raise _last_error()
        weakref.finalize(self, _library().ethosuProgramDestroy, self._handle)

    def run(self, regions: Sequence[Region]) -> None:
        """Runs with `regions[i]` as base address `i`, and raises if the stream breaks a rule."""
        array = (_CRegion * len(regions))(
            *(_CRegion(r.data.ctypes.data, r.defined.ctypes.data, r.data.size) for r in regions)
        )
        if _library().ethosuProgramRun(self._handle, array, len(regions)):
            raise _last_error()
