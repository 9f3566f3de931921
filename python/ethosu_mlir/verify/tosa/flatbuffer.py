"""Reads what a caller must know of a .tosa file. The reference model reads the rest."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from flatbuffers import number_types
from flatbuffers.table import Table

from ethosu_mlir.errors import InputError
from ethosu_mlir.verify.network import TensorType

_DTYPES = {1: "bool", 3: "int8", 4: "int16", 5: "int32", 7: "float32", 8: "float16", 17: "int64"}
# The reference model and the firmware both hold int48 in 64 bits.
_INT48 = 6
_DTYPES[_INT48] = "int64"


@dataclass(frozen=True)
class Operator:
    # Its number in the schema.
    code: int
    inputs: list[str]
    outputs: list[str]


@dataclass(frozen=True)
class Graph:
    inputs: list[tuple[str, TensorType]]
    outputs: list[tuple[str, TensorType]]
    variables: list[str]
    # The number of elements in all tensors of the main block.
    elements: int
    operators: list[Operator]
    # The tensors of at most 16 bits, which are those that an NPU stores between layers.
    narrow: dict[str, TensorType]
    # The positions of the inputs that use only 48 of their bits.
    int48_inputs: list[int]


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

    def position(self, field: int) -> int:
        return int(self._table.Pos + self._offset(field))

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


def with_outputs(data: bytes, names: Sequence[str]) -> bytes:
    """Gives the graph other outputs. Offsets point forward, so their list can go at the end."""
    field = _find_main(_Fields(data, 0)).position(4)
    file = bytearray(data + bytes(-len(data) % 4))
    struct.pack_into("<I", file, field, len(file) - field)
    first = len(file) + 4
    file += struct.pack("<I", len(names)) + bytes(4 * len(names))
    for slot, name in zip(range(first, len(file), 4), map(str.encode, names), strict=True):
        struct.pack_into("<I", file, slot, len(file) - slot)
        file += struct.pack("<I", len(name)) + name + bytes(4 - len(name) % 4)
    return bytes(file)


def _find_main(root: _Fields) -> _Fields:
    regions = root.tables(1)
    return next((r for r in regions if r.string(0) == "main"), regions[0]).tables(1)[0]


def _read_graph(root: _Fields) -> Graph:
    block = _find_main(root)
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
        operators=[
            Operator(op.integer(0, 0), op.strings(3), op.strings(4)) for op in block.tables(1)
        ],
        narrow=dict(
            describe(name)
            for name, tensor in tensors.items()
            if _DTYPES.get(tensor.integer(2, 0)) in ("int8", "int16")
            and min(tensor.integers(1), default=1) > 0
            and not tensor.flag(4)
        ),
        int48_inputs=[
            i for i, name in enumerate(block.strings(3)) if tensors[name].integer(2, 0) == _INT48
        ],
    )
