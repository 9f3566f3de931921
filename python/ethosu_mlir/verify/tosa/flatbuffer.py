"""Reads what a caller must know of a .tosa file. The reference model reads the rest."""

import math
import struct
from dataclasses import dataclass

import numpy as np
from flatbuffers import number_types
from flatbuffers.table import Table

from ethosu_mlir.errors import InputError
from ethosu_mlir.verify.network import TensorType

_DTYPES = {1: "bool", 3: "int8", 4: "int16", 5: "int32", 7: "float32", 8: "float16", 17: "int64"}


@dataclass(frozen=True)
class Graph:
    inputs: list[tuple[str, TensorType]]
    outputs: list[tuple[str, TensorType]]
    variables: list[str]
    # The number of elements in all tensors of the main block.
    elements: int


class _Fields:
    """A table's fields, by their position in the schema."""

    def __init__(self, data: bytes, reference: int) -> None:
        self._data = data
        self._table = Table(data, reference + struct.unpack_from("<I", data, reference)[0])

    def _offset(self, field: int) -> int:
        return int(self._table.Offset(4 + 2 * field))

    def _slots(self, field: int) -> range:
        offset = self._offset(field)
        start = self._table.Vector(offset) if offset else 0
        return range(start, start + 4 * self._table.VectorLen(offset) if offset else 0, 4)

    def integer(self, field: int, default: int) -> int:
        return int(self._table.GetSlot(4 + 2 * field, default, number_types.Int32Flags))

    def flag(self, field: int) -> bool:
        return bool(self._table.GetSlot(4 + 2 * field, False, number_types.BoolFlags))

    def integers(self, field: int) -> tuple[int, ...]:
        return tuple(struct.unpack_from("<i", self._data, at)[0] for at in self._slots(field))

    def string(self, field: int) -> str:
        return str(self._table.String(self._table.Pos + self._offset(field)).decode())

    def strings(self, field: int) -> list[str]:
        return [self._table.String(at).decode() for at in self._slots(field)]

    def table(self, field: int) -> "_Fields":
        return _Fields(self._data, self._table.Pos + self._offset(field))

    def tables(self, field: int) -> list["_Fields"]:
        return [_Fields(self._data, at) for at in self._slots(field)]


def read_graph(data: bytes) -> Graph | None:
    """None for another version than 1.x, which alone the reference model reads."""
    try:
        root = _Fields(data, 0)
        return _read_graph(root) if root.table(0).integer(0, -1) == 1 else None
    except (struct.error, LookupError, TypeError, ValueError):
        raise InputError("the TOSA file is damaged") from None


def _read_graph(root: _Fields) -> Graph:
    regions = root.tables(1)
    block = next((r for r in regions if r.string(0) == "main"), regions[0]).tables(1)[0]
    tensors = {tensor.string(0): tensor for tensor in block.tables(2)}

    def describe(name: str) -> tuple[str, TensorType]:
        shape, dtype = tensors[name].integers(1), _DTYPES.get(tensors[name].integer(2, 0))
        if not dtype or min(shape, default=0) < 0:
            raise InputError(f"'{name}' needs a static shape and a type that NumPy has")
        return name, TensorType(shape, np.dtype(dtype))

    return Graph(
        inputs=list(map(describe, block.strings(3))),
        outputs=list(map(describe, block.strings(4))),
        variables=[name for name, tensor in tensors.items() if tensor.flag(4)],
        elements=sum(abs(math.prod(tensor.integers(1))) for tensor in tensors.values()),
    )
