"""Converts between .tflite bytes and the objects of LiteRT's generated schema."""

import copy
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

ALIGNMENT = 16


def enum_names(enum: type) -> dict[int, str]:
    return {value: name for name, value in vars(enum).items() if not name.startswith("_")}


OPERATOR_NAMES = enum_names(schema.BuiltinOperator)
TYPE_NAMES = enum_names(schema.TensorType)


def unpack(data: bytes) -> Any:
    """A `schema.ModelT` whose arrays are views of `data`."""
    model = schema.ModelT.InitFromPackedBuf(data)
    for buffer in model.buffers or ():
        # Large models keep their constants after the flatbuffer.
        if buffer.offset > 1:
            buffer.data = np.frombuffer(data, np.uint8, buffer.size, buffer.offset)
            buffer.offset = buffer.size = 0
    return model


class _AlignedBuffer:
    """Packs like `schema.BufferT`, which ignores the alignment that the schema asks for."""

    def __init__(self, buffer: Any) -> None:
        self._buffer = buffer

    def Pack(self, builder: Any) -> Any:  # noqa: N802
        if self._buffer.data is not None:
            builder.Prep(ALIGNMENT, len(self._buffer.data))
        return self._buffer.Pack(builder)


def pack(model: Any) -> bytes:
    aligned = copy.copy(model)
    aligned.buffers = [_AlignedBuffer(buffer) for buffer in model.buffers]
    builder = flatbuffers.Builder()
    builder.Finish(aligned.Pack(builder), b"TFL3")
    return bytes(builder.Output())
