"""Runs compiled models on NumPy arrays."""

import ctypes
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ethosu_mlir.errors import InputError
from ethosu_mlir.files import Source, open_file
from ethosu_mlir.simulator import last_error, library
from ethosu_mlir.verify.formats import read_compiled
from ethosu_mlir.verify.network import Array, Entry, Network, TensorType
from ethosu_mlir.verify.user_data import convert_input, refuse_shape


class _NpuModel(Network):
    """A .tflite file that needs no interpreter (EthosU-c/Model.h)."""

    def __init__(self, handle: int) -> None:
        self._handle = handle
        inputs, outputs = library().ethosuModelGetInputs, library().ethosuModelGetOutputs
        self.entries = [Entry("main", self._describe(inputs), self._describe(outputs))]

    def _describe(self, get_tensors: Any) -> list[TensorType]:
        count = ctypes.c_size_t()
        tensors = get_tensors(self._handle, count)
        return [
            TensorType(
                tuple(tensor.shape[: tensor.rank]),
                np.dtype(tensor.type.decode()),
                (tensor.scale,) if tensor.scale else (),
                (tensor.zero_point,) if tensor.scale else (),
            )
            for tensor in tensors[: count.value]
        ]

    def run(self, entry: int, inputs: Sequence[Array]) -> list[Array]:
        inputs = [np.ascontiguousarray(array) for array in inputs]
        outputs = [np.empty(tensor.shape, tensor.dtype) for tensor in self.entries[0].outputs]
        pointers = (
            (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))
            for arrays in (inputs, outputs)
        )
        if library().ethosuModelRun(self._handle, *pointers):
            raise last_error()
        return outputs


def _read(data: bytes) -> Network:
    """Leaves to the verifier what the simulator cannot run alone."""
    if data[4:8] != b"TFL3":
        return read_compiled(data)
    handle = library().ethosuModelCreate(data, len(data))
    if not handle:
        raise InputError(str(last_error()))
    if library().ethosuModelGetNumCpuOperators(handle):
        library().ethosuModelDestroy(handle)
        return read_compiled(data)
    model = _NpuModel(handle)
    weakref.finalize(model, library().ethosuModelDestroy, handle)
    return model


class Model:
    """A compiled .tflite or .npz, ours or Vela's, given as a path or as bytes.

    Its state, if any, lasts from one `run` to the next. CPU operators need the `verify` extra.
    """

    def __init__(self, compiled: Source) -> None:
        self._network = open_file(compiled, _read, "the compiled model")
        self.inputs: Sequence[TensorType] = self._network.entries[0].inputs
        self.outputs: Sequence[TensorType] = self._network.entries[0].outputs

    def run(self, *inputs: ArrayLike) -> list[Array]:
        """Runs one inference. A quantised input takes integers; leading axes of 1 are optional."""
        if len(inputs) != len(self.inputs):
            raise InputError(f"the model has {len(self.inputs)} inputs, but got {len(inputs)}")
        arrays = []
        for position, (given, tensor) in enumerate(zip(inputs, self.inputs, strict=True)):
            array = np.asarray(given)
            if (1,) * (len(tensor.shape) - array.ndim) + array.shape != tensor.shape:
                raise refuse_shape(array, tensor, position)
            arrays.append(convert_input(array, tensor, position).reshape(tensor.shape))
        return self._network.run(0, arrays)


def run(compiled: Source, *inputs: ArrayLike) -> list[Array]:
    """Runs one inference of a compiled model from its initial state; see `Model`."""
    return Model(compiled).run(*inputs)
